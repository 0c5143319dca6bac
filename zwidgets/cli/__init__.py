"""The `zwidgets` command. Each command imports what it needs when it runs, so help is instant."""

import atexit
import gc
from typing import Any

import typer

from zwidgets.cli.dashboard import dashboard
from zwidgets.cli.errors import reporting_errors
from zwidgets.cli.lab import lab
from zwidgets.cli.measure import measure
from zwidgets.cli.reconstruct import reconstruct
from zwidgets.cli.shapes import shapes
from zwidgets.cli.symmetrize import symmetrize


class _App(typer.Typer):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        # Python's last collections, over all that Numba has made, would take a fifth of a second.
        atexit.register(gc.freeze)
        # On Windows, Typer would expand even a quoted pattern, unsorted and to files of any kind.
        return super().__call__(*args, **{"windows_expand_args": False} | kwargs)


app = _App(
    help="Image analysis by orthogonal moments.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _command in dashboard, lab, reconstruct, symmetrize, measure, shapes:
    app.command()(reporting_errors(_command))
