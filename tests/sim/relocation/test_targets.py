import math

import numpy as np
import pytest
from scipy import stats

from reloclab import GridWorld, Method, QLearning, Run, Testing
from reloclab.domains.grid.generators import generate
from reloclab.domains.grid.tiles import Tile
from reloclab.engine import probes
from reloclab.engine.condition import Condition
from reloclab.learning.experience import new_model
from reloclab.learning.values import new_table
from reloclab.relocation.uncertainty import interval_width, t_quantile
from reloclab.relocation.where import TARGETS
from reloclab.relocation.where.planner import new_planner
from reloclab.relocation.where.target import GREEDY
from stepping import CORRIDOR, DOWN, LEFT, RIGHT, UP, Visitor, move

BEST, SECOND = [5.0, 7.0, 6.5], [1.0, 2.0, 4.0, 3.5]


def scipy_width(x, y):
    low, high = stats.ttest_ind(x, y).confidence_interval(0.95)
    return high - low


def visitor(kind, **settings):
    return Visitor(TARGETS[kind](), **settings)


def sample(agent, state, scale=1.0):
    for action, values in ((RIGHT, BEST), (UP, SECOND)):
        for value in values:
            agent.visit(state, action, scale * value, next_state=5, reward=1.0)


def test_t_quantiles_are_scipys():
    freedoms = [*range(1, 200), 10**4, 10**9]
    assert [t_quantile(freedom) for freedom in freedoms] == pytest.approx(stats.t.ppf(0.975, freedoms), abs=1e-6)


def test_the_interval_needs_two_samples_of_each():
    assert interval_width(1, 9, 4.0) == math.inf
    assert interval_width(2, 2, 2.0) == pytest.approx(2 * 4.302652730)


def test_the_most_uncertain_candidate_is_chosen_with_scipys_interval():
    agent = visitor("uncertain")
    sample(agent, 1, scale=3)
    sample(agent, 2)
    assert agent.choice() == (1, GREEDY, pytest.approx(3 * scipy_width(BEST, SECOND)))


def test_among_equals_the_latest_is_chosen_and_a_best_action_ends_candidacy():
    agent = visitor("uncertain")
    for state in (3, 1, 2):
        agent.visit(state, UP, -1.0)
    assert agent.choice() == (2, GREEDY, math.inf)
    agent.visit(2, RIGHT, 0.0)
    assert agent.choice()[0] == 1


@pytest.mark.parametrize(("reading", "left"), [("literal", 2), ("fitted", 0)])
def test_when_candidates_are_cleared(reading, left):
    agent = visitor("latest", reading=reading)
    sample(agent, 1, scale=3)
    sample(agent, 2)
    assert agent.choice()[0] == 2
    assert agent.target.on_offer() == left
    agent.target.end_episode()
    assert agent.target.on_offer() == 0


def test_uncertainty_times_the_expected_update():
    agent = visitor("uncertain_update")
    sample(agent, 1)
    # The greedy action is worth 6.5, and last paid 1 on the way to a state worth 0.
    assert agent.choice() == (1, GREEDY, pytest.approx(5.5 * scipy_width(BEST, SECOND)))


def test_random_candidates_are_equally_likely():
    agent = visitor("random")
    for state in range(4):
        agent.visit(state, UP, -1.0)
    assert sorted(agent.choice(bits << 30)[0] for bits in range(4)) == [0, 1, 2, 3]


def test_the_start_is_that_of_this_episode():
    agent = visitor("start")
    agent.visit(4, UP, 0.0)
    agent.target.end_episode()
    agent.visit(2, UP, 0.0)
    agent.visit(3, UP, 0.0)
    assert agent.choice()[0] == 2


def test_the_least_visited_state_may_be_from_an_earlier_episode():
    agent = visitor("least_visited")
    agent.visit(4, UP, 0.0)
    agent.target.end_episode()
    agent.visit(1, UP, 0.0)
    agent.visit(1, UP, 0.0)
    assert agent.choice() == (4, GREEDY, 1)


@pytest.mark.parametrize(("cost", "offered"), [(0, True), (1.9, True), (2, False)])
def test_the_largest_update_must_be_worth_its_cost(cost, offered):
    agent = visitor("largest_update", cost=cost)
    for state, reward in ((1, -3.0), (0, -1.0)):
        for action in range(4):
            agent.visit(state, action, 0.0, reward=reward if action == DOWN else -1.0)
    assert bool(agent.target.on_offer()) == offered
    assert not offered or agent.choice() == (1, DOWN, 3)


