"""Bad input ends a command with one line, not a traceback."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import typer


def reporting_errors(command: Callable[..., None]) -> Callable[..., None]:
    """Wrap a command so that it prints what was wrong and exits with status 2."""

    @wraps(command)
    def run(**options: Any) -> None:
        try:
            command(**options)
        except (ValueError, OSError) as error:
            typer.echo(f"Error: {error}", err=True)
            raise typer.Exit(2) from None

    return run
