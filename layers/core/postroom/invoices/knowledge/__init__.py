"""What a team knows that helps the built-in reader: its own names, its vendors, and its records' lessons."""
