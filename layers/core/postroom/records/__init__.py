"""What Postroom knows about each document: revisions, status, flags, corrections, lessons and the outbox."""
