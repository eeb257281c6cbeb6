"""Copying a running stack into a folder, and a folder into a new stack. docs/operator/backup.md has the format."""
