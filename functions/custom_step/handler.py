"""The steps of users' own modules."""

from functions.tool import handler

__all__ = ["handler"]
