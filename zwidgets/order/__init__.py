"""Choosing the order from the data."""
