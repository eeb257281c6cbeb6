"""How work comes in: S3 events, mail, triggers and their fires."""
