import pickle

import numpy as np
import pandas as pd
import pytest
from file_bytes import tiff
from PIL import Image
from scipy import ndimage
from scipy.spatial.distance import cdist, pdist
from skimage.draw import polygon2mask
from skimage.measure import find_contours
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import zwidgets as zw
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.objects.run_distances import (
    centroid_and_spread,
    signed_distances,
    smooth_outline,
)
from zwidgets.objects.runs import scan
from zwidgets.shapes.describing import repetitions, turned

LEAVES = zw.samples.leaf_masks(8)
MASKS, KINDS = list(LEAVES.values()), [name.split("_")[0] for name in LEAVES]
Y, X = np.mgrid[-60:61, -60:61]


@pytest.fixture(scope="module")
def space():
    return zw.shape_space(MASKS)


def outline(mask):
    return max(find_contours(mask * 1.0, 0.5), key=len)


def moved(line, rng):
    """At any place, size, turn and mirror."""
    z = (line * [1, rng.choice([-1, 1])]) @ [1, 1j] * np.exp(7j * rng.random())
    z = z * 10 ** rng.uniform(-3, 3) + rng.normal(0, 50)
    return np.column_stack([z.real, z.imag])


def filled(lines, shape):
    return np.logical_xor.reduce([polygon2mask(shape, line) for line in lines])


def overlap(first, second):
    return (first & second).sum() / (first | second).sum()


def hooks(count, seed=0):
    """Shapes with no mirror axis, of either hand."""
    rng = np.random.default_rng(seed)
    corners = np.array([[0, 0], [0, 9], [2, 9], [2, 3], [5, 3], [5, 0]])
    return [moved(corners + rng.normal(0, 0.15, corners.shape), rng) for _ in range(count)]


@pytest.mark.parametrize("seed", range(4))
def test_signed_distances_agree_with_all_pairs(seed):
    rng = np.random.default_rng(seed)
    mask = np.pad(ndimage.gaussian_filter(rng.normal(size=(40, 50)), 2) > 0.03, 1)
    mask[12:15] = False
    runs, grid = as_input(scan(mask)[0], np.intp), as_input(np.linspace(-2, 2, 19))
    pixels, spread = np.argwhere(mask), centroid_and_spread(runs)
    covariance = np.cov(pixels.T, bias=True) + np.eye(2) / 12
    np.testing.assert_allclose(spread, [*pixels.mean(0), *covariance.flat[[0, 3, 1]]])

    segments = smooth_outline(runs, 0.0)
    edges = [np.argwhere(np.diff(mask, axis=n)) + np.eye(2)[n] / 2 for n in (0, 1)]
    assert sorted(segments[:, :2].tolist()) == sorted(np.vstack(edges).tolist())
    assert np.hypot(*(segments[:, :2] - segments[:, 2:]).T).max() <= 1

    a, b, c = rng.uniform([0.04, -0.03, 0.04], [0.08, 0.03, 0.08])
    found = np.empty((19, 19), np.float32)
    signed_distances(segments, as_input(np.array([*spread[:2], a, b, c])), grid, found)
    to_frame = np.array([[c, b], [0, a]])
    points = np.stack(np.meshgrid(grid, grid, indexing="ij"), -1).reshape(-1, 2)
    fine = np.linspace(segments[:, :2], segments[:, 2:], 21).reshape(-1, 2)
    expected = np.minimum(cdist(points, (fine - spread[:2]) @ to_frame).min(axis=1), 1)
    np.testing.assert_allclose(abs(found.ravel()), expected, atol=0.01)
    nearest = np.rint(points @ np.linalg.inv(to_frame) + spread[:2]).T
    is_inside = ndimage.map_coordinates(mask * 1.0, nearest, order=0) > 0
    assert ((found.ravel() > 0) == is_inside)[expected > 0.04].all()


def test_smoothing_removes_the_steps_and_keeps_the_size():
    runs = as_input(scan(np.hypot(X - 0.3, Y) < 30)[0], np.intp)
    steps, radii = (np.hypot(*(smooth_outline(runs, w)[:, :2] - [60, 60.3]).T) for w in (0.0, 2.5))
    assert radii.mean() == pytest.approx(30, abs=0.04) and radii.std() < 0.7 * steps.std()