@pytest.mark.parametrize("kind", ["largest_update", "largest_gain", "misranked"])
def test_untried_actions_come_first_but_only_in_visited_states(kind):
    agent = visitor(kind)
    agent.visit(1, UP, -1.0, next_state=2)
    assert agent.target.on_offer() == 0
    for action in range(4):
        agent.visit(2, action, -1.0, next_state=2)
        agent.visit(2, action, -1.0, next_state=2)
    for action in range(3):
        agent.visit(1, action, -1.0, next_state=2)
    assert agent.choice() == (1, LEFT, math.inf)


def test_a_misranked_action_is_practised_until_it_drops():
    agent = Visitor(TARGETS["misranked"](tries=1))
    for action, value, reward in ((UP, -1.0, -9.0), (RIGHT, -2.0, -2.0), (DOWN, -5.0, -5.0), (LEFT, -5.0, -5.0)):
        agent.visit(0, action, value, reward=reward, terminal=True)
    assert agent.choice() == (0, UP, 7)
    agent.visit(0, UP, -6.0, reward=-9.0, terminal=True)
    assert agent.target.on_offer() == 0


def test_the_best_relocation_is_far_sooner_than_the_papers_in_rooms_with_an_inner_goal():
    tiles = generate("four_rooms", 31, 31, seed=7)
    tiles[tiles == Tile.GOAL_A] = Tile.FLOOR
    tiles[20, 21] = Tile.GOAL_A

    def arrival(**settings):
        test = Testing(every=2000, episodes=10, measure="negative_steps")
        condition = Condition(GridWorld(tiles), Method.parse({"name": "method"} | settings), 200_000, test=test)
        runs = [Run(condition, number) for number in range(4)]
        for run in runs:
            run.advance()
        return condition.checkpoints[np.mean([run.curve["performance"] for run in runs], axis=0) >= -200][0]

    assert 4 * arrival(when="always", where="misranked") < arrival(when="bored", reading="fitted")


def test_uncertainty_reads_only_real_actions_when_values_have_diverged():
    run = Run(Condition(GridWorld.from_text("S.A"), Method.parse({"name": "Bored", "when": "bored"}), 100))
    run.advance()
    run.parts.values.q[:] = np.nan
    samples = run.parts.target.ranking.samples
    samples["count"], samples["squares"] = 5, 0
    assert list(probes.uncertainties(run)[:2]) == [0, 0]


def test_misranked_masters_a_large_room_with_a_few_updates_for_each_step():
    room = GridWorld.from_text("\n".join(["S".ljust(120, "."), *["." * 120] * 118, "A".rjust(120, ".")]))
    method, steps = Method.parse({"when": "always", "where": "misranked"}), 300_000
    test = Testing(every=steps, episodes=5, measure="negative_steps")
    run = Run(Condition(room, method, steps, QLearning(alpha=0.7, epsilon=0.1), test=test))
    run.advance()
    assert run.curve["performance"][-1] > -2 * 238
    assert run.curve["planning_updates"][-1] < 6 * steps


def test_a_plan_that_is_spread_over_steps_comes_to_the_same_values(monkeypatch):
    def planned():
        model, plan, planner = new_model(CORRIDOR), new_table(CORRIDOR), new_planner(CORRIDOR.state_count)
        for state in range(5):
            model.note(move(state, RIGHT, -1.0, state + 1, state == 4))
            for action in (UP, DOWN, LEFT):
                model.note(move(state, action, -1.0, state))
        planner.begin(model, plan, 20)
        spells = []
        while planner.is_busy():
            spells.append(planner.carry_on(model, plan))
        return plan.q.tolist(), spells

    at_once, spells = planned()
    assert len(spells) == 1
    assert at_once[0][RIGHT] == pytest.approx(-(1 - 0.5**5) / 0.5, abs=1e-3)
    monkeypatch.setattr("reloclab.relocation.where.planner.AT_A_TIME", 7)
    spread, spells = planned()
    assert spread == at_once
    assert max(spells) < 2 * 7


def test_a_changed_value_ranks_again_the_pairs_that_lead_to_it():
    agent = visitor("largest_update")
    for action in range(4):
        agent.visit(1, action, 0.0, next_state=2 if action == RIGHT else 1)
    for action in range(4):
        agent.visit(2, action, 4.0, next_state=2, reward=4.0, terminal=True)
    assert agent.choice() == (1, RIGHT, 0.5 * 4)


@pytest.mark.parametrize(("cost", "offered"), [(0, True), (1, False)])
def test_misranked_pays_for_no_jump_from_a_state_that_is_as_wrong(cost, offered):
    agent = Visitor(TARGETS["misranked"](tries=1), cost=cost)
    for action, value, reward in ((UP, -1.0, -9.0), (RIGHT, -2.0, -2.0), (DOWN, -5.0, -5.0), (LEFT, -5.0, -5.0)):
        agent.visit(0, action, value, reward=reward, terminal=True)
    assert bool(agent.target.on_offer()) == offered
