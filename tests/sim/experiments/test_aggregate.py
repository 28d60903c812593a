"""The quoted figures are from rliable 1.2.0 (Agarwal and others 2021, Apache-2.0), given the same scores."""

import numpy as np
import pytest

from reloclab.experiments.analysis.aggregate import interquartile_mean, probability_of_improvement, profile

_random = np.random.default_rng(0)
# Ten runs in each of six worlds, rounded so that there are ties.
OURS, THEIRS = (list(np.round(_random.beta(a, 2, (10, 6)) * np.linspace(0.6, 1.1, 6), 2).T) for a in (4, 3))


def test_the_interquartile_mean():
    value, *ends = interquartile_mean(OURS)
    assert value == pytest.approx(0.518)
    assert ends == pytest.approx([0.4733, 0.5653], abs=0.003)


def test_the_probability_of_improvement():
    value, *ends = probability_of_improvement(list(zip(OURS, THEIRS, strict=True)))
    assert value == pytest.approx(0.4883333)
    assert ends == pytest.approx([0.3845, 0.5875], abs=0.02)


def test_the_performance_profile():
    shares, *ends = profile(OURS, np.array([0.3, 0.5, 0.7]))
    assert shares == pytest.approx([0.9166667, 0.5666667, 0.2166667])
    np.testing.assert_allclose(ends, [[0.85, 0.45, 0.1333], [0.9833, 0.6833, 0.3]], atol=0.017)


def test_runs_are_drawn_again_only_within_their_worlds():
    assert interquartile_mean([np.zeros(4), np.ones(4)]) == (0.5, 0.5, 0.5)
    assert np.isnan(interquartile_mean([np.zeros(1), np.ones(4)]).low)
