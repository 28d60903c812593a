"""A watched run's last step, written out with its numbers. A kind with no formula here gets only what was recorded."""

from typing import Any, NamedTuple

import numpy as np

from reloclab.compiling import Array
from reloclab.domains.domain import CONTINUES, CUT, Domain
from reloclab.engine.run import Run
from reloclab.experiments.watching.race import Race
from reloclab.learning.learner import TABLE
from reloclab.learning.working import Update, counted, term
from reloclab.numbers import format_number as number
from reloclab.relocation.when.bored import Bored, BoredRho
from reloclab.relocation.when.fixed_rate import FixedRho
from reloclab.relocation.when.in_trouble import InTrouble
from reloclab.relocation.when.trigger import RHO_LIMIT
from reloclab.relocation.where.uncertain import Uncertain


class Line(NamedTuple):
    heading: str
    text: str


def narrate(race: Race) -> tuple[Line, ...]:
    """Nothing before the first step."""
    run = race.watched
    slot = run.actions % len(run.recorder.steps)
    step, states, domain = run.recorder.steps[slot], run.recorder.states[slot], run.domain
    if not run.actions or step["number"] != run.actions:
        return ()
    # The formulas read the present settings, which the step may not have had.
    current = race.changed_after != run.actions
    lines = [
        Line("Action", _action(domain, step, states)),
        Line(run.condition.effective_learner.update_title, _learning(run, step, current)),
    ]
    if not current:
        return (*lines, Line("Relocation", "The settings have changed since this step."))
    if not run.condition.method.relocates:
        return tuple(lines)
    lines.append(Line("Relocation", _relocation(run, step, states)))
    return tuple(lines) if isinstance(run.parts.trigger, FixedRho) else (*lines, Line("ρ update", _rho(run, step)))


def jump_caption(steps_back: int) -> str:
    return f"back {counted(steps_back, 'step')}"


def _action(domain: Domain, step: np.void, states: Array) -> str:
    action, reward = int(step["action"]), number(step["reward"])
    start, end = domain.describe_state(states[0]), domain.describe_state(states[1])
    sentences = [
        f"“{domain.action_names[action]}” from {start} to {end}, for a reward of {reward}.",
        domain.describe_step(states[0], action, states[1]),
        f"The agent {domain.ending_name(step['ending'])}." if step["ending"] else "",
    ]
    return " ".join(filter(None, sentences))


def _learning(run: Run, step: np.void, current: bool) -> str:
    before, after, reward, alpha = (float(step[name]) for name in ("before", "after", "reward", "alpha"))
    rule: Any = run.parts.rule
    learner, domain = run.condition.effective_learner, run.domain
    has_working = not hasattr(rule, "working") or rule.working[0]["known"]
    if not (current and has_working and hasattr(rule, "explain")):
        return f"Q(s,a) went from {number(before)} to {number(after)}" + (f", by {learner.title}." if current else ".")
    best = float(step["next_best"])
    if learner.values_layout == TABLE and step["observed"] == step["next_observed"]:
        # The recorded maximum was read after the update, which changed this very state.
        best = max(before, np.delete(run.q[step["observed"]], step["action"]).max(initial=-np.inf))
    ended, terminal = step["ending"] != CONTINUES, step["ending"] not in (CONTINUES, CUT)
    update = Update(reward, terminal, ended, alpha, domain.discount, before, after, best, domain.action_names)
    return str(rule.explain(update))


def _relocation(run: Run, step: np.void, states: Array) -> str:
    if step["ending"]:
        return "None: a new episode starts."
    if not step["on_offer"]:
        return "None: there is no candidate to go back to."
    cost, where, offered = run.condition.effective_cost, run.condition.method.where, int(step["on_offer"])
    chance = min(max(step["rho"] / (1 + cost), 0), 1)
    worked = f"{number(step['rho'])}/{number(1 + cost)}"
    odds = f" (chance {number(100 * chance, 3)}%, from ρ/(1 + c) = {worked})" if chance < 1 else ""
    if not step["steps_back"]:
        return f"Not this time{odds}. {counted(offered, 'candidate')}."
    jump = f"Went {jump_caption(step['steps_back'])} to {run.domain.describe_state(states[2])}"
    if type(where) is not Uncertain:
        return f"{jump}, chosen from {offered:,} by the rule “{where.title}”{odds}."
    choice = "the only candidate" if offered == 1 else f"the most uncertain of {offered:,} candidates"
    return f"{jump}, {choice}, at {number(step['score'])}{odds}."


def _rho(run: Run, step: np.void) -> str:
    method, result = run.condition.effective_method, number(step["next_rho"])
    when, trigger = method.when, run.parts.trigger
    if step["ending"]:
        return f"A new episode starts with ρ = {result}."
    if type(when) is InTrouble:
        if step["steps_back"]:
            return f"After a relocation, ρ = μ = {result}."
        value = step["before"] if method.switches.value_before_update else step["after"]
        raw = step["rho"] + when.nu * (value - step["next_best"])
        worked = f"{number(step['rho'])} + {number(when.nu)} × ({number(value)} − {term(step['next_best'])})"
        held = raw > RHO_LIMIT or (raw < 0 and method.switches.clip_rho)
        return f"ρ + ν(Q − max Q′) = {worked} = {number(raw)}" + (f", held at {result}" if held else "")
    if type(when) is Bored and isinstance(trigger, BoredRho):
        change = step["after"] - step["before"]
        if not change:
            return f"Q did not change, so ρ = {result}."
        worked = f"−{number(when.phi)} × {number(abs(change))}/{number(trigger.largest[int(change > 0)])}"
        return f"½ exp(−φ|δ|/Δ) = ½ exp({worked}) = {result}"
    return f"ρ went from {number(step['rho'])} to {result}, by the rule “{when.title}”."
