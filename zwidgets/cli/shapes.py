"""`zwidgets shapes`: the scores and a figure of a shape space, from pictures or a table."""

import math
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from zwidgets.cli.arguments import Direction, Labels, Landmarks, Largest, Masks, MinArea, Recipe

if TYPE_CHECKING:
    import pandas as pd

    from zwidgets.shapes.space import ShapeSpace

_FIGURES = ".png", ".svg", ".pdf"
_SHOWN_ERRORS = 5
_GROUPS = "a column of the table, a pattern for file names such as '(.*)_', or a CSV file"


def shapes(
    paths: Annotated[
        list[str],
        typer.Argument(
            metavar="PATH...", help="Pictures, folders or quoted patterns; or a table from measure."
        ),
    ],
    output: Annotated[Path, Option("--output", "-o", help="The scores to write, as .csv.")],
    figure: Annotated[
        Path | None,
        Option(help="The figure to write: .png, .svg or .pdf. [default: the output's name, .svg]"),
    ] = None,
    groups: Annotated[str | None, Option(help=f"Groups to compare: {_GROUPS}.")] = None,
    group_column: Annotated[
        str | None, Option(help="The column of that CSV file. [default: group, or the only one]")
    ] = None,
    repeats: Annotated[
        str | None, Option(help="Which individual each picture shows, given as for --groups.")
    ] = None,
    order: Annotated[int, Option(min=2, max=60, help="The highest order of the moments.")] = 20,
    symmetric: Annotated[
        bool | None,
        Option("--symmetric/--handed", help="Whether shapes have a mirror axis. [default: judged]"),
    ] = None,
    masks: Masks = None,
    labels: Labels = False,
    recipe: Recipe = None,
    min_area: MinArea = None,
    largest: Largest = False,
    direction: Direction = None,
    landmarks: Landmarks = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace existing outputs.")] = False,
    quiet: Annotated[bool, Option("--quiet", "-q", help="Show no progress bar.")] = False,
) -> None:
    """Align the objects of many pictures, and write their principal components and a figure.

    The exit status is 1 if some files failed, and 2 for a mistake in the command.
    """
    import zwidgets as zw
    from zwidgets.batch.columns import has_failed
    from zwidgets.batch.paths import locate
    from zwidgets.batch.settings import Settings
    from zwidgets.io.atomic import atomic_output
    from zwidgets.shapes.gathering import measure_shapes

    figure = figure or output.with_suffix(".svg")  # a PNG among the pictures would be measured
    named = [Path(name) for name in (*paths, groups, repeats, landmarks, recipe) if name]
    _check_outputs(output, figure, named, overwrite)
    finding: dict[str, Any] = {"masks": masks, "labels": labels, "min_area": min_area}
    finding |= {"largest": largest, "landmarks": landmarks}
    angle = None if direction is None else math.radians(direction)
    if len(paths) == 1 and paths[0].lower().endswith(".csv"):
        if given := [name for name, value in finding.items() if value]:
            raise ValueError(f"--{given[0].replace('_', '-')} is for pictures, not for a table")
        source: Any = zw.batch.read_table(paths[0])
        table = source
    else:
        settings = Settings(order=0, direction=angle)
        source = measure_shapes(paths, order, settings, not quiet, segment=recipe, **finding)
        table, angle = source.table, None
    sources = table.reindex(columns=["file", "mask", "working_folder"]).fillna("").to_numpy()
    read = {locate(name, folder) for *names, folder in sources for name in names if name}
    _check_outputs(output, figure, list(read), overwrite)

    with warnings.catch_warnings():  # failures are listed at the end
        warnings.filterwarnings("ignore", r"\d+ pictures have no shapes")
        space = zw.shape_space(
            source,
            order=order,
            directions=angle,
            symmetric=symmetric,
            segment=recipe,
            progress=not quiet,
        )
    grouping = None if groups is None else space.groups(groups, group_column)
    lines = _findings(space, grouping, repeats)
    drawn = zw.plot.shape_report(space, grouping)
    with atomic_output(figure) as temporary:
        drawn.savefig(temporary, dpi=150)
        zw.batch.write_table(space.to_frame(grouping), output, overwrite=True)

    failed = table[has_failed(table)]
    typer.echo(f"Wrote {output} and {figure}. Shapes: {len(space)}, failures: {len(failed)}.")
    typer.echo("\n".join(lines))
    for file, error in failed[["file", "error"]].head(_SHOWN_ERRORS).to_numpy():
        typer.echo(error if file in error else f"{file}: {error}", err=True)
    if len(failed):
        raise typer.Exit(1)


def _check_outputs(output: Path, figure: Path, inputs: list[Path], overwrite: bool) -> None:
    from zwidgets.batch.table_file import check_not_read, check_output
    from zwidgets.io.atomic import as_path, check_writable

    check_output(output, False, overwrite)
    if figure.suffix.lower() not in _FIGURES:
        raise ValueError(f"cannot write {figure}: end a figure's name in {', '.join(_FIGURES)}")
    for path in map(check_writable, (output, figure)):
        check_not_read(path, map(as_path, inputs))
        if path.exists() and not overwrite:
            raise ValueError(f"{path} exists; add --overwrite to replace it")


def _findings(space: "ShapeSpace", groups: "pd.Series[Any] | None", repeats: Any) -> list[str]:
    lines = [", ".join(f"{name} {share:.1%}" for name, share in space.explained[:3].items())]
    if groups is not None:
        found = space.compare(groups, repeats=repeats)
        lines.append(
            f"Groups: {len(found.confusion)}, holding {found.explained:.1%} of the variance "
            f"(p = {found.p_value:.3g}); {found.accuracy:.1%} are told rightly in cross-validation."
        )
        lines.append(found.confusion.to_string())
    if not space.symmetric:
        lines.append(f"The shapes are handed; {space.poses['mirrored'].sum()} were mirrored.")
    sides = space.asymmetry(repeats=repeats)
    error = "" if sides.error is None else f", error {sides.error:.3g}"
    lines.append(
        f"Asymmetry: directional {sides.directional:.3g} (p = {sides.p_value:.3g}), fluctuating "
        f"{sides.fluctuating:.3g}{error}. Larger side, looking toward {sides.toward}: "
        f"{sides.side}. Shapes of unsure direction: {sides.unsure.sum()}."
    )
    return lines
