import pickle
from collections import defaultdict

import numpy as np
import pytest

from grid_reference import Reference, moment_of, random_world
from reloclab import GridWorld, InputError
from reloclab.domains.grid import numbering
from reloclab.domains.grid.outcomes import ENDING_MASK, SUCCESSES
from reloclab.domains.grid.ready_made import ready_made
from reloclab.engine.episode import Episode
from reloclab.errors import Cancelled, never

EVERY_KIND = tuple(kind for kinds in ready_made().values() for kind in kinds)
UP, RIGHT, DOWN, LEFT = range(4)


def drawn(text, **settings):
    return GridWorld.from_text(text.replace(" ", "\n"), kinds=EVERY_KIND, **{"slip_probability": 0} | settings)


def tabled(world, state, action):
    """What the outcome table says, in the reference's terms."""
    outcomes, found = world.outcomes, defaultdict(float)
    goals = {"none": range(1 + outcomes.hidden_bits), "a": [1], "b": [0]}[moment_of(world, state).memory]
    rows = [state << outcomes.hidden_bits | goal for goal in goals]
    chances = outcomes.chances[0 if outcomes.profiles is None else outcomes.profiles[state], :, action]
    for row in rows:
        for column in np.flatnonzero(chances):
            entry = int(outcomes.table[row, column])
            ending, successors = entry & ENDING_MASK, outcomes.next_states(entry)
            reward = outcomes.rewards[entry & (1 << outcomes.shift) - 1] + outcomes.ending_rewards[ending]
            for successor in successors:
                result = None if ending else moment_of(world, successor), reward, ending in SUCCESSES
                found[result] += chances[column] / len(rows) / len(successors)
    return found


def assert_follows_the_reference(world):
    reference = Reference(world)
    expected = reference.transitions()
    states = {moment_of(world, state): state for state in np.flatnonzero(world.can_act)}
    assert set(expected) <= set(states)
    assert {moment_of(world, row >> world.states.hidden_bits) for row in world.outcomes.starts} == set(
        reference.starts()
    )
    for moment, state in states.items():
        for action in range(4):
            assert tabled(world, state, action) == pytest.approx(reference.outcomes(moment, action))
    return set(expected), set(states)


@pytest.mark.parametrize("seeds", [range(start, start + 40) for start in range(0, 160, 40)])
def test_the_table_follows_the_manual_on_random_maps_of_random_tiles(seeds):
    for world in map(random_world, seeds):
        if len(world.start_cells) and world.can_act.sum() < 150:
            reachable, counted = assert_follows_the_reference(world)
            assert reachable == counted or not world.has_situations


def icy_world(kinds, size):
    """Each kind slips and pays in its own way, and two of them send the agent to one of several tiles."""
    tile = {chr(0x4E00 + n): {"slip_probability": n / kinds, "reward": -n} for n in range(kinds)}
    for sender, receiver in zip(list(tile)[:2], list(tile)[2:4], strict=True):
        tile[sender]["sends_to"] = receiver
    cells = np.random.default_rng(kinds).choice([*tile, "."], (size, size))
    cells[0, :3] = list("SAB")
    return GridWorld.from_text("\n".join(map("".join, cells)), tile=tile, active_goals="random")


@pytest.mark.parametrize(("kinds", "size"), [(4, 6), (12, 9), (200, 40)], ids=["few", "many", "past 32 bits"])
def test_a_step_on_ice_lands_where_the_table_says_and_knows_how_it_slips_there(kinds, size):
    world, random = icy_world(kinds, size), np.random.default_rng(0)
    outcomes, dynamics = world.outcomes, world.dynamics()
    assert (dynamics.table.dtype == np.uint64) == (kinds == 200)
    for row in random.choice(np.flatnonzero(outcomes.playable), 300):
        landed, _, ending = dynamics.step(dynamics.restore([int(row)]), random.integers(4), int(random.integers(2**32)))
        state = landed.row >> 1
        assert state in np.concatenate([outcomes.next_states(entry) for entry in outcomes.table[row]])
        assert landed.row & 1 == row & 1
        assert ending or landed.slip_below[0] == round(outcomes.slip_probabilities[outcomes.profiles[state]] * 2**31)


@pytest.mark.parametrize("slip", ["random", "sideways", "diagonal", "stay", "others"])
@pytest.mark.parametrize("active_goals", ["a", "both", "random"])
def test_the_short_cut_for_built_in_tiles_gives_what_the_search_does(slip, active_goals):
    world = GridWorld.from_text("S.#A\n.XB.\n...S", slip=slip, active_goals=active_goals)
    quick, searched = world.outcomes, numbering.search_versions((world,), never).outcomes[0]
    assert np.array_equal(quick.table[searched.playable], searched.table[searched.playable])
    assert np.array_equal(quick.starts, searched.starts)
    assert np.array_equal(quick.can_act[:12], searched.can_act[:12])


def test_only_situations_that_can_be_reached_are_counted():
    corridor = drawn("S" + "c" * 60 + "A")
    assert corridor.situation_count == 61
    assert drawn("Sd.k").situation_count == 1
    assert drawn("S$.o").state_count == 4


