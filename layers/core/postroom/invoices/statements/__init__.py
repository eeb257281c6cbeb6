"""Bank statements: reading their files, and telling which invoices a line is about."""
