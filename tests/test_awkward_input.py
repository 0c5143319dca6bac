"""Every public function of a picture, with input that is odd or bad."""

import pickle
import re
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from numpy.testing import assert_allclose

import zwidgets as zw

PICTURE = np.round(zw.samples.butterfly(40, angle=1.0) * 200 + 20 * np.eye(40))


def rebuilt(result):
    return result.reconstruct()


def of_axis(axis):
    return [axis.angle, *axis.disc.center, axis.disc.radius, axis.score]


ALL = "order disc mask"
# Name: the call, the numbers to check in its result, and the options that it takes.
FUNCTIONS = {
    "zernike": (zw.zernike_moments, rebuilt, "order disc"),
    "midpoint": (partial(zw.zernike_moments, method="midpoint"), rebuilt, "order disc"),
    "polar": (partial(zw.zernike_moments, method="polar"), rebuilt, "order disc"),
    "legendre": (zw.legendre_moments, rebuilt, "order"),
    "pseudo_zernike": (zw.pseudo_zernike_moments, rebuilt, "order disc"),
    "fourier_mellin": (zw.fourier_mellin_moments, rebuilt, "order disc"),
    "geometric": (zw.geometric_moments, rebuilt, "order"),
    "complex": (zw.complex_moments, rebuilt, "order disc"),
    "fit": (zw.fit, lambda f: [f.reconstruct(), f.residual], ALL),
    "fit_plain": (partial(zw.fit, penalty=None), rebuilt, ALL),
    "fit_cv": (partial(zw.fit, penalty=zw.Ridge("cv")), rebuilt, ALL),
    "fit_mirror": (partial(zw.fit, symmetry=zw.Mirror(0.5)), rebuilt, ALL),
    "fit_blur": (partial(zw.fit, psf=np.ones((3, 2))), rebuilt, ALL),
    "select_order": (zw.select_order, rebuilt, ""),
    "select_zernike": (partial(zw.select_order, basis="zernike"), rebuilt, "disc"),
    "around": (zw.Disc.around, lambda d: [*d.center, d.radius], "mask"),
    "symmetry_axis": (zw.symmetry_axis, lambda a: [*of_axis(a), a.asymmetry, *a.curve], ALL),
    "symmetry_test": (zw.symmetry_test, lambda t: [t.p_value or 0, *of_axis(t.axis)], ALL),
    "rotational": (zw.rotational_symmetry, lambda r: list(r.indices.values()), ALL),
    "match": (
        lambda image, **k: zw.match(image, PICTURE, **k),
        lambda m: [m.scale, m.distance],
        "order",
    ),
    "find_axes": (zw.find_axes, lambda axes: [of_axis(axis) for axis in axes[:1]], ""),
    "mahotas": (lambda image: zw.interop.mahotas_zernike(image, 15), np.asarray, ""),
}
SCALE_FREE = {
    "around",
    "symmetry_axis",
    "symmetry_test",
    "rotational",
    "match",
    "find_axes",
    "mahotas",
}
SYMMETRY = {"fit_mirror", "symmetry_axis", "symmetry_test", "rotational", "match"}
# What a generated picture may be refused for, and what must be true of it then.
REFUSALS = {
    "missing|no usable pixel|usable pixels in the disc": lambda image, options: (
        np.isnan(image).any() or "mask" in options or "disc" in options
    ),
    "holds no pixel centre": lambda image, options: "disc" in options or (image < 0).any(),
    "sums to 0": lambda image, options: abs(image.sum()) < 1e-6,
    "mask is empty": lambda image, options: not options["mask"].any(),
    "too few to show symmetry": lambda image, options: min(image.shape) < 4 or "disc" in options,
    "too narrow to search": lambda image, options: min(image.shape) < 8,
    "cannot see 2 folds": lambda image, options: options["order"] < 2,
    "order must be between": lambda image, options: options["order"] < 3,
    "finer than the pixels|plain least squares|do not determine": lambda image, options: (
        options.keys() > {"order"}
        or np.isnan(image).any()
        or options["order"] > min(image.shape) / 4
    ),
    "cannot be represented": lambda image, options: (np.abs(image[image != 0]) < 1e-120).any(),
}
every_function = pytest.mark.parametrize("name", FUNCTIONS)


