"""What an accountant's program imports: DATEV's posting batch and Xero's bills."""
