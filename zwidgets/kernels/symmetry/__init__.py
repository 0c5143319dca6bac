"""Mirror curves, and votes for axes."""
