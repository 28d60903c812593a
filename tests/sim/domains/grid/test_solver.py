import itertools
from collections import defaultdict
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grid_reference import Reference, moment_of, random_world
from reloclab.domains.grid.generators import generate
from reloclab.domains.grid.mapfile import load_map
from reloclab.domains.grid.rules import Rules
from reloclab.domains.grid.solver import optimal_score, solve
from reloclab.domains.grid.tiles import format_tiles
from reloclab.domains.grid.world import GridWorld
from reloclab.domains.solver import iteration, linear
from reloclab.domains.solver.backups import action_values
from reloclab.domains.solver.solution import policy_values
from reloclab.domains.tables.world import TableWorld
from reloclab.errors import Cancelled, InputError, never

MOVES = [(0, -1), (1, 0), (0, 1), (-1, 0)]
INF = np.inf


def outcomes(world, state, action):
    """The rules as the manual words them, without the outcome table: (chance, reward, next state or None, goal)."""
    rows, rules, (memory, y, x) = format_tiles(world.tiles).split(), world.rules, state
    p = Decimal(str(rules.slip_probability))

    def move(x, y, direction):
        to_x, to_y = x + MOVES[direction % 4][0], y + MOVES[direction % 4][1]
        free = 0 <= to_x < world.width and 0 <= to_y < world.height and rows[to_y][to_x] != "#"
        return (to_x, to_y, False) if free else (x, y, True)

    intended = move(x, y, action)
    if rules.slip == "diagonal":
        slips = [intended if intended[2] else move(*intended[:2], action + turn) for turn in (1, 3)]
    else:
        slips = [move(x, y, action + turn) for turn in ((0, 1, 2, 3) if rules.slip == "random" else (1, 3))]
    actives = [["A", "B"], ["B"], ["A"]][memory] if rules.hides_goal else [{"both": "AB"}.get(rules.active_goals)]
    pays = {"A": rules.goal_a_reward, "B": rules.goal_b_reward, "X": rules.punishment_reward}
    for (chance, (to_x, to_y, hit)), active in itertools.product(
        [(1 - p, intended), *((p / len(slips), slip) for slip in slips)], actives
    ):
        tile = rows[to_y][to_x]
        ends = tile in (active or rules.active_goals.upper()) + "X"
        reward = sum(
            Decimal(str(r)) for r in (rules.step_reward, rules.collision_reward * hit, pays[tile] if ends else 0)
        )
        remembered = " AB".index(tile) if rules.hides_goal and tile in "AB" else memory
        yield chance / len(actives), reward, None if ends else (remembered, to_y, to_x), ends and tile != "X"


def exact(world, states, policy=None, results=None):
    """Policy iteration in 90 digits, with γ = 1 − 1e-30 for γ = 1. Given a policy, it only evaluates it."""
    with localcontext(prec=90):
        gamma = min(Decimal(str(world.discount)), 1 - Decimal("1e-30"))
        results = results or partial(outcomes, world)
        table = {(state, action): list(results(state, action)) for state in states for action in range(4)}
        choices = {state: 0 if policy is None else int(policy[state]) for state in states}
        while True:
            system = np.full((len(states), len(states) + 1), Decimal(0))
            for row, state in enumerate(states):
                system[row, row] += 1
                for chance, reward, after, _ in table[state, choices[state]]:
                    system[row, -1] += chance * reward
                    if after:
                        system[row, states.index(after)] -= gamma * chance
            for row in range(len(states)):
                pivot = system[row] / system[row, row]
                system -= np.outer(system[:, row], pivot)
                system[row] = pivot
            values = dict(zip(states, system[:, -1], strict=True)) | {None: 0}
            q = {key: sum(c * (r + gamma * values[after]) for c, r, after, _ in table[key]) for key in table}
            better = {s: a for s, a in q if q[s, a] > values[s] + Decimal("1e-40") * (1 + abs(values[s]) / 10**20)}
            if policy is not None or not better:
                found = np.array([float(values[state]) for state in states])
                return np.where(np.abs(found) > 1e14, np.copysign(INF, found), found), q
            choices |= better


@st.composite
def worlds(draw):
    width, height = draw(st.integers(1, 4)), draw(st.integers(1, 3))
    symbols = draw(st.lists(st.sampled_from("....##ABX"), min_size=width * height, max_size=width * height))
    symbols[draw(st.integers(0, len(symbols) - 1))] = "S"
    choices = {
        "gamma": [1, 1, 1, 0.999, 0.9, 0],
        "step_reward": [-1, -0.04, 0, 1],
        "collision_reward": [0, -1, -2, 1, 2],
        "punishment_reward": [-1000, -1, 0],
        "goal_a_reward": [1, 10, -3],
        "goal_b_reward": [1, 5],
        "active_goals": ["a", "b", "both", "random"],
        "slip": ["random", "sideways", "diagonal"],
        "slip_probability": [0, 0.2, 0.5, 1],
    }
    rows = "\n".join("".join(symbols[row * width :][:width]) for row in range(height))
    return GridWorld.from_text(rows, **{name: draw(st.sampled_from(values)) for name, values in choices.items()})


