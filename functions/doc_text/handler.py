"""The probe, and steps that read a file."""

from functions.tool import handler

__all__ = ["handler"]
