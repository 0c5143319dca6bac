"""A frame that comes first shows the change, and the last one is the library's result."""

import threading

import numpy as np
import pytest
from naive_widgets import act, bench
from numpy.testing import assert_allclose

import zwidgets as zw
from zwidgets.widgets import (
    BasisExplorer,
    ReconstructionExplorer,
    ReviewExplorer,
    ShapesExplorer,
    SymmetryExplorer,
    VolumeExplorer,
)
from zwidgets.widgets.core.picture import stroke_cover
from zwidgets.widgets.core.showing import with_still
from zwidgets.widgets.explorers import reconstruction_explorer
from zwidgets.widgets.explorers.review import review_frames


def frames_of(explorer, count=None):
    """The first `count` frames of an explorer that is not active, shown as its thread would."""
    state, found = explorer._snapshot(), []
    for frame in explorer._frames(state):
        found.append(frame)
        explorer._loop.shown = state, frame
        if len(found) == count or not frame.unfinished:
            break
    return found


def paint(explorer, *points, done=False):
    explorer._receive({"kind": "paint", "panel": "picture", "points": points, "done": done})


@pytest.mark.parametrize("seed", range(8))
def test_a_stroke_covers_the_pixels_near_its_line(seed):
    rng = np.random.default_rng(seed)
    points, radius = rng.uniform(-15, 45, (1 + seed % 3, 2)), rng.uniform(0.2, 9)
    line = np.concatenate([points, *map(np.linspace, points, points[1:], [2000] * 2)])
    y, x = np.mgrid[:20, :30]
    distance = np.hypot(x[..., None] - line[:, 0], y[..., None] - line[:, 1]).min(axis=-1)
    expected = np.clip(radius + 0.5 - distance, 0, 1)
    assert_allclose(stroke_cover((20, 30), points.tolist(), radius), expected, atol=0.02)


@pytest.mark.parametrize(("folds", "color"), [(1, False), (1, True), (2, False)])
def test_during_a_stroke_the_hole_is_filled_about_the_last_axis(make, folds, color, monkeypatch):
    image = zw.theory.add_gaussian_noise(zw.samples.load("butterfly", 64, color), 0.02)
    settings = {"order": 20, "folds": folds, "painting": True}
    explorer = make(SymmetryExplorer, image, active=False, **settings)
    frames_of(explorer)  # which places the disc
    before = frames_of(explorer)[-1]
    disc, penalty = before.result.disc, zw.Graded()
    symmetry = zw.Mirror(1.0, before.result.angle) if folds == 1 else zw.Rotation(2, 1.0)
    options = {"disc": disc, "channel_axis": -1 if color else None}
    with monkeypatch.context() as patch:
        patch.setattr(zw, "symmetry_axis", None)
        patch.setattr(zw, "rotational_symmetry", None)
        for row in 22, 28, 34:
            paint(explorer, (18, row), (18, row + 6))
            (draft,), intact = frames_of(explorer, 1), ~explorer.hole
            penalty = zw.fit(image, 20, mask=intact, penalty=penalty, **options).penalty
            fit = zw.fit(image, 20, mask=intact, penalty=penalty, symmetry=symmetry, **options)
            inside = fit.moments.support
            rebuilt, picture = draft.panels["rebuilt"].values, draft.panels["picture"].values
            assert_allclose(rebuilt[inside], fit.reconstruct()[inside], atol=1e-4)
            assert np.isnan(picture[~intact]).all() and np.isfinite(picture[intact]).all()
            assert draft.unfinished and draft.readings["Asymmetry"].value is None

    paint(explorer, (18, 40), (18, 40), done=True)
    first = frames_of(explorer, 1)[0]
    given = make(SymmetryExplorer, image, hole=explorer.hole, **settings)
    assert first.readings["Asymmetry"].value == pytest.approx(given.numbers["Asymmetry"])
    assert explorer.numbers == pytest.approx(given.numbers)
    assert_allclose(explorer.moments.values, given.moments.values, atol=1e-6)


def test_a_stroke_that_never_ends_still_gives_the_result_or_its_error(make):
    explorer = make(SymmetryExplorer, zw.samples.butterfly(48), order=20, painting=True)
    disc = explorer.result.disc
    paint(explorer, (14, 20), (14, 26))
    holed = np.where(explorer.hole, np.nan, zw.samples.butterfly(48))
    assert explorer.result.angle == zw.symmetry_axis(holed, disc=disc).angle
    explorer.brush = 0.5
    assert explorer.frame
    paint(explorer, (0, 10), (48, 10), (48, 40), (0, 40))
    with pytest.raises(ValueError, match="Clear the hole"):
        explorer.result  # noqa: B018


