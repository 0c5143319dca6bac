"""Finding and measuring objects."""
