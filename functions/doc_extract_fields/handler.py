"""Steps that find, check and publish a document's fields."""

from functions.tool import handler

__all__ = ["handler"]
