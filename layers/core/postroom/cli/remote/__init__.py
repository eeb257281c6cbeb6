"""The commands that talk to a stack's API with a token."""
