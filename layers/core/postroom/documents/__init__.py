"""Functions of bytes and data: read, extract, render, translate. Nothing here knows of AWS or of runs."""
