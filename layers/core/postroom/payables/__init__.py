"""Paying invoices: vendors, their accounts, screening against history, approval and payment files."""
