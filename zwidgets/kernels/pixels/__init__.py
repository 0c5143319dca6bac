"""Loops over the pixels of one picture."""