@settings(max_examples=150)
@given(worlds())
def test_values_actions_and_policy_agree_with_high_precision_policy_iteration(world):
    solution = solve(world)
    states = [tuple(state) for state in np.argwhere(~np.isnan(solution.values)).tolist()]
    values, q = exact(world, states)
    assert [solution.values[state] for state in states] == pytest.approx(values, rel=1e-6, abs=1e-6)
    earned, _ = exact(world, states, solution.policy)
    assert earned == pytest.approx(values, rel=1e-6, abs=1e-6)
    for state, value in zip(states, values, strict=True):
        for action in range(4 if abs(value) < INF else 0):
            loss = (value - float(q[state, action])) / (1 + abs(value))
            assert loss < 1e-6 if solution.actions[state] >> action & 1 else loss > 1e-13


@given(worlds(), st.integers(1, 12), st.sampled_from([None, -2.53]))
def test_the_optimal_score_is_the_mean_over_all_test_episodes(world, max_steps, floor):
    world = GridWorld(world.tiles, world.rules.changed(reward_floor=floor))
    policy = solve(world).policy
    under_way = {((0, *np.argwhere(world.tiles == 2)[0]), 0): Decimal(1)}
    total, negative_steps = 0, -max_steps
    for step in range(1, max_steps + 1):
        before, under_way = under_way, defaultdict(Decimal)
        for (state, so_far), mass in before.items():
            for chance, reward, after, at_goal in outcomes(world, state, policy[state]):
                total += mass * chance * reward
                negative_steps += mass * chance * at_goal * (max_steps - step)
                if after and (floor is None or so_far + reward >= floor):
                    under_way[after, so_far + reward] += mass * chance
    assert optimal_score(world, "return", max_steps) == pytest.approx(float(total), abs=1e-9)
    assert optimal_score(world, "negative_steps", max_steps) == pytest.approx(float(negative_steps))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("basic-world", [5.119707, 5.119707, 4.619825, 4.619825]),
        ("random-reward", [6.681080]),
        ("stochastic-tunnel", [1.438125]),
        ("two-tunnel", [7.607665, 7.607665]),
        ("russell-norvig", [0.705308]),
        ("frozen-lake-4x4", [0.542026]),
    ],
)
def test_reference_worlds(shared, name, values):
    world = load_map(shared / "reference" / "worlds" / f"{name}.toml")
    assert solve(world).values[0][world.tiles == 2] == pytest.approx(values, abs=1e-6)


@pytest.mark.parametrize(("name", "score"), [("stochastic-tunnel", 3.506), ("two-tunnel", 10.530)])
def test_reference_returns(shared, name, score):
    world = load_map(shared / "reference" / "worlds" / f"{name}.toml")
    assert optimal_score(world, "return", 2000) == pytest.approx(score, abs=1e-3)


def test_the_papers_maze_has_the_value_that_quantecon_gives():
    solution = solve(load_map("maze-50"))
    assert solution.start_value == pytest.approx(-106.9463, abs=1e-4)
    assert solution.actions[0, 0, 0] == 0b0110
    assert solution.remarks == []


@pytest.mark.parametrize(
    ("tiles", "rules", "values", "remark"),
    [
        ("SA#.", {}, [0, -INF], "In 1 state the episode can never end, so the value is −∞"),
        ("SA#.", {"gamma": 0.5}, [0, -2], "In 1 state the episode can never end"),
        ("SA#.", {"step_reward": 0, "goal_a_reward": -1}, [0, 0], "never end"),
        ("S.A", {"step_reward": 1e-6, "goal_a_reward": 1e12}, [INF, INF], "In 2 states the value is ∞"),
        ("S" + "." * 30 + "A", {"step_reward": 1, "slip_probability": 0.1}, [INF] * 31, "value is ∞"),
    ],
)
def test_endless_episodes(tiles, rules, values, remark):
    solution = solve(GridWorld.from_text(tiles, **{"slip_probability": 0} | rules))
    assert solution.values[~np.isnan(solution.values)].tolist() == pytest.approx(values, abs=1e-12)
    assert remark in " ".join(solution.remarks)


def test_a_random_walk_along_a_corridor_takes_the_textbook_time():
    solution = solve(GridWorld.from_text("S" + "." * 999 + "A", slip_probability=1, goal_a_reward=0))
    assert solution.start_value == pytest.approx(-2 * 1000 * 1001, rel=1e-8)