@pytest.mark.parametrize(
    ("row", "cause"), [("c.c.c.c.c.", "45 tiles that pay once"), (".$...$..$.", "27 boxes")], ids=["coins", "boxes"]
)
def test_too_many_states_are_refused_with_the_cause(row, cause, monkeypatch):
    monkeypatch.setattr(numbering, "MAX_STATES", 50_000)
    with pytest.raises(InputError, match=f"limit of 50,000.*{cause}"):
        drawn(" ".join(["S........."] + [row] * 9)).number_states()


def test_the_search_can_be_cancelled():
    asked = iter(range(9))
    with pytest.raises(Cancelled):
        drawn(" ".join(["S........."] + [".c.c.c.c.c"] * 9)).number_states(lambda: next(asked) == 2)


def test_situations_have_names():
    world = drawn("Skc$.o")
    names = [world.situation(number).name for number in range(world.situation_count)]
    assert names[:3] == ["none", "has gold key", "has gold key + spent 2:0"]
    assert "has gold key + spent 2:0 + boxes 5:0" in names
    assert world.situation(2).phrase == "holding gold key, tile at (2, 0) spent"


def test_timed_versions_share_one_numbering_and_an_episode_carries_on():
    worlds = drawn("Sk#.. ..#.A"), drawn("S.d.. .cd.A", active_goals="random"), drawn("S.$.o ....A")
    versions = pickle.loads(pickle.dumps(worlds[0].numbered_with(worlds[1:])))
    assert all(version.shares_states_with(versions[0]) for version in versions)
    for version in versions:
        assert version.situation(version.start_situation).name == "none"
    # The key of the first version opens the door of the second, which has no key of its own.
    episode = Episode(versions[0])
    episode.step(RIGHT)
    state = episode.observation
    assert versions[1].playable(episode.snapshot[None])
    assert moment_of(versions[1], versions[1].intended_successors(np.array([state]))[0][0, RIGHT]).at == (2, 0)
    with pytest.raises(InputError, match="keep the map's size"):
        worlds[0].numbered_with([drawn("S.A")])


def test_a_wall_painted_while_learning_keeps_the_numbering():
    assert drawn("Sk.c.d .....A").shares_states_with(drawn("Sk.c.d ...#.A"))
    assert not drawn("Sk.dA").shares_states_with(drawn("SkcdA"))


@pytest.mark.parametrize(
    ("text", "actions", "settings", "words"),
    [
        ("S.A", [RIGHT], {}, ""),
        ("S.A", [UP], {}, "Its way was blocked."),
        ("S.A", [RIGHT], {"slip": "stay", "slip_probability": 1}, "It slipped, and did not move."),
        ("..A S^.", [RIGHT, RIGHT], {}, "It was blown from (2, 1) to (2, 0)."),
        ("St#u", [RIGHT], {}, "Teleport at (1, 0) sent it to (3, 0)."),
        ("Sk", [RIGHT], {}, "It picked up “gold key”."),
        ("Sc", [RIGHT], {}, "Coin paid 10, and is now spent."),
        ("S$.o", [RIGHT], {}, "It pushed a box to (2, 0)."),
        ("Sm", [RIGHT, UP], {"tile": {"m": {"on_exit": True}}}, "The action makes no difference on Mud. Mud paid −5."),
    ],
)
def test_a_step_is_told_in_words(text, actions, settings, words):
    world = drawn(text, **settings)
    episode = Episode(world)
    for action in actions:
        before = episode.snapshot.copy()
        episode.step(action)
    assert world.describe_step(before, actions[-1], episode.snapshot) == words


def test_a_noisy_tile_pays_a_normal_reward_and_a_teleport_chooses_evenly():
    world = drawn("St#u#u#u", tile={"t": {"reward": 3, "sd": 2}, "u": {"sends_to": "S", "on_exit": True}})
    episode, rewards, places = Episode(world), [], []
    for _ in range(6000):
        rewards.append(episode.step(RIGHT))
        places.append(episode.observation)
        assert episode.step(UP) == 0
    assert (np.mean(rewards), np.std(rewards)) == pytest.approx((2, 2), abs=0.1)
    assert np.mean(np.abs(np.array(rewards) - 2) < 2) == pytest.approx(0.683, abs=0.02)
    assert np.bincount(places)[[3, 5, 7]] == pytest.approx(2000, abs=130)


def test_many_different_rewards_and_teleports_of_different_sizes():
    tile = {str(digit): {"reward": digit, "sd": 1e-9 * digit} for digit in range(10)}
    tile |= {"t": {"sends_to": "u"}, "u": {"sends_to": "w", "on_exit": True}, "w": {"ends": "goal", "on_exit": True}}
    world, places = drawn("S0123456789t#uu#www", tile=tile), set()
    for seed in range(40):
        episode = Episode(world, seed)
        assert [episode.step(RIGHT) for _ in range(11)] == pytest.approx([*range(-1, 9), -1], abs=1e-6)
        first = episode.observation
        assert episode.step(UP) == 0
        places.add((first, episode.observation))
    assert places == {(first, second) for first in (13, 14) for second in (16, 17, 18)}


def test_the_noise_of_a_tile_is_nearly_normal():
    from scipy.stats import kstest

    from reloclab.domains.grid.dynamics import nearly_normal

    sample = np.array([nearly_normal(bits) for bits in np.random.default_rng(0).integers(2**32, size=20_000).tolist()])
    assert kstest(sample, "norm").statistic < 0.012
