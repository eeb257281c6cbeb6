"""Reading what earlier releases stored. No other package has code for that."""
