"""Which documents a file holds, and what kind each one is."""