def test_distances_are_the_least_over_turns_and_mirrors():
    space = zw.shape_space([*MASKS[::5], *hooks(3), zw.samples.virus(96) > 0.1])
    both = np.stack(space._sample.described[:2], axis=1) * np.exp(
        -((space.moments.pairs[0] / 20) ** 2)
    )
    angles = np.linspace(0, 2 * np.pi, 4000)[:, None]
    expected = []
    for shape in both:
        poses = np.vstack([turned(own, angles, 20) for own in (shape, shape.conj())])
        views = [part.reshape(len(part), -1).copy().view(float) for part in (poses, both)]
        expected.append(cdist(*views).min(axis=0) / np.sqrt(2))
    np.testing.assert_allclose(space.distances(), expected, atol=1e-5)


def test_neighbours_are_those_of_the_full_table(space):
    table = space.distances() + np.diag(np.full(len(space), np.inf))
    found, distances = space.all_neighbors(4)
    np.testing.assert_array_equal(found, np.argsort(table)[:, :4])
    np.testing.assert_allclose(distances, np.sort(table)[:, :4])
    assert space.neighbors(3, 4).index.tolist() == found[3].tolist()
    assert len(space.neighbors(3, 99)) == len(space) - 1
    assert space.nearest(MASKS[7].T, 2).index.tolist() == [7, found[7, 0]]


@pytest.mark.parametrize("shapes", [list(map(outline, MASKS)), hooks(12)], ids=["leaves", "hooks"])
def test_nothing_depends_on_place_size_turn_or_mirror(shapes):
    rng = np.random.default_rng(1)
    first, second = (zw.shape_space([moved(line, rng) for line in shapes]) for _ in range(2))
    for one, other in (first.features, second.features), (first.scores, second.scores):
        one, other = np.asarray(one), np.asarray(other)
        kept = slice(None) if one.shape[1] > 99 else slice(2)
        gaps = np.linalg.norm((one - other)[:, kept], axis=1)
        assert gaps.max() < 0.1 * np.median(pdist(one))
    np.testing.assert_allclose(first.distances(), second.distances(), atol=0.004)


def test_a_rebuilt_outline_lies_on_its_specimen(space):
    for number, mask in enumerate(MASKS[:16:3]):
        assert overlap(filled(space.rebuild(3 * number), mask.shape), mask) > 0.97


def test_holes_and_parts_count_and_come_back():
    disc = np.hypot(X, Y) < 50
    ring, pair = disc & (np.hypot(X - 10, Y) > 20), np.hypot(abs(X) - 30, Y) < 20
    space = zw.shape_space([disc, ring, pair, find_contours(ring * 1.0, 0.5)])
    assert [len(space.shape(n).outlines) for n in range(4)] == [1, 2, 2, 2]
    for number, mask in enumerate([disc, ring, pair, ring]):
        assert overlap(filled(space.rebuild(number), mask.shape), mask) > 0.95
    assert space.distances()[1, 3] < 0.03 * space.distances()[0, 1]


def test_every_form_of_a_mask_gives_one_shape(space):
    mask = MASKS[0]
    halves = mask * np.where(np.arange(160) < 80, 3, 9)
    forms = [mask * np.uint8(255), mask * 1.0, halves, Image.fromarray(mask), mask.tolist()]
    placed = space.place(iter(forms))
    np.testing.assert_allclose(placed.features, space.features[[0] * len(forms)], atol=1e-12)
    np.testing.assert_allclose(zw.shape_space(np.array(MASKS)).features, space.features)


def test_scores_place_and_shape_at_agree(space):
    placed = space.place(MASKS[2:5])
    np.testing.assert_allclose(placed.scores, space.scores[2:5], atol=1e-12)
    np.testing.assert_allclose(space.scores.var() / space.scores.var().sum(), space.explained)
    np.testing.assert_allclose(space.scores.std(), space.deviations)
    even = space.shape(4).moments.symmetrized(0.0).values
    np.testing.assert_allclose(space.shape_at(space.scores.loc[4]).moments.values, even, atol=1e-12)
    wanted = space.deviations["PC1"]
    again = space.place(space.shape_at([wanted]).mask())
    assert again.scores.loc[0, "PC1"] == pytest.approx(wanted, rel=0.15)


