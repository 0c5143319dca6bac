"""Every public function of a picture, with input that is odd or bad."""

import pickle
import subprocess
import sys
import traceback
from functools import partial
from pathlib import Path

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
every_function = pytest.mark.parametrize("name", FUNCTIONS)


def taking(option):
    return pytest.mark.parametrize("name", [n for n, f in FUNCTIONS.items() if option in f[2]])


def call(name, image, **options):
    function, _, takes = FUNCTIONS[name]
    return function(image, **({"order": 5} if "order" in takes else {}) | options)


def numbers(name, image, **options):
    return np.asarray(FUNCTIONS[name][1](call(name, image, **options)), dtype=float)


def assert_finite_or_refused(name, image, **options):
    try:
        found = numbers(name, image, **options)
    except ValueError as error:
        origin = traceback.extract_tb(error.__traceback__)[-1]
        is_ours = Path(origin.filename).is_relative_to(Path(zw.__file__).parent)
        if not (is_ours and origin.line.startswith("raise")):
            raise  # an accident, not a refusal
    else:
        assert np.isfinite(found).all()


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
    for image in np.zeros((0, 5)), np.zeros(7), 3.0, None, "a.png", PICTURE * 1j, [[1, 2], [3]]:
        with pytest.raises((ValueError, TypeError)):
            call(name, image)


@every_function
def test_degenerate_pictures(name):
    for shape in (1, 1), (1, 9), (9, 1), (2, 2), (3, 40), (24, 24):
        for image in np.zeros(shape), np.full(shape, 7.0), np.random.default_rng(0).random(shape):
            assert_finite_or_refused(name, image)
    for value in np.nan, np.inf, -np.inf, 1.7e308:
        assert_finite_or_refused(name, np.full((20, 20), value))
        assert_finite_or_refused(name, np.where(np.eye(40), value, PICTURE))
    assert_finite_or_refused(name, np.ma.array(PICTURE, mask=np.eye(40)))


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
    assert_finite_or_refused(name, image, **chosen)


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
