"""`zwidgets reconstruct`: a picture rebuilt from its moments."""

import math
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from zwidgets.cli.arguments import (
    Basis,
    Color,
    Depth,
    ImagePath,
    Order,
    Output,
    Page,
    check_output,
    read_picture,
    save_picture,
)

if TYPE_CHECKING:
    from zwidgets.checks import Floats
    from zwidgets.geometry import Disc
    from zwidgets.moments.base import Moments


class Placement(StrEnum):
    inscribed = "inscribed"
    around = "around"
    covering = "covering"


def reconstruct(
    image: ImagePath,
    output: Output,
    order: Order = 40,
    basis: Annotated[
        Basis, typer.Option(help="Zernike on a disc, or Legendre on the whole rectangle.")
    ] = Basis.zernike,
    method: Annotated[
        str,
        typer.Option(
            metavar="area|midpoint|polar|simpson",
            help="How pixels are integrated. polar is for Zernike, simpson for Legendre.",
        ),
    ] = "area",
    disc: Annotated[
        Placement | None,
        typer.Option(
            help="The Zernike disc: inscribed in the picture, around the object, or covering "
            "the corners too. [default: inscribed]"
        ),
    ] = None,
    size: Annotated[
        int | None,
        typer.Option(min=1, help="Pixels along the output's longer side. [default: the input's]"),
    ] = None,
    page: Page = None,
    color: Color = False,
    depth: Depth = None,
) -> None:
    """Rebuild a picture from its moments up to an order."""
    from zwidgets.checks import check_order, check_shape
    from zwidgets.moments.legendre import legendre_moments
    from zwidgets.moments.zernike import zernike_moments

    check_order(order, "--order")
    check_output(output, depth, image)
    if disc is not None and basis is Basis.legendre:
        raise ValueError("--disc is for --basis zernike; Legendre moments cover the whole picture")
    picture = read_picture(image, page, color)
    shape = picture.shape[:2]
    if size is not None:
        shape = check_shape([max(1, round(side * size / max(shape))) for side in shape], "--size")

    channel_axis = -1 if color else None
    moments: Moments
    if basis is Basis.legendre:
        moments = legendre_moments(picture, order, method=method, channel_axis=channel_axis)
    else:
        moments = zernike_moments(
            picture, order, disc=_place(disc, picture), method=method, channel_axis=channel_axis
        )
    rebuilt = moments.reconstruct()
    error = _rms(rebuilt[moments.support] - picture[moments.support])
    if size is not None:
        rebuilt = moments.reconstruct(shape=shape)
    save_picture(output, rebuilt, picture, depth)
    typer.echo(
        f"Wrote {output}: {shape[0]} x {shape[1]} pixels from {moments.values.size} "
        f"{basis.title()} moments up to order {order}, RMS error {error:.3g}"
    )


def _place(placement: Placement | None, picture: "Floats") -> "Disc":
    from zwidgets.geometry import Disc

    inscribed = Disc.inscribed(picture.shape[:2])
    if placement is Placement.around:
        return Disc.around(picture, channel_axis=-1 if picture.ndim == 3 else None)
    if placement is Placement.covering:
        return Disc(inscribed.center, math.hypot(*picture.shape[:2]) / 2)
    return inscribed


def _rms(differences: "Floats") -> float:
    peak = float(max(differences.max(), -differences.min()))
    differences /= peak or 1  # so that the squares of very large values do not overflow
    return peak * math.sqrt(differences.ravel() @ differences.ravel() / differences.size)
