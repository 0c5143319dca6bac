"""From small matrix products between slots to a `Program` of strips."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from zwidgets.checks import Floats, Integers
from zwidgets.kernels.moments.strips import STRIP, Program

UNUSED = -1  # the target of a row of weights that only fills up its matrix


class Products(NamedTuple):
    """Matrix products from slots to slots. The leading axes broadcast to those of `targets`."""

    targets: Integers  # (..., rows)
    weights: Floats  # (..., rows, terms)
    sources: Integers  # (..., terms)

    def transposed(self) -> "Products":
        weights = np.where(self.targets[..., None] == UNUSED, 0, self.weights)
        targets = np.broadcast_to(self.sources, (*weights.shape[:-2], weights.shape[-1]))
        return Products(targets, weights.swapaxes(-1, -2), self.targets)


def make_program(
    stages: Iterable[tuple[int | None, Products]], steps: int, spare: int, adds: bool = False
) -> Program:
    """Each stage has its step, or None if its first axis counts the steps.

    Within a step, stages run in the order given. Unused sums go to the slot `spare`.
    """
    parts = (_strips(*stage) for stage in stages)
    when, targets, sizes, sources, weights = map(np.concatenate, zip(*parts, strict=True))
    strips, terms = when.argsort(kind="stable"), when.repeat(sizes).argsort(kind="stable")
    return Program(
        when[strips].searchsorted(np.arange(steps + 1)).astype(np.uint64),
        np.r_[0, sizes[strips].cumsum()].astype(np.uint64),
        np.where(targets == UNUSED, spare, targets)[strips].astype(np.uint32),
        sources[terms].astype(np.uint32),
        weights.take(terms, axis=0),
        adds,
    )


def _strips(step: int | None, products: Products) -> tuple[Any, ...]:
    """Each strip's step, targets and number of terms; then the terms' sources and weights.

    Terms whose weights are all zero are left out, so their sources may be NaN.
    """
    targets, weights, sources = products
    if spare := -targets.shape[-1] % STRIP:  # np.pad would take longer than all the rest
        targets = np.append(targets, np.full((*targets.shape[:-1], spare), UNUSED), -1)
        weights = np.append(weights, np.zeros((*weights.shape[:-2], spare, weights.shape[-1])), -2)
    targets = targets.reshape(*targets.shape[:-1], targets.shape[-1] // STRIP, STRIP)
    weights = weights.reshape(*weights.shape[:-2], targets.shape[-2], STRIP, weights.shape[-1])
    kept = np.nonzero((targets != UNUSED).any(axis=-1))
    weights = np.broadcast_to(weights, (*targets.shape, weights.shape[-1]))[kept]
    sources = np.broadcast_to(sources[..., None, :], (*targets.shape[:-1], sources.shape[-1]))[kept]
    is_term = ((weights != 0) & (targets[kept] != UNUSED)[..., None]).any(axis=1)
    terms = sources[is_term], weights.swapaxes(1, 2)[is_term]
    when = kept[0] if step is None else np.full(len(weights), step)
    return when, targets[kept], is_term.sum(axis=1), *terms