def test_a_group_mean_is_like_its_members(space):
    for kind, mean in space.mean_shapes(KINDS).items():
        assert KINDS[space.nearest(mean.outlines, 1).index[0]] == kind


def test_shapes_without_an_axis_get_a_handed_mean():
    shapes = hooks(12)
    space = zw.shape_space(shapes)
    assert not space.symmetric and zw.shape_space(shapes, symmetric=True).symmetric
    hands = [np.linalg.det(line[[1, 5]] - line[0]) > 0 for line in shapes]
    assert len(set(zip(hands, space.poses["mirrored"], strict=True))) == 2
    assert space.nearest(space.mean_shape().outlines, 1)["distance"].iloc[0] < 0.06
    for number, line in enumerate(shapes):
        gaps = cdist(line, space.rebuild(number)[0]).min(axis=1)
        assert gaps.max() < 0.2 * space.poses["gyration"][number]
    np.testing.assert_allclose(
        space.shape_at(space.scores.loc[3]).moments.values, space.moments.values[3], atol=1e-12
    )


@pytest.mark.parametrize("hand", [1, -1])
def test_a_handed_mean_has_the_hand_of_most_shapes(hand):
    shapes = [line * [1, np.sign(np.linalg.det(line[[1, 5]] - line[0]))] for line in hooks(7)]
    space = zw.shape_space([line * [1, hand if n else -hand] for n, line in enumerate(shapes)])
    assert space.poses["mirrored"].tolist() == [True] + [False] * 6


def test_the_mean_takes_the_true_axis():
    rng, t = np.random.default_rng(0), np.linspace(0, 2 * np.pi, 200, endpoint=False)
    x, y = 16 * np.sin(t) ** 3, np.cos(np.outer(t, range(1, 5))) @ [13, -5, -2, -1]
    hearts = [np.column_stack([-y, x])] * 20
    hearts = [line @ (np.eye(2) + rng.normal(0, 0.08, (2, 2))) for line in hearts]
    bent = [np.hypot(X / 50, (Y - bend * X**2) / 20) < 1 for bend in rng.normal(0, 1e-3, 20)]
    for shapes, axis in (hearts, 90), (bent, 0):
        off = np.sin(np.radians(zw.shape_space(shapes).poses["direction_degrees"] - axis))
        assert abs(off).max() < 0.35


def test_the_thread_count_changes_nothing(space):
    try:
        zw.set_num_threads(3)
        np.testing.assert_allclose(zw.shape_space(MASKS * 3).features[:24], space.features, 0, 1e-9)
    finally:
        zw.set_num_threads(None)


@pytest.mark.parametrize("order", [2, 7, 33])
def test_any_order_and_the_oddest_shapes_work(order):
    shapes = [np.ones((1, 1), bool), np.ones((1, 900), bool), np.eye(300, dtype=bool), MASKS[0]]
    space = zw.shape_space(shapes, order=order)
    assert space.moments.complex.shape == (4, len(repetitions(order)))
    assert np.isfinite(space.features).all() and np.isfinite(space.distances()).all()
    assert np.isfinite(space.asymmetry().fluctuating)


@pytest.mark.parametrize(
    ("shapes", "words"),
    [
        ([], "shapes is empty"),
        (MASKS[:1], "at least 2 shapes"),
        (MASKS[0], "at least 2 shapes"),
        ([MASKS[0], np.zeros((9, 9))], r"shapes\[1\] is empty"),
        ({"a": MASKS[0], "b": X > 99}, r"shapes\['b'\] is empty"),
        ([MASKS[0], ~MASKS[1]], "invert it"),
        ([MASKS[0], zw.samples.camera(64)], "no mask"),
        ([MASKS[0], np.ones((9, 9, 3))], r"got shape \(9, 9, 3\)"),
        ([MASKS[0], [[0, 0], [1, 1], [2, 2]]], "no area"),
        ([MASKS[0], [[0, 0], [1, np.nan], [2, 2]]], "NaN"),
        (zw.measure_regions(MASKS[0]), "no column file"),
    ],
)
def test_bad_shapes_are_refused_with_the_cause(shapes, words):
    with pytest.raises(ValueError, match=words):
        zw.shape_space(shapes)


