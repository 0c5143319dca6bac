"""`zwidgets lab`."""

import os
import shutil
from pathlib import Path
from typing import Annotated

import typer

from zwidgets.cli.arguments import NoBrowser, Port

FIRST_LESSON = "01-moments.ipynb"


def lab(
    folder: Annotated[
        Path, typer.Argument(metavar="[FOLDER]", help="Where your copy of the lessons is kept.")
    ] = Path("zwidgets-lessons"),
    port: Port = None,
    no_browser: NoBrowser = False,
) -> None:
    """Copy the lessons to a folder and open JupyterLab there, on port 8888 or a free one.

    A file that is there already is never touched. Rename it to get a fresh copy.
    """
    folder = folder.expanduser().absolute()
    copied, kept = copy_lessons(folder)
    typer.echo(f"The lessons are in {folder}: {len(copied)} copied, {len(kept)} left as they were.")

    from jupyterlab.labapp import LabApp

    options = [
        f"--ServerApp.root_dir={folder}",
        "--ServerApp.ip=127.0.0.1",
        "--allow-root",  # the usual user in a container
    ]
    if port is not None:
        options += [f"--port={port}", "--port-retries=0"]
    if no_browser:
        options.append("--no-browser")
    if FIRST_LESSON in copied:  # on later days JupyterLab reopens what was open
        options.append(f"--LabApp.default_url=/lab/tree/{FIRST_LESSON}")
    LabApp.launch_instance(options)


def copy_lessons(folder: Path) -> tuple[list[str], list[str]]:
    """Copy the lessons that `folder` lacks. Return their names, and those of the others."""
    from zwidgets.io import atomic_output
    from zwidgets.serve import notebooks_folder

    if folder.exists() and not folder.is_dir():
        raise ValueError(f"FOLDER is {folder}, which is a file; name a folder")
    folder.mkdir(parents=True, exist_ok=True)
    copied, kept = [], []
    for source in sorted(notebooks_folder().iterdir()):
        if source.suffix not in (".ipynb", ".md"):
            continue
        if os.path.lexists(folder / source.name):
            kept.append(source.name)
            continue
        with atomic_output(folder / source.name) as temporary:
            shutil.copyfile(source, temporary)
        copied.append(source.name)
    return copied, kept
