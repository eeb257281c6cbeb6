"""Reads a document."""
