from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reloclab import Bicycle, GridWorld, InputError, Method, Run, Testing
from reloclab.engine.condition import Condition
from reloclab.learning import LEARNERS
from reloclab.learning.experience import new_model
from reloclab.learning.heap import new_heap
from reloclab.learning.values import new_table, pick_tied, tie_lists
from stepping import CORRIDOR, DOWN, KEY, LEFT, RIGHT, UP, move

pytestmark = pytest.mark.filterwarnings("ignore:overflow encountered")


def learn(kind, moves, alpha=0.5, **settings):
    """None among the moves is a relocation."""
    values, rule = new_table(CORRIDOR), LEARNERS[kind].parse(settings).build_rule(CORRIDOR)
    updates = [rule.interrupt() if each is None else rule.learn(values, each, alpha, 0.0, KEY) for each in moves]
    return values, rule, updates


TO_THE_GOAL = [move(2, RIGHT, 0.0, 3), move(3, RIGHT, 0.0, 4), move(4, RIGHT, 16.0, 5, terminal=True)]


def test_sarsa_shares_an_update_along_its_trace():
    values, _, updates = learn("sarsa_lambda", TO_THE_GOAL, trace_decay=0.5)
    assert values.q[2:5, RIGHT].tolist() == [8 / 16, 8 / 4, 8]
    assert updates == [0, 1, 2]


def test_a_trace_never_crosses_a_relocation():
    values, _, _ = learn("sarsa_lambda", [TO_THE_GOAL[0], None, *TO_THE_GOAL[1:]], trace_decay=0.5)
    assert values.q[2:5, RIGHT].tolist() == [0, 2, 8]


def test_a_revisit_replaces_its_trace():
    values, _, _ = learn("sarsa_lambda", [move(4, UP, 0.0, 4), move(4, UP, 0.0, 4), TO_THE_GOAL[2]], trace_decay=1)
    assert values.q[4, UP] == 4


def test_sarsa_learns_from_the_action_that_it_then_takes():
    values, rule, _ = learn("sarsa_lambda", [], trace_decay=0)
    for action in range(4):
        values.add(1, action, 8.0 * action)
    taken = set()
    for key in range(20):
        rule.learn(values, move(0, RIGHT, 0.0, 1), 1.0, 1.0, np.uint64(key * 0x9E3779B9))
        taken.add(action := rule.act(values, 1, 1.0, 0))
        assert values.q[0, RIGHT] == 4 * action
    assert len(taken) == 4


def test_dyna_replays_its_memory():
    values, _, updates = learn("dyna_q", TO_THE_GOAL, alpha=1.0, planning=60)
    assert values.q[2:5, RIGHT].tolist() == [4, 8, 16]
    assert updates == [60, 60, 60]


@pytest.mark.parametrize(("planning", "expected"), [(0, [0, 0, 16]), (1, [0, 8, 16]), (9, [4, 8, 16])])
def test_prioritized_sweeping_spreads_a_change_backwards_within_its_budget(planning, expected):
    values, _, updates = learn("prioritized_sweeping", TO_THE_GOAL, alpha=1.0, planning=planning)
    assert values.q[2:5, RIGHT].tolist() == expected
    assert updates == [0, 0, min(planning, 2)]


def test_prioritized_sweeping_spreads_the_largest_change_first_and_none_below_the_threshold():
    ways_in = [move(0, RIGHT, 0.0, 1), move(2, RIGHT, 0.0, 3), move(4, LEFT, 0.0, 3, terminal=True)]
    prizes = [move(1, UP, 4.0, 5, terminal=True), move(3, UP, 16.0, 5, terminal=True)]
    values, rule, _ = learn("prioritized_sweeping", ways_in + prizes, alpha=1.0, planning=0, threshold=3)
    assert rule._replace(planning=1).learn(values, ways_in[2], 1.0, 0.0, KEY) == 1
    assert values.q[[0, 2], RIGHT].tolist() == [0, 8]
    rule._replace(planning=9).learn(values, ways_in[2], 1.0, 0.0, KEY)
    # State 3 has been spread at 16, and 18 is within the threshold of that.
    assert rule._replace(planning=9).learn(values, move(3, DOWN, 18.0, 5, terminal=True), 1.0, 0.0, KEY) == 0
    assert values.q[[0, 2], RIGHT].tolist() == [2, 8]


def test_prioritized_sweeping_measures_a_change_from_the_initial_value():
    learner = LEARNERS["prioritized_sweeping"](initial_value=-16)
    values, rule = learner.build_values(CORRIDOR), learner.build_rule(CORRIDOR)
    moves = [move(2, RIGHT, -8.0, 3), move(3, RIGHT, -8.0, 4), move(4, RIGHT, 0.0, 5, terminal=True)]
    assert [rule.learn(values, each, 1.0, 0.0, KEY) for each in moves] == [0, 0, 2]
    assert values.q[2:5, RIGHT].tolist() == [-12, -8, 0]


def test_a_faint_trace_is_dropped():
    values, _, updates = learn("sarsa_lambda", TO_THE_GOAL, trace_decay=0.1)
    assert (values.q[2:5, RIGHT].tolist(), updates) == ([0, pytest.approx(0.4), 8], [0, 1, 1])


def test_a_model_and_a_heap_notice_impossible_saved_arrays():
    values, rule, _ = learn("prioritized_sweeping", [*TO_THE_GOAL, move(0, UP, 3.0, 0)], planning=0)
    assert rule.model.is_sound(values) and rule.queue.is_sound(values)
    rule.model.edges[2]["sibling"] = 2
    rule.queue.places[[0, 4]] = rule.queue.places[[4, 0]]
    assert not rule.model.is_sound(values) and not rule.queue.is_sound(values)


