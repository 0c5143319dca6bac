"""`zwidgets dashboard`."""

from pathlib import Path
from typing import Annotated

import typer


def dashboard(
    image: Annotated[
        Path | None, typer.Argument(metavar="[IMAGE]", help="The picture to open with.")
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(
            min=0, max=65535, help="The port on localhost. [default: 8866, or a free one]"
        ),
    ] = None,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Print the address without opening it.")
    ] = False,
) -> None:
    """Open the explorers in a browser."""
    if image is not None:
        from zwidgets.io import read_reduced

        read_reduced(image, 8, page=0)  # a bad file is reported here, not in a page

    from zwidgets.serve import serve_dashboard

    serve_dashboard(image, port=port, open_browser=not no_browser)
