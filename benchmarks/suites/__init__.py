"""Each module has a title as its docstring and a `run()` that yields rows."""
