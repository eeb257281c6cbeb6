"""The commands that look after a stack with AWS credentials."""