def pause_after(explorer, count):
    """Have the thread stop after `count` more frames. Return events: it stopped, it may go on."""
    stopped, going_on, frames = threading.Event(), threading.Event(), explorer._loop._frames

    def pausing(state):
        for number, frame in enumerate(frames(state)):
            if number == count:
                stopped.set()
                going_on.wait(60)
            yield frame

    explorer._loop._frames = pausing
    return stopped, going_on


@pytest.mark.parametrize("count", [0, 1])
def test_a_still_is_neither_a_draft_nor_the_frame_before(make, count):
    explorer = make(SymmetryExplorer, zw.samples.butterfly(48), order=20, painting=True)
    assert explorer.frame
    stopped, going_on = pause_after(explorer, count)
    paint(explorer, (14, 20), (14, 26))
    assert stopped.wait(60)
    still = explorer._glimpse(0)
    going_on.set()
    assert list(still.panels) == ["picture"] and np.isnan(still.panels["picture"].values).any()
    assert explorer._glimpse(None) is explorer.frame


@pytest.mark.parametrize("kind", [ReviewExplorer, ShapesExplorer, BasisExplorer, VolumeExplorer])
def test_a_late_still_is_no_picture_that_the_explorer_does_not_study(make, kind, tmp_path):
    zw.write_image(tmp_path / "bench.png", bench(seed=1), depth=8)
    explorer = make(kind, *[tmp_path] * (kind is ReviewExplorer), active=False)
    _, going_on = pause_after(explorer, 0)
    bundle = with_still({}, lambda _: explorer._glimpse(0))
    going_on.set()
    assert bundle == {} and explorer._glimpse(None) is explorer.frame


def test_the_end_of_a_drag_needs_no_pause(make, monkeypatch):
    explorer, pauses = make(SymmetryExplorer, zw.samples.butterfly(48), active=False), []
    monkeypatch.setattr(explorer._loop, "request", lambda now, pause=None: pauses.append(pause))
    for done in False, True:
        explorer._receive({"kind": "diameter", "degrees": 80.0, "done": done})
    assert pauses == [None, 0]


@pytest.mark.parametrize("basis", ["zernike", "legendre"])
def test_a_large_picture_is_rebuilt_before_its_error_curve(make, basis, monkeypatch):
    monkeypatch.setattr(reconstruction_explorer, "_LIVE_CURVE", 0)
    image = zw.samples.load("butterfly", 48, True)
    explorer = make(ReconstructionExplorer, image, basis=basis, active=False)
    (before,) = frames_of(explorer)
    explorer.noise = 0.2
    first, last = frames_of(explorer)
    old, held, new = (frame.panels["errors"].series for frame in (before, first, last))
    assert old is held is not new
    for label, reading in last.readings.items():
        assert first.readings[label].value == pytest.approx(reading.value)
    explorer.order += 1
    assert len(frames_of(explorer)) == 1


def test_tiles_of_slow_files_are_shown_as_they_come(make, tmp_path, monkeypatch):
    monkeypatch.setattr(review_frames, "_TILE_PATIENCE", -1)
    zw.write_image(tmp_path / "bench.png", bench(seed=1), depth=8)
    explorer = make(ReviewExplorer, tmp_path, active=False)
    frames = frames_of(explorer)
    drawn = [sum(bool(panel.marks) for panel in frame.panels.values()) for frame in frames]
    assert drawn == list(range(explorer.numbers["Objects"] + 1)) and drawn[-1] > 1
    assert len({tuple(frame.panels) for frame in frames}) == 1


def test_a_corrected_axis_is_traced_anew(make, tmp_path):
    zw.write_image(tmp_path / "bench.png", bench(seed=1), depth=8)
    explorer = make(ReviewExplorer, tmp_path, sort="file")
    before = explorer.frame.details.review.tracings([0, 1])
    act(explorer, "diameter", "tile0", degrees=33.0)
    after = explorer.frame.details.review.tracings([0, 1])
    across, down = np.diff(after[0].axis, axis=0)[0]
    assert np.degrees(np.arctan2(-down, across)) % 180 == pytest.approx(33)
    assert after[1] is before[1]


def test_the_morphospace_comes_before_the_comparison_of_its_groups(make):
    explorer = make(ShapesExplorer, zw.samples.leaf_masks(4), active=False)
    first, last = frames_of(explorer)
    assert first.panels == last.panels and first.details.groups.nunique() == 3
    assert "p-value" in last.readings.keys() - first.readings.keys()
    explorer.point = 0.01, 0
    (moved,) = frames_of(explorer)
    assert moved.readings == last.readings
