import numpy as np
import pytest
from scipy import stats

from reloclab.experiments.analysis.statistics import (
    LEVEL,
    Moments,
    arrival,
    contrast,
    holm,
    pointwise_signs,
    smooth,
    welch,
)


def moments_of(curves):
    moments = Moments(np.shape(curves)[1])
    for curve in curves:
        moments.add(np.asarray(curve, float))
    return moments


@pytest.mark.parametrize("sizes", [(2, 2), (5, 40), (140, 140)])
def test_welch_agrees_with_scipy(sizes):
    random = np.random.default_rng(0)
    first, second = random.normal(-700, 30, sizes[0]), random.normal(-710, 5, sizes[1])
    expected = stats.ttest_ind(first, second, equal_var=False)
    assert welch(first, second) == pytest.approx(
        (first.mean() - second.mean(), *expected.confidence_interval(), expected.pvalue), rel=1e-9
    )


def test_welch_with_no_spread_or_one_run():
    assert welch(np.full(3, 0.1), np.full(7, 0.1)) == (0, 0, 0, 1)
    for runs in (3, 5):
        samples = np.full(runs, 2.0), np.full(runs, 1.0)
        exact = stats.permutation_test(samples, lambda first, second: first.mean() - second.mean())
        assert welch(*samples) == pytest.approx((1, np.nan, np.nan, exact.pvalue), nan_ok=True)
    assert welch(np.full(9, 0.1 + 0.2), np.full(9, 0.3)).p == 1
    assert np.isnan(welch(np.ones(1), np.zeros(5))[1:]).all()


def test_the_interval_of_a_difference_of_differences_covers_the_truth():
    random = np.random.default_rng(1)
    intervals = [
        contrast([random.normal(mean, sd, 8) for mean, sd in [(5, 1), (1, 4), (3, 1), (2, 2)]], [1, -1, -1, 1])
        for _ in range(2000)
    ]
    assert np.mean([one.low <= 3 <= one.high for one in intervals]) == pytest.approx(0.95, abs=0.015)


def test_holm_by_hand():
    assert holm([0.01, np.nan, 0.04, 0.03, 0.005]) == pytest.approx([0.03, np.nan, 0.06, 0.06, 0.02], nan_ok=True)
    assert holm([0.6, 0.7]).tolist() == [1, 1]


@pytest.mark.parametrize(("methods", "runs", "sample"), [(1, 30, "normal"), (5, 10, "normal"), (3, 30, "exponential")])
def test_identical_methods_are_called_different_at_most_one_time_in_twenty(methods, runs, sample):
    studies = getattr(np.random.default_rng(2), sample)(size=(1500, methods + 1, runs))
    alarms = [(holm([welch(one, study[0]).p for one in study[1:]]) < LEVEL).any() for study in studies]
    assert stats.binomtest(sum(alarms), len(alarms), 0.05, alternative="greater").pvalue > 0.05
    assert np.mean(alarms) > 0.02


def test_bands_agree_with_scipy_and_leave_out_gaps():
    curves = np.random.default_rng(3).normal(1e6, 1, (12, 4))
    curves[:5, 1] = curves[1:, 2] = curves[:, 3] = np.nan
    band = moments_of(curves).band()
    for place in (0, 1):
        values = curves[~np.isnan(curves[:, place]), place]
        expected = stats.t.interval(0.95, len(values) - 1, values.mean(), stats.sem(values))
        assert (band.low[place], band.high[place]) == pytest.approx(expected, abs=1e-7)
    assert band.mean[2] == curves[0, 2]
    assert np.isnan([band.low[2], band.mean[3]]).all()


def test_dots_are_the_z_test():
    random = np.random.default_rng(4)
    first, second = random.normal(np.linspace(-1, 1, 200), 1, (30, 200)), random.normal(0, 2, (20, 200))
    z = stats.ttest_ind(first, second, equal_var=False).statistic
    expected = np.sign(z) * (2 * stats.norm.sf(abs(z)) < 0.05)
    assert pointwise_signs(moments_of(first), moments_of(second)).tolist() == expected.tolist()


@pytest.mark.parametrize("window", [2, 7, 100, 5000])
def test_smoothing_does_not_bend_the_ends_of_a_line(window):
    line = 3.0 * np.arange(300) - 2000
    assert smooth(line, window) == pytest.approx(line)


def test_smoothing_by_hand():
    assert smooth([0, 3, 0, 6, 0], 3).tolist() == [0, 1, 3, 2, 0]
    assert smooth([0, 0, 4, 0, 0], 2).tolist() == [0, 1, 2, 1, 0]
    assert smooth([np.nan, 2, np.nan, 4, np.nan], 3) == pytest.approx([np.nan, 2, 3, 4, np.nan], nan_ok=True)


def test_arrival():
    assert arrival([10, 20, 30], np.array([0, 5, 9]), 5) == 20
    assert np.isnan(arrival([10, 20, 30], np.array([0, 5, 9]), 10))


def test_a_lucky_touch_is_no_arrival():
    curve = np.array([0, 9, 0, 0, *[9] * 5, 0, *[9] * 4])
    assert (arrival(range(14), curve, 5), arrival(range(14), curve, 5, stay=False)) == (4, 1)
    assert np.isnan(arrival(range(4), curve[:4], 5))


@pytest.mark.parametrize("scale", [1e-200, 1e-310, 1e200])
def test_the_size_of_the_numbers_changes_nothing(scale):
    first, second = np.random.default_rng(5).normal(size=(2, 6))
    assert np.divide(welch(first * scale, second * scale), [scale] * 3 + [1]) == pytest.approx(welch(first, second))
    curves = np.r_[0, first][:, None]
    assert moments_of(curves * scale).band().high / scale == pytest.approx(moments_of(curves).band().high)


def test_a_limited_reach_keeps_an_early_rise_in_its_place():
    steps = np.arange(1000)
    curve = np.where(steps >= 14, -110.0, -2000.0)
    assert arrival(steps, smooth(curve, 25), -200) == 25
    assert arrival(steps, smooth(curve, 25, furthest=0.05), -200) == 14
