import numpy as np
import pytest
from skimage import data

from zwidgets import samples


@pytest.mark.parametrize("name", samples.names())
def test_every_sample_loads_in_grey_and_colour(name):
    grey, colour = samples.load(name, 32), samples.load(name, 32, color=True)
    assert (grey.shape, colour.shape, grey.dtype) == ((32, 32), (32, 32, 3), np.float64)
    assert np.allclose(colour @ [0.2125, 0.7154, 0.0721], grey)
    assert np.ptp(grey) > 0.3
    assert name == "spot" or 0 <= grey.min() <= grey.max() <= 1


def test_the_camera_is_scikit_images():
    assert np.array_equal(samples.camera(), data.camera() / 255)


@pytest.mark.parametrize("draw", [samples.butterfly, samples.leaf, samples.virus, samples.psf])
def test_figures_mirror_about_the_angle_given(draw):
    picture = draw(48, angle=np.pi / 4)
    assert np.allclose(picture, picture[::-1, ::-1].T)
    assert not np.allclose(picture, picture.T, atol=0.05)


def test_the_ellipse_lies_where_it_says():
    picture = samples.ellipse(200)
    centre = (np.indices(picture.shape) * picture).sum(axis=(1, 2)) / picture.sum()
    assert centre == pytest.approx([84.5, 124.5], abs=0.01)


@pytest.mark.parametrize("size", [0, -1, 20_000, 2.5])
@pytest.mark.parametrize("name", ["camera", "leaf", "psf", "spot"])
def test_bad_sizes_are_refused(name, size):
    with pytest.raises((ValueError, TypeError), match="size"):
        samples.load(name, size)