def test_files_tables_and_masks_agree(space, tmp_path):
    for name, mask in LEAVES.items():
        zw.write_image(tmp_path / f"{name}.png", 1.0 - mask)
    paths = [tmp_path / f"{name}.png" for name in LEAVES]
    table = zw.measure_files(paths, output=tmp_path / "leaves.csv", progress=False)
    for source in table, paths, tmp_path / "leaves.csv":
        np.testing.assert_allclose(zw.shape_space(source).distances(), space.distances(), atol=0.01)
    shuffled = zw.shape_space(table.iloc[[5, 0, 9]])
    assert shuffled.scores.index.tolist() == [5, 0, 9]
    assert shuffled.nearest(table.iloc[9]).index[0] == shuffled.nearest(paths[9]).index[0] == 9

    (tmp_path / "broken.png").write_text("no picture")
    with pytest.warns(UserWarning, match="1 pictures have no shapes.*broken.png"):
        assert len(zw.shape_space(tmp_path)) == len(LEAVES)
    zw.write_image(paths[0], 1.0 - MASKS[1])
    with pytest.raises(ValueError, match=r"no longer found in .*ovate_01"):
        zw.shape_space(table)


def test_the_objects_of_one_page_keep_their_rows_and_true_shapes(tmp_path):
    zw.write_image(tmp_path / "a.png", np.hstack(MASKS[:3])[::2] * 1.0)
    zw.write_image(tmp_path / "b.png", np.hstack(MASKS[8:11])[::2] * 1.0)
    table = zw.measure_files(tmp_path, labels=True, progress=False).assign(pixel_aspect=2.0)
    space = zw.shape_space(table.sort_values("center_column"))
    for mask in *MASKS[:3], *MASKS[8:11]:
        assert space.nearest(mask, 1)["distance"].iloc[0] < 0.02
    np.testing.assert_allclose(space.poses["center_column"], space.specimens["center_column"])


def test_paths_are_segmented_once_and_give_what_their_table_does(tmp_path):
    oblong = {"imagej": True, "resolution": (2, 1), "metadata": {"unit": "um"}}
    for name, masks in ("a", MASKS[:3]), ("c", MASKS[8:11]), ("d", MASKS[4:5]):
        (tmp_path / f"{name}.tif").write_bytes(tiff(np.uint8(np.hstack(masks)[::2]), **oblong))
    (tmp_path / "b.tif").touch()
    seen = []

    def segment(picture):
        seen.append(picture.shape)
        return picture > 0

    with pytest.warns(UserWarning, match="1 pictures have no shapes"):
        direct = zw.shape_space(tmp_path, segment=segment)
        assert len(seen) == 3
        table = zw.measure_files(tmp_path, segment=segment, progress=False)
        indirect = zw.shape_space(table, segment=segment)
    assert direct.specimens.equals(indirect.specimens) and (table["pixel_aspect"] == 2).any()
    np.testing.assert_allclose(direct.features, indirect.features, atol=1e-12)


def test_the_transformer_learns_from_the_training_part_alone():
    step = clone(zw.shapes.ShapeFeatures(order=12))
    np.testing.assert_allclose(step.fit_transform(MASKS[:9]), step.transform(MASKS[:9]))
    among_others = step.transform([MASKS[20], *hooks(30)])[:1]
    alone = pickle.loads(pickle.dumps(step)).transform(MASKS[20:21])
    np.testing.assert_allclose(alone, among_others, atol=1e-12)
    assert len(step.get_feature_names_out()) == alone.shape[1]
    model = make_pipeline(step, LinearDiscriminantAnalysis("lsqr", "auto"))
    assert cross_val_score(model, pd.Series(MASKS), KINDS, cv=4).mean() > 0.8


def test_the_transformer_refuses_rows_out_of_step(tmp_path):
    zw.write_image(tmp_path / "one.png", 1.0 - MASKS[0])
    zw.write_image(tmp_path / "two.png", 1.0 - np.hstack(MASKS[:2]))
    with pytest.raises(ValueError, match="2 entries gave 3 shapes"):
        zw.shapes.ShapeFeatures().fit_transform(sorted(tmp_path.iterdir()))
