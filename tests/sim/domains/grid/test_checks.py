import pytest

from reloclab.domains.grid.checks import check_map
from reloclab.domains.grid.solver import solve
from reloclab.domains.grid.world import GridWorld

BOXES = {"$": {"box": True}, "o": {"box_target": True}}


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
        ("SA", {"step_reward": 1, "slip_probability": 0}, "a loop around (0, 0) pays for ever", (0, 0)),
        ("S.A\n.d.", {"tile": {"d": {"needs": "key"}}}, "Tile d needs “key”, which no tile gives", (1, 1)),
        ("ASdk", {"tile": {"d": {"needs": "key"}, "k": {"gives": "key"}}}, "“key” cannot be picked up", (3, 0)),
        ("StA", {"tile": {"t": {"name": "Lift", "sends_to": "u"}}}, "Lift sends to “u”, and the map has no", (1, 0)),
        ("AS$o\n..$.", {"tile": BOXES}, "more boxes (2) than targets (1)", (2, 0)),
        ("S...\n.$o.\n....", {"tile": BOXES}, "A slip can get a box stuck", (1, 1)),
        ("oS$", {"tile": BOXES}, "boxes cannot all be pushed", (1, 0)),
        ("ASe", {"tile": {"e": {"on_exit": True}}, "slip_probability": 0}, "holds the agent for ever", (2, 0)),
        ("AS.+", {"tile": {"+": {"reward": 2}}, "slip_probability": 0}, "a loop around (3, 0) pays for ever", (3, 0)),
        ("S>A", {"tile": {">": {"push": [-2, 0]}}}, "No goal can be reached", (0, 0)),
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
        ("S$.o", {"tile": BOXES}),
        ("S.+", {"tile": {"+": {"reward": 2}}, "gamma": 0.9}),
        ("S.A", {"tile": {"t": {"sends_to": "u", "needs": "key", "box": True}}}),
    ],
)
def test_sound_maps_pass(tiles, rules):
    world = GridWorld.from_text(tiles, **rules)
    assert check_map(world, solve(world)) == []


def test_too_many_states_block_running(monkeypatch):
    monkeypatch.setattr("reloclab.domains.grid.numbering.MAX_STATES", 40_000)
    (problem,) = GridWorld.from_text("SA....\n" + "cccccc\n" * 5, tile={"c": {"reward": 1, "once": True}}).problems()
    assert problem.message.startswith("The map has too many states")
    assert problem.blocks_running


@pytest.mark.parametrize(
    ("tiles", "rules", "ends"),
    [
        ("S.X", {}, True),
        ("S#A", {}, False),
        ("St#uA", {"tile": {"t": {"sends_to": "u"}, "u": {}}}, True),
        ("SdA", {"tile": {"d": {"needs": "key"}}}, False),
        ("S$o", {"tile": BOXES}, True),
        ("S#A", {"reward_floor": -9}, True),
        ("AS", {"active_goals": "random"}, False),
    ],
)
def test_whether_an_episode_can_end(tiles, rules, ends):
    assert GridWorld.from_text(tiles, **rules).can_end == ends