@pytest.mark.parametrize("rules", [{}, {"step_reward": 0}, {"active_goals": "random", "slip": "diagonal"}])
def test_a_field_of_punishments_agrees_with_plain_value_iteration(rules):
    tiles = np.random.default_rng(1).choice([0, 5], (40, 40), p=[0.94, 0.06])
    tiles[0, 0], tiles[-1, -1] = 3, 4
    solution = solve(GridWorld(tiles, Rules(gamma=0.99, **rules)))
    model = solution.by_state.model
    values = np.zeros(len(model.acts))
    for _ in range(2500):
        values = action_values(model, values).max(axis=1)
    assert solution.values.ravel()[model.acts] == pytest.approx(values[model.acts], abs=1e-7)


@pytest.mark.parametrize("gamma", [0.9, 1])
def test_maps_of_random_tiles_agree_with_high_precision_policy_iteration(gamma):
    def tidy(number):
        ratio = Fraction(number).limit_denominator(10**5)
        return Decimal(ratio.numerator) / ratio.denominator

    for seed in range(100):
        world = random_world(seed, gamma=gamma)
        if not 0 < len(table := Reference(world).transitions()) <= 40:
            continue

        def results(moment, action, table=table):
            return [(tidy(p), tidy(reward), after, won) for (after, reward, won), p in table[moment][action].items()]

        solution = world.solve()
        found = {moment_of(world, state): solution.values[state] for state in np.flatnonzero(solution.reachable)}
        expected = dict(zip(table, exact(world, list(table), results=results)[0], strict=True))
        assert found == pytest.approx(expected, rel=1e-6, abs=1e-6), seed


@pytest.mark.parametrize(
    "rules",
    [
        {},
        {"slip_probability": 0.9},
        {"slip_probability": 0.9, "slip": "sideways"},
        {"slip_probability": 0.9, "gamma": 0.9995},
        {"gamma": 0.99, "active_goals": "random", "slip": "diagonal"},
    ],
)
def test_the_ways_of_solving_large_maps_give_the_same_values(monkeypatch, rules):
    tiles = np.random.default_rng(1).choice([0, 5], (70, 70), p=[0.95, 0.05] if "active_goals" in rules else [1, 0])
    tiles[0, 0], tiles[-1, -1], tiles[0, -1] = 2, 3, 4
    world = GridWorld(tiles, Rules(**rules))
    usual = world.solve()
    monkeypatch.setattr(iteration, "_WINDOW", 16)
    monkeypatch.setattr(linear, "_BLOCK_SIZE", 500)
    assert world.solve().values == pytest.approx(usual.values, rel=1e-9, nan_ok=True)
    assert policy_values(usual.model, usual.best) == pytest.approx(usual.values, rel=1e-6, nan_ok=True)
    process = usual.model.following(usual.best)
    if world.discount < 1:
        assert linear.evaluate(process, world.discount, never)[process.acts] == pytest.approx(
            usual.values[process.acts]
        )


def test_undiscounted_tables_with_traps_and_loops_agree_with_high_precision_policy_iteration():
    for seed in range(300):
        random = np.random.default_rng(seed)
        moves, paid = random.integers(7, size=(7, 4, 2)), random.choice([-2, -1, -1, -1, 0, 0, 1], (7, 4))
        moves[seed % 3 :: 3] = np.minimum(moves[seed % 3 :: 3], np.arange(7)[seed % 3 :: 3, None, None])
        world = TableWorld(np.eye(7)[moves].mean(axis=2), paid, 5, [6], gamma=1)

        def results(state, action, moves=moves, paid=paid):
            after = [None if each == 6 else (each,) for each in moves[state][action].tolist()]
            return [(Decimal("0.5"), int(paid[state][action]), each, False) for each in after]

        states, solution = [(state,) for state in range(6)], world.solve()
        expected = exact(world, states, results=results)[0]
        assert solution.values[:6] == pytest.approx(expected, abs=1e-5), seed
        assert exact(world, states, solution.policy, results)[0] == pytest.approx(expected, abs=1e-5), seed


def test_a_map_with_nowhere_to_stand_has_no_values():
    for gamma in (1, 0.9):
        assert np.isnan(solve(GridWorld.from_text("#A", gamma=gamma)).values).all()


def test_random_goals_without_memory_are_refused():
    with pytest.raises(InputError, match="without memory"):
        solve(GridWorld.from_text("ASB", active_goals="random", memory=False))


def test_a_solve_can_be_cancelled_midway():
    asked = itertools.count()
    with pytest.raises(Cancelled):
        solve(GridWorld(generate("empty_room", 300, 300), Rules()), lambda: next(asked) == 2)
