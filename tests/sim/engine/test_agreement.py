"""The lab against means over 140 runs of tests/benchmarks/peers/baseline.c. The benchmarks compare in full."""

import pytest

from benchmarks.peer import lab_curves, z_scores

# (mean, standard error) of the performance and of the relocations so far.
MEANS = [
    ("bicycle", "bored", "fitted", 0, 100_000, (202.8, 9.9), (27615.7, 152.9)),
    ("bicycle", "bored", "literal", 0, 100_000, (172.9, 5.2), (35845.1, 161.2)),
    ("bicycle", "bored", "fitted", 5, 100_000, (184.1, 5.9), (3567.7, 14.3)),
    ("bicycle", "in_trouble", "fitted", 0, 100_000, (199.3, 6.7), (19553.1, 146.7)),
    ("bicycle", "in_trouble", "literal", 0, 100_000, (179.5, 9.7), (23061.5, 236.5)),
    ("bicycle", "in_trouble", "fitted", 5, 100_000, (195.5, 9.1), (2139.5, 11.6)),
    ("bicycle", "never", "fitted", 0, 100_000, (174.5, 5.1), (0.0, 0.0)),
    ("bicycle", "never", "fitted", 5, 100_000, (175.8, 4.6), (0.0, 0.0)),
    ("maze", "bored", "fitted", 0, 600_000, (-1535.2, 28.1), (7927.5, 102.8)),
    ("maze", "bored", "literal", 0, 600_000, (-1080.7, 34.8), (34662.3, 353.7)),
    ("maze", "bored", "fitted", 5, 600_000, (-1275.2, 24.3), (1666.3, 19.0)),
    ("maze", "in_trouble", "fitted", 0, 600_000, (-997.7, 25.8), (27656.4, 24.5)),
    ("maze", "in_trouble", "literal", 0, 600_000, (-1472.5, 24.1), (49.1, 0.6)),
    ("maze", "in_trouble", "fitted", 5, 600_000, (-1241.4, 25.6), (4066.7, 5.3)),
    ("maze", "never", "fitted", 0, 600_000, (-1465.4, 21.9), (0.0, 0.0)),
    ("maze", "never", "fitted", 5, 600_000, (-1469.4, 23.9), (0.0, 0.0)),
]


@pytest.mark.parametrize(("domain", "when", "reading", "cost", "steps", "performance", "relocations"), MEANS)
def test_curves_agree_with_the_c_program(domain, when, reading, cost, steps, performance, relocations):
    curves = lab_curves(runs=30, domain=domain, when=when, reading=reading, cost=cost, steps=steps, every=steps)
    assert abs(z_scores(curves["performance"], *performance)) < 3.5
    assert abs(z_scores(curves["relocations"], *relocations)) < 3.5
