"""Moment families, one file each, and their result types."""
