"""Hearing that records are paid: from a statement's lines, or by an admin's word."""
