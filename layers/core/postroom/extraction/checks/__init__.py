"""Judging an answer against its schema and its document."""
