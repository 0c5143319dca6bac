"""`python -m zwidgets`, for when pip's scripts are not on the path."""

from zwidgets.cli import app

if __name__ == "__main__":
    app(prog_name="zwidgets")
