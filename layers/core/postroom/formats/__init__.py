"""File formats: telling them apart, reading their text, and how values are printed in it."""
