import csv
import math

import numpy as np
import pytest

from reloclab import Bicycle
from reloclab.compiling import kernel
from reloclab.domains.bicycle import series
from reloclab.domains.bicycle.dynamics import BINS, FELL, LEFT_LANE, controls
from reloclab.domains.bicycle.physics import STRIDE
from reloclab.engine.episode import Episode

NO_NOISE = np.uint32(2**31)
START = Bicycle().dynamics().start(0)


@pytest.fixture(scope="module")
def step():
    """The step that training and tests use, compiled as they compile it."""
    compiled = kernel(lambda domain, state, action, bits: domain.step(state, action, bits), cached=False)
    return lambda state, action, width=1e6, bits=NO_NOISE: compiled(
        Bicycle(lane_width=width).dynamics(), state, action, bits
    )


def state(theta=0.0, psi=0.0, **fields):
    fields |= {"sin_theta": math.sin(theta), "tan_theta": math.tan(theta)}
    return START._replace(theta=theta, sin_psi=math.sin(psi), cos_psi=math.cos(psi), **fields)


def bins(state):
    return dict(zip(BINS, np.unravel_index(Bicycle().dynamics().observe(state), tuple(BINS.values())), strict=True))


def test_steps_match_the_reference(shared, step):
    with (shared / "reference" / "bicycle_steps.csv").open() as file:
        rows = [{name: float(text) for name, text in row.items() if name != "case"} for row in csv.DictReader(file)]
    columns = {"x_front": "xf", "y_front": "yf", "x_back": "xb", "y_back": "yb"}
    columns |= {name: name for name in ("theta", "theta_dot", "omega", "omega_dot")}
    actions = {controls(action): action for action in range(9)}
    assert len(rows) == 200
    for row in rows:
        before = state(psi=row["psi"], **{field: row[column] for field, column in columns.items()})
        after, _, ending = step(before, actions[row["torque"], row["displacement"]])
        for field, column in (columns | {"omega_ddot": "omega_ddot"}).items():
            assert getattr(after, field) == pytest.approx(row[f"{column}_out"], abs=1e-9, rel=0)
        assert math.atan2(after.sin_psi, after.cos_psi) == pytest.approx(row["psi_out"], abs=1e-9, rel=0)
        assert (ending == FELL) == row["fallen"]
        box = bins(after)
        assert (
            row["box"]
            == (((box["omega_ddot"] * 6 + box["omega_dot"]) * 6 + box["omega"]) * 4 + box["theta_dot"]) * 6
            + box["theta"]
        )


def test_the_first_step_matches_quoted_figures(step):
    # From chrisdembia/agent-bicycle, with T = −2 and d = −0.02.
    after, reward, ending = step(START, 0)
    assert (after.theta, after.omega_ddot) == pytest.approx((-0.002035416243, -0.098381101234), abs=1e-11)
    assert (after.x_front, after.y_front) == pytest.approx((5.6539305e-05, 1.137777720237), abs=1e-11)
    assert (reward, ending) == (0, 0)


@pytest.mark.parametrize("side", [1, -1])
def test_the_front_tyre_turns_further_the_same_way_past_half_a_turn(step, side):
    psi = side * 3.0
    before = state(side * 0.5, psi, x_front=-1.11 * math.sin(psi), y_front=1.11 * math.cos(psi))
    after, _, _ = step(before, 4)
    way = side * (3.5 + math.asin(STRIDE * math.sin(0.5) / 1.11 / 2))
    assert after.x_front - before.x_front == pytest.approx(-STRIDE * math.sin(way), abs=1e-12)


def test_the_noise_is_uniform_within_two_centimetres(step):
    shifts = [step(START, 5, bits=np.uint32(bits))[0].shift for bits in (0, 2**30, 2**32 - 1)]
    assert shifts == pytest.approx([0.0, 0.01, 0.04], abs=1e-9)


def test_falling_and_leaving_the_lane_end_the_episode(step):
    assert step(state(omega=0.2094, omega_dot=0.1), 4)[2] == FELL
    assert step(state(omega=0.2), 4)[2] == 0
    assert step(state(x_front=0.51, x_back=0.51), 4, width=1)[2] == LEFT_LANE
    assert step(state(x_front=0.49, x_back=0.49), 4, width=1)[2] == 0


def test_only_the_failing_step_is_punished():
    episode, rewards = Episode(Bicycle()), []
    while not episode.ending:
        rewards.append(episode.step(8))
    assert rewards == [0] * (len(rewards) - 1) + [-1000]


@pytest.mark.parametrize(("theta", "expected"), [(-1.1, 0), (-1, 1), (-0.2, 2), (-1e-9, 2), (0, 3), (0.2, 4), (1, 5)])
def test_a_value_on_an_edge_is_in_the_upper_bin(theta, expected):
    assert bins(state(theta))["theta"] == expected


@pytest.mark.parametrize(
    ("x", "psi", "distance", "wall_on_right"),
    [
        (1.9, 0, 2, True),
        (1.9, -math.pi / 3, 0, True),  # 0.024 m a step, so the edge is 4.2 steps away
        (1.5, -math.pi / 3, 1, True),
        (1.2, -math.pi / 3, 2, True),
        (-1.5, math.pi / 3, 1, False),
        (1.5, math.pi, 2, False),
    ],
)
def test_the_learner_sees_the_lane(x, psi, distance, wall_on_right):
    seen = bins(state(psi=psi, x_front=x))
    assert (seen["distance"], seen["wall"]) == (distance, wall_on_right)


@pytest.mark.parametrize(
    ("function", "exact", "limit"),
    [
        (series.sin_cos, lambda x: (np.sin(x), np.cos(x)), 1.4),
        (series.sin_cos_small, lambda x: (np.sin(x), np.cos(x)), 0.3),
        (series.atan_small, np.arctan, 0.05),
        (series.cos_of_asin, lambda x: np.cos(np.arcsin(x)), 0.075),
    ],
)
def test_the_series_are_exact_over_their_ranges(function, exact, limit):
    points = np.linspace(-limit, limit, 1001)
    np.testing.assert_allclose(function(points), exact(points), rtol=0, atol=1e-11)
