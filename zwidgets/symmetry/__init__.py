"""Axes of symmetry: finding them, testing them, and matching two objects."""