def taking(option):
    return pytest.mark.parametrize("name", [n for n, f in FUNCTIONS.items() if option in f[2]])


def call(name, image, **options):
    function, _, takes = FUNCTIONS[name]
    return function(image, **({"order": 5} if "order" in takes else {}) | options)


def numbers(name, image, **options):
    return np.asarray(FUNCTIONS[name][1](call(name, image, **options)), dtype=float)


def assert_outcome(name, image, refusal):
    """Finite numbers if `refusal` is None; else a ValueError with that message."""
    if refusal is None:
        assert np.isfinite(numbers(name, image)).all()
    else:
        with pytest.raises(ValueError, match=refusal):
            call(name, image)


@every_function
def test_storage_does_not_matter(name):
    expected, frozen = numbers(name, PICTURE), PICTURE.copy()
    frozen.setflags(write=False)
    for same in (
        frozen,
        PICTURE.astype(np.uint8),
        PICTURE.astype(">u2"),
        PICTURE.astype(">f8"),
        PICTURE.astype(np.float16),
        np.asfortranarray(PICTURE),
        np.repeat(PICTURE, 2, axis=1)[:, ::2],
        np.ma.array(PICTURE),
        PICTURE.tolist(),
    ):
        assert_allclose(numbers(name, same), expected, rtol=1e-6, atol=1e-6)
    assert_allclose(numbers(name, PICTURE > 50), numbers(name, (PICTURE > 50) * 1.0), atol=1e-6)


@every_function
@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_extreme_units_give_the_scaled_answer(name, scale):
    if name.startswith("select"):  # its curves are squares
        with pytest.raises(ValueError, match="scale"):
            call(name, PICTURE * scale)
        return
    found = numbers(name, PICTURE * scale) / (1 if name in SCALE_FREE else scale)
    assert_allclose(found, numbers(name, PICTURE), rtol=1e-3, atol=1e-3)


@every_function
def test_results_can_be_pickled(name):
    copy = pickle.loads(pickle.dumps(call(name, PICTURE)))
    assert_allclose(FUNCTIONS[name][1](copy), numbers(name, PICTURE))


@every_function
def test_what_is_not_a_picture_is_refused(name):
    for image, error, message in [
        (np.zeros((0, 5)), ValueError, "is empty: 0 x 5"),
        (np.zeros(7), ValueError, r"needs rows and columns, got shape \(7,\)"),
        (3.0, ValueError, r"needs rows and columns, got shape \(\)"),
        (None, TypeError, "array of numbers, got NoneType"),
        ("a.png", TypeError, "read a file with zwidgets.read_image"),
        (PICTURE * 1j, TypeError, "is complex"),
        ([[1, 2], [3]], ValueError, "rows or pictures of different lengths"),
    ]:
        with pytest.raises(error, match=message):
            call(name, image)


@every_function
def test_degenerate_pictures(name):
    too_small = dict.fromkeys(SYMMETRY, "too few to show symmetry")
    too_small |= {"fit_plain": "too high for plain least squares", "find_axes": "too narrow"}
    for shape in (1, 1), (1, 9), (9, 1), (2, 2), (3, 40), (24, 24):
        for image in np.zeros(shape), np.full(shape, 7.0), np.random.default_rng(0).random(shape):
            assert_outcome(name, image, too_small.get(name) if min(shape) < 4 else None)


