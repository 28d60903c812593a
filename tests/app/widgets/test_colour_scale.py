import numpy as np
import pytest

from reloclab_app.widgets.colour_scale import ColourScale, as_colour


def colours(*values):
    values = np.array(values)
    return [as_colour(pixel) for pixel in ColourScale(values).colours(values)]


def test_the_scale_is_viridis_and_leaves_the_unknown_clear():
    low, high, unknown = colours(-8, 0, np.nan)
    assert (low.name(), high.name(), unknown.alpha()) == ("#440154", "#fde725", 0)


@pytest.mark.parametrize("values", [(1, 1 - 1e-9), (0, 2e-16), (-1e12, -1e12 + 1e-3), (5.0, 5.0)])
def test_values_that_differ_only_by_rounding_share_a_colour(values):
    first, second = colours(*values)
    assert first == second


def test_tiny_values_that_really_differ_do_not():
    assert [colour.name() for colour in colours(1e-9, 2e-9)] == ["#440154", "#fde725"]


def test_infinities_are_faint_and_do_not_stretch_the_scale():
    below, low, high, above = colours(-np.inf, 1, 2, np.inf)
    assert (low.name(), high.name()) == ("#440154", "#fde725")
    assert below != above and 0 < below.alpha() < 100 and 0 < above.alpha() < 100
