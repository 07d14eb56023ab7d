"""Card sets: their schema, the standard set and random ones."""
