"""The `zwidgets` command. Each command imports what it needs when it runs, so help is instant."""

import typer

from zwidgets.cli.dashboard import dashboard
from zwidgets.cli.errors import reporting_errors
from zwidgets.cli.lab import lab
from zwidgets.cli.measure import measure
from zwidgets.cli.reconstruct import reconstruct
from zwidgets.cli.symmetrize import symmetrize

app = typer.Typer(
    help="Image analysis by orthogonal moments.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _command in dashboard, lab, reconstruct, symmetrize, measure:
    app.command()(reporting_errors(_command))
