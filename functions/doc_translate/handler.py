"""Steps that translate a form or a document."""

from functions.tool import handler

__all__ = ["handler"]
