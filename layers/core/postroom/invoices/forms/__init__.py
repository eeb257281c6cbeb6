"""Any document as labelled values, tables and sentences. Reading, pointing and learning all see it this way."""
