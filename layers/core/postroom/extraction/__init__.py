"""From a document's text to checked fields."""
