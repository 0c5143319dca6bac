"""Accuracy studies and simulations, each run as `python -m benchmarks.studies.<name>`."""
