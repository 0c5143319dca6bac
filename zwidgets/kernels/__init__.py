"""All Numba code. Kernels take and return arrays and scalars, and trust their callers' checks."""
