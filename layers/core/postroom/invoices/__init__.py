"""What Postroom knows of invoices, with no I/O: reading them, their identity and amounts, bank and ledger files."""
