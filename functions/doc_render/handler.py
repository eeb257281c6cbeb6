"""Steps that fill a template."""

from functions.tool import handler

__all__ = ["handler"]
