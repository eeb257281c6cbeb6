"""Postroom: a document pipeline that runs exactly once and is never quietly wrong."""
