import pytest

from reloclab.domains.grid.checks import check_map
from reloclab.domains.grid.solver import solve
from reloclab.domains.grid.world import GridWorld


@pytest.mark.parametrize(
    ("tiles", "rules", "message", "first_tile"),
    [
        ("..A", {}, "no start", None),
        ("S..", {}, "no goal tile", None),
        ("S.B", {"active_goals": "a"}, "no goal A tile", (2, 0)),
        ("SA#S", {}, "No goal can be reached from the start at (3, 0)", (3, 0)),
        ("SXA", {}, "No goal can be reached", (0, 0)),
        ("AS#B", {"active_goals": "random"}, "No goal B can be reached", (1, 0)),
        ("X.S......A", {"punishment_reward": -1}, "ends in the punishment at (0, 0)", (0, 0)),
        ("..S.A", {"gamma": 0.9, "step_reward": 0, "goal_a_reward": -1}, "never ends", (0, 0)),
        ("SA", {"step_reward": 1, "slip_probability": 0}, "never ends", (0, 0)),
    ],
)
def test_each_problem_points_at_its_tile(tiles, rules, message, first_tile):
    world = GridWorld.from_text(tiles, **rules)
    (problem,) = check_map(world, solve(world))
    assert message in problem.message
    assert next(iter(problem.tiles), None) == first_tile
    assert problem.blocks_running == (message == "no start")


@pytest.mark.parametrize(
    ("tiles", "rules"),
    [
        ("S..\n.X.\n..A", {}),
        ("S..A", {"step_reward": 0}),
        ("S..A", {"step_reward": 0, "slip_probability": 0}),
        ("SAB", {"active_goals": "random"}),
        ("SX\n#A", {"slip": "diagonal", "slip_probability": 1}),
    ],
)
def test_sound_maps_pass(tiles, rules):
    world = GridWorld.from_text(tiles, **rules)
    assert check_map(world, solve(world)) == []
