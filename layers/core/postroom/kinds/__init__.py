"""Kinds of document as people see them: a schema, and the triggers that read with it."""
