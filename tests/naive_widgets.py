"""Running the code that an explorer exports."""

import contextlib
import io
from unittest import mock

import matplotlib.pyplot as plt


def run_script(code, plots=True):
    """The script's variables. Without `plots` it stops once it has printed its numbers."""
    if not plots:
        code = code[: code.index('{value}")')] + '{value}")'
    variables = {}
    with mock.patch.object(plt, "show"), contextlib.redirect_stdout(io.StringIO()):
        exec(code, variables)
    plt.close("all")
    return variables
