"""Timings of zwidgets beside its peers: `python -m benchmarks`."""