@every_function
def test_missing_and_infinite_pixels(name):
    bridges_gaps = name.startswith("fit") or name in {*SYMMETRY, "around", "find_axes"} - {"match"}
    for image in np.where(np.eye(40), np.nan, PICTURE), np.ma.array(PICTURE, mask=np.eye(40)):
        assert_outcome(name, image, None if bridges_gaps else "missing")
    blank = None if name == "find_axes" else "no usable pixel|missing .NaN"
    assert_outcome(name, np.full((20, 20), np.nan), blank)
    for value in np.inf, -np.inf:
        for image in np.full((20, 20), value), np.where(np.eye(40), value, PICTURE):
            assert_outcome(name, image, "infinit")
    huge = None if name == "find_axes" else "scale it down"
    assert_outcome(name, np.full((20, 20), 1.7e308), huge)
    assert_outcome(
        name, np.where(np.eye(40), 1.7e308, PICTURE), None if name == "geometric" else huge
    )


@every_function
@settings(max_examples=15)
@given(st.data())
def test_generated_pictures_discs_and_masks(name, data):
    shape, takes = (
        data.draw(arrays.array_shapes(min_dims=2, max_dims=2, max_side=24)),
        FUNCTIONS[name][2],
    )
    values = st.sampled_from([0.0, 1.0, np.nan]) | st.floats(-1e6, 1e6)
    image = data.draw(arrays.arrays(np.float64, shape, elements=values, fill=st.floats(-1, 1)))
    options = {
        "order": st.integers(0, 14),
        "disc": st.builds(zw.Disc, st.tuples(*[st.floats(-4, 24)] * 2), st.floats(0.5, 40)),
        "mask": arrays.arrays(bool, shape, fill=st.just(True)),
    }
    chosen = {
        key: data.draw(options[key])
        for key in takes.split()
        if key == "order" or data.draw(st.booleans())
    }
    try:
        found = numbers(name, image, **chosen)
    except ValueError as error:
        if not any(
            re.search(why, str(error)) and holds(image, chosen) for why, holds in REFUSALS.items()
        ):
            raise
    else:
        assert np.isfinite(found).all()


def test_a_blurred_fit_takes_its_unit_from_beyond_the_disc_too():
    image = np.full((3, 5), 1e-187)
    image[0, 0] = 1
    assert np.isfinite(numbers("fit_blur", image, order=0)).all()


@taking("order")
def test_bad_orders_are_refused(name):
    for order in -1, 2.5, 501, 10**30, "3", True:
        with pytest.raises((ValueError, TypeError), match="order"):
            call(name, PICTURE, order=order)


@taking("mask")
def test_bad_masks_are_refused(name):
    for mask in np.zeros((40, 40), bool), np.ones((40, 41), bool), True:
        with pytest.raises(ValueError, match="mask"):
            call(name, PICTURE, mask=mask)


@taking("disc")
def test_bad_discs_are_refused(name):
    for disc in (
        zw.Disc((-50, 20), 9),
        zw.Disc((1e300, 20), 9),
        zw.Disc((5.5, 5.5), 0.6),
        ((5, 5), 3),
    ):
        with pytest.raises((ValueError, TypeError), match="Disc"):
            call(name, PICTURE, disc=disc)


@pytest.mark.parametrize("radius", [0.2, -1, np.nan, 1e9, "3"])
def test_bad_radii_are_refused(radius):
    with pytest.raises((ValueError, TypeError), match="radius"):
        zw.Disc((5, 5), radius)


@pytest.mark.process
@pytest.mark.skipif(sys.platform != "linux", reason="needs an enforced memory cap")
def test_input_past_a_limit_is_refused_under_a_memory_cap(request):
    code = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2 * 10**9,) * 2)
import numpy as np, pytest, zwidgets as zw
from test_awkward_input import FUNCTIONS, call

for name in FUNCTIONS:
    with pytest.raises(ValueError, match="limit"):
        call(name, np.broadcast_to(np.uint8(1), (40_000, 40_000)))
with pytest.raises(ValueError, match="limit"):
    zw.zernike_moments(np.ones((8, 8)), 2).reconstruct(shape=(40_000, 40_000))
"""
    subprocess.run([sys.executable, "-c", code], cwd=request.path.parent, check=True, timeout=120)
