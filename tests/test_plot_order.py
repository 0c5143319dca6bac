import numpy as np
import pytest
from matplotlib.figure import Figure

import zwidgets as zw
from zwidgets import plot, theory
from zwidgets.plot.charts import log_limits

TRUTH = zw.samples.spot()
NOISY = theory.add_gaussian_noise(TRUTH, 1.4)


def lines(ax):
    return {line.get_label(): line for line in ax.lines}


def test_choices_sit_on_the_true_error():
    choice, ax = zw.select_order(NOISY, truth=TRUTH), Figure().subplots()
    assert plot.order_curves(choice, simulation=theory.simulate(TRUTH, 1.4), ax=ax) is ax
    marker = lines(ax)[f"SURE: {choice.order}"]
    assert marker.get_xydata().tolist() == [[choice.order, choice.curves["true"][choice.order]]]
    assert "mean of 20 runs" in lines(ax)


def test_criteria_are_drawn_without_the_truth_even_past_their_pole():
    choice = zw.select_order(NOISY, max_order=35)
    ax = plot.order_curves(choice, criteria=["a"])
    np.testing.assert_array_equal(ax.lines[1].get_ydata(), choice.curves["a"])
    assert np.isfinite(ax.get_ylim()).all()


def test_limits_hold_the_start_and_the_minimum_but_not_a_pole():
    curve = np.array([8, 1, 2, 1e9, np.inf])
    assert log_limits([curve], below=2, above=4) == (0.5, 1.2 * 8)
    assert log_limits([curve], below=2, above=50) == (0.5, 1.2 * 50)
    assert log_limits([np.zeros(3)]) is None


def test_error_parts():
    choice = zw.select_order(NOISY, truth=TRUTH)
    drawn = lines(plot.error_parts(choice))
    np.testing.assert_array_equal(drawn["noise"].get_ydata(), choice.parts.noise)
    assert "discretization (none)" in drawn


def test_strip_shows_each_order_on_one_scale():
    moments = zw.zernike_moments(NOISY, 12)
    tiles = plot.reconstruction_strip(moments, [2, 9], image=NOISY).child_axes
    assert [tile.get_title() for tile in tiles] == ["picture", "2", "9"]
    assert {tile.images[0].get_clim() for tile in tiles} == {(NOISY.min(), NOISY.max())}
    np.testing.assert_allclose(tiles[2].images[0].get_array().filled(0), moments.reconstruct(9))
    colour = zw.legendre_moments(np.ones((3, 600, 300)), 1, channel_axis=0)
    tile = plot.reconstruction_strip(colour).child_axes[0]
    assert tile.images[0].get_array().shape[:2] == (256, 128)


def test_decay_of_pure_noise_lies_on_the_noise_line():
    moments = zw.zernike_moments(theory.add_gaussian_noise(np.zeros((128, 128)), 0.3), 25)
    drawn = lines(plot.moment_decay(moments, noise=0.3))
    level = drawn["noise"].get_ydata()[0]
    assert drawn["moments"].get_ydata().mean() == pytest.approx(level, rel=0.15)


def test_decay_draws_the_law():
    moments = zw.legendre_moments(TRUTH, 16)
    ax = plot.moment_decay(moments, law=theory.Smoothness(4, 1))
    assert ax.lines[1].get_ydata()[0] == pytest.approx(1)


@pytest.mark.parametrize("image", [np.zeros((1, 1)), np.zeros((9, 9)), np.ones((9, 9))])
def test_blank_pictures_draw_without_warnings(image):
    choice, figure = zw.select_order(image, truth=image), Figure(dpi=30)
    axes = figure.subplots(1, 4)
    plot.order_curves(choice, ax=axes[0])
    plot.error_parts(choice, ax=axes[1])
    plot.moment_decay(choice.moments, ax=axes[2])
    plot.reconstruction_strip(choice.moments, ax=axes[3])
    figure.draw_without_rendering()
    assert all(np.isfinite(ax.get_ylim()).all() for ax in axes)


def test_condition_numbers_and_tiling():
    curve = lines(plot.condition_numbers(8))["geometric"].get_ydata()
    assert curve[8] == zw.geometric_moments(TRUTH, 8).condition_number
    assert len(plot.polar_tiling(3).collections[0].get_segments()) == 36 + 3


def test_bad_arguments_are_refused():
    choice = zw.select_order(NOISY)
    for call, message in (
        (lambda: plot.order_curves(NOISY), "select_order"),
        (lambda: plot.order_curves(choice, criteria=["aic"]), "criteria"),
        (lambda: plot.error_parts(choice), "truth="),
        (lambda: plot.reconstruction_strip(choice.moments, [50]), "above"),
        (lambda: plot.reconstruction_strip(choice.moments, []), "orders"),
        (lambda: plot.reconstruction_strip(zw.legendre_moments(np.ones((2, 8, 8)), 2)), "stack"),
        (lambda: plot.polar_tiling(10**6), "rings"),
    ):
        with pytest.raises((ValueError, TypeError), match=message):
            call()
