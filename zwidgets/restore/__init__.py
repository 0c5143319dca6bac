"""Rebuilding pictures from imperfect data: fits, and the choice of order."""
