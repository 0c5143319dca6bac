"""What the reconstruction explorer computes. It is exported, so it uses public names only."""

import math
from operator import call
from types import SimpleNamespace
from typing import Any

import numpy as np

import zwidgets as zw
from zwidgets.moments.families import FAMILIES


def turn(image: Any, degrees: float, center: Any) -> Any:
    if not degrees:
        return image
    from skimage.transform import rotate

    return rotate(image, degrees, center=center[::-1], order=3)


def add_noise(image: Any, sigma: float) -> Any:
    return zw.theory.add_gaussian_noise(image, sigma) if sigma else image


def take_moments(image: Any, family: Any, order: int, options: dict[str, Any]) -> Any:
    return family.moments(image, order, **options)


def upright_moments(*arguments: Any) -> Any:
    """A step of its own, so that other pictures' moments do not evict these from a cache."""
    return take_moments(*arguments)


def noiseless_moments(*arguments: Any) -> Any:
    """A step of its own too."""
    return take_moments(*arguments)


def mute(moments: Any, muted: Any) -> Any:
    """The moments with each pair of indices in `muted` set to zero, cosine and sine alike."""
    if not muted:
        return moments
    first, second = moments.indices
    off = np.any([(first == p) & (abs(second) == abs(q)) for p, q in muted], axis=0)
    return moments.with_values(moments.values * ~off)


def squared_errors(moments: Any, clean: Any) -> Any:
    return moments.errors(clean)


def rms_error(rebuilt: Any, clean: Any, support: Any) -> float:
    planes = np.atleast_3d(rebuilt - clean).transpose(2, 0, 1)
    return math.sqrt(np.mean([np.mean(plane[support] ** 2) for plane in planes]))


def decibels(error: float | None, span: float) -> float | None:
    return 20 * math.log10(span / error) if error else None


def error_numbers(error: float | None, span: float) -> dict[str, Any]:
    return {"PSNR": decibels(error, span), "RMS error": error}


def fit_ridge(noisy: Any, clean: Any, order: int, disc: Any, lam: Any, warm: Any) -> Any:
    """A ridge fit and its RMS error. The dict `warm` keeps the fit as the next one's start."""
    options: Any = {"disc": disc, "channel_axis": -1 if noisy.ndim == 3 else None}
    fit = warm["fit"] = zw.fit(
        noisy, order, penalty=zw.Ridge(lam), start=warm.get("fit"), **options
    )
    return fit, rms_error(fit.reconstruct(), clean, fit.moments.support)


def compute(
    image: Any,
    disc: Any,
    *,
    span: float,  # the picture's range of values
    basis: str,
    method: str | None,
    order: int,
    noise: float,
    rotation: float,
    muted: Any,
    lam: float | str | None,  # None for no ridge fit
    warm: Any = None,
    has_errors: bool = True,  # they take longest, so the explorer may draw without them first
    run: Any = call,  # the explorer passes its cache
) -> SimpleNamespace:
    family = FAMILIES[basis]
    order = min(order, family.max_order)
    # Round the order up to a multiple of `step`, so that most slider moves only truncate.
    step = 100 if family.methods else 50
    end = min(max(math.ceil(order / step), 1) * step, family.max_order)
    options: dict[str, Any] = {"disc": disc} if family.on_disc else {}
    options |= {"method": method} if method else {}
    options |= {"channel_axis": -1} if image.ndim == 3 else {}

    clean = run(turn, image, rotation, disc.center if rotation else None)
    noisy = run(add_noise, clean, noise * span)
    whole = run(take_moments, noisy, family, end, options)
    used = run(mute, whole, muted)
    errors = run(squared_errors, used, clean) if has_errors else None
    result, error = used.truncated(order), None if errors is None else math.sqrt(errors[order])
    numbers = error_numbers(error, span) | {"Moments": result.values.shape[-1]}
    if not family.orthogonal:
        numbers["Condition number"] = result.condition_number
    if rotation and hasattr(result, "magnitudes"):
        # The two pictures differ by the turn alone: neither has noise, and both are muted alike.
        upright = run(upright_moments, image, family, end, options)
        turned = run(noiseless_moments, clean, family, end, options) if noise else whole
        before, after = (mute(one.truncated(order), muted).magnitudes for one in (upright, turned))
        change = np.linalg.norm(after - before) / (np.linalg.norm(before) or 1)
        numbers["Magnitudes changed by"] = float(change)
    view = SimpleNamespace(result=result, numbers=numbers, clean=clean, noisy=noisy, ridge=None)
    view.whole, view.used, view.errors = whole, used, errors
    if lam is not None:
        warm = {} if warm is None else warm
        view.ridge, view.ridge_error = run(fit_ridge, noisy, clean, order, disc, lam, warm)
        numbers |= {"Ridge PSNR": decibels(view.ridge_error, span), "λ": view.ridge.penalty.lam}
    return view


def plot(view: SimpleNamespace) -> None:
    zw.plot.reconstruction(view.clean, view.result)
    zw.plot.error_curve(view.result, view.clean)
    zw.plot.moment_pyramid(view.result)
    if view.ridge is not None:
        zw.plot.reconstruction(view.clean, view.ridge.moments)
