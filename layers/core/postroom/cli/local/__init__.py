"""The commands that work on this machine, or start a stack from it."""
