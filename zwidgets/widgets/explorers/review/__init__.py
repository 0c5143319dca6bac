"""The review explorer."""