@pytest.mark.parametrize(("bonus", "goes_right"), [(1.9, True), (2.1, False)])
def test_the_bonus_draws_the_agent_to_untried_actions(bonus, goes_right):
    # Worth 1 + β/√4 after three tries, against β.
    values, rule, _ = learn("count_based", [move(4, RIGHT, 1.0, 5, terminal=True)] * 3, alpha=1.0, bonus=bonus)
    assert (rule.act(values, 4, 0.0, np.uint32(12345)) == RIGHT) == goes_right
    assert values.q[4, RIGHT] == 1


def test_the_model_averages_what_it_has_seen():
    values, model = new_table(CORRIDOR), new_model(CORRIDOR)
    values.add(2, LEFT, 8.0)
    for each in [move(1, RIGHT, -1.0, 2)] * 3 + [move(1, RIGHT, -5.0, 2, terminal=True)]:
        pair = model.note(each)
    assert model.expected_target(values, pair) == (3 * (-1 + 4) - 5) / 4
    assert model.likeliest_successor(pair) == 2
    assert Counter(model.imagine(0, bits << 30).reward for bits in range(4)) == {-1: 3, -5: 1}


def test_tile_coding_generalises_to_near_states_only():
    bicycle = Bicycle()
    values, start = LEARNERS["tile_coding"]().build_values(bicycle), bicycle.dynamics().start(0)

    def value(x):
        return values.value(values.perceive(bicycle.dynamics(), start._replace(x_front=x)), 3)

    values.add(values.perceive(bicycle.dynamics(), start), 3, 8.0)
    # A tile is 1 m wide, and each eighth of that leaves one more of the eight.
    assert [value(x) for x in (0, 0.125, 0.5, 1, -1)] == [8, 7, 4, 0, 0]


def test_tile_coding_starts_where_asked_and_takes_all_beyond_a_range_for_its_end():
    dynamics, values = Bicycle().dynamics(), LEARNERS["tile_coding"](initial_value=3).build_values(Bicycle())
    edge, beyond = (values.perceive(dynamics, dynamics.start(0)._replace(x_front=x)) for x in (2.0, 900.0))
    assert (edge, values.best(edge)) == (beyond, 3)


def test_tile_coding_refuses_what_it_cannot_do():
    tiles = {"name": "Tiles", "learner": {"kind": "tile_coding"}}
    with pytest.raises(InputError, match="continuous variables"):
        Condition(CORRIDOR, Method.parse(tiles), 10)
    with pytest.raises(InputError, match="needs a learner with a table"):
        Condition(Bicycle(), Method.parse(tiles | {"when": "always", "where": "misranked"}), 10)


@pytest.mark.parametrize("kind", ["sarsa_lambda", "dyna_q", "prioritized_sweeping", "count_based"])
def test_each_learner_finds_the_shortest_path(kind):
    world = GridWorld.from_text("S..#.\n.#...\n...#A", slip_probability=0)
    method = Method(name=kind, learner={"kind": kind, "alpha": 0.2})
    run = Run(Condition(world, method, 20_000, test=Testing(measure="negative_steps")))
    run.advance()
    assert run.curve["performance"][-1] == -6


def test_tile_coding_learns_to_balance_with_relocation():
    method = Method.parse({"name": "Tiles", "when": "in_trouble", "learner": {"kind": "tile_coding"}})
    run = Run(Condition(Bicycle(), method, 300_000, test=Testing(every=10_000)))
    untrained = np.mean([len(run.play(episode).actions) for episode in range(30)])
    run.advance()
    assert run.curve["performance"][-10:].mean() > 1.8 * untrained
    assert run.relocations > 1000


@pytest.mark.parametrize(
    ("actions", "tied"), [(4, [2]), (4, [0, 1, 3]), (4, [0, 1, 2, 3]), (9, [1, 4, 8]), (9, range(9))]
)
def test_tied_actions_are_equally_likely(actions, tied):
    word = tie_lists(actions)[sum(1 << action for action in tied)]
    picks = Counter(pick_tied(word, actions, int((index + 0.5) * 2**32 / 36)) for index in range(36))
    assert picks == dict.fromkeys(tied, 36 // len(tied))


@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from([-1.0, 0.0, 1.0]))))
def test_the_table_keeps_its_best_actions_up_to_date(changes):
    values = new_table(CORRIDOR)
    for action, change in changes:
        values.add(1, action, change)
        assert values.best(1) == values.q[1].max()
        assert {values.greedy(1, bits << 28) for bits in range(16)} == set(
            np.flatnonzero(values.q[1] == values.best(1))
        )


@given(st.lists(st.tuples(st.integers(0, 15), st.none() | st.integers(0, 4)), min_size=30))
def test_the_heap_keeps_the_best_and_latest_on_top(operations):
    heap, expected = new_heap(16), {}
    for order, (item, priority) in enumerate(operations):
        if priority is None:
            heap.remove(item)
            expected.pop(item, None)
        else:
            heap.put(item, priority, order)
            expected[item] = (priority, order)
        assert heap.size() == len(expected)
        assert not expected or heap.item(0) == max(expected, key=expected.get)


def test_a_models_counts_stop_before_they_wrap_round():
    model, step = new_model(CORRIDOR), move(2, RIGHT, -1.0, 3)
    pair = model.note(step)
    model.pairs[pair]["tries"] = model.edges[1]["count"] = 2**32 - 1
    model.edges[1]["rewards"] = -(2.0**32 - 1)
    model.note(step)
    model.note(step)
    assert model.counts[0]["tried"] == 1
    assert model.expected_target(new_table(CORRIDOR), pair) == -1
