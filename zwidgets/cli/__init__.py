"""The `zwidgets` command. Each command imports what it needs when it runs, so help is instant."""

from importlib import import_module

import typer

from zwidgets.cli.errors import reporting_errors

app = typer.Typer(
    help="Image analysis by orthogonal moments.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.callback()
def _main() -> None:
    pass


for _name in ("dashboard", "lab", "reconstruct", "symmetrize", "measure"):
    try:
        app.command()(reporting_errors(getattr(import_module(f"zwidgets.cli.{_name}"), _name)))
    except ModuleNotFoundError:
        pass
