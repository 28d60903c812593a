"""What is wrong with a domain, for its author. It plays random episodes in Python, which checks every index."""

import math
import random
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from reloclab.compiling import Array, kernel, uint32
from reloclab.compiling.mistakes import blame
from reloclab.domains.domain import CONTINUES, CUT, MAX_ACTIONS, Domain, Dynamics, Problem
from reloclab.domains.registry import DOMAINS, parse_domain
from reloclab.errors import Cancelled, InputError, never, stop_if
from reloclab.numbers import format_number

_STEPS, _LONGEST_EPISODE = 2000, 500
_ADVICE = "A step must depend only on its state, its action and the random bits that it is given."


def check_domain(domain: Domain) -> list[str]:
    """A sentence for each thing that is wrong, and none if all is well."""
    problems = check_steps(domain)
    if not any(problem.blocks_running for problem in problems):
        problems += _gather(_check_compiled, domain) + _gather(_check_files, domain) + domain.problems()
    return list(dict.fromkeys(problem.message for problem in problems))


def check_steps(domain: Domain, cancelled: Callable[[], bool] = never) -> list[Problem]:
    """The quick part, which compiles nothing."""
    return _gather(_check_episodes, domain, cancelled)


def _gather(check: Callable[..., Iterable[Problem]], *arguments: Any) -> list[Problem]:
    try:
        with np.errstate(all="ignore"):
            return list(check(*arguments))
    except Cancelled:
        raise
    except InputError as error:
        return [Problem(str(error), blocks_running=True)]
    except Exception as error:
        return [Problem(str(blame(error) or f"{type(error).__name__}: {error}"), blocks_running=True)]


def _check_episodes(domain: Domain, cancelled: Callable[[], bool]) -> Iterator[Problem]:
    domain.check_ready()
    names = domain.action_names
    if not 0 < len(names) <= MAX_ACTIONS or len(set(names)) < len(names):
        raise InputError(f"A domain needs from 1 to {MAX_ACTIONS} actions with different names, not {names!r:.80}.")
    if not 0 <= domain.discount <= 1:
        raise InputError(f"The discount must be from 0 to 1, not {domain.discount}.")
    dynamics, snapshots, chance = domain.dynamics(), domain.new_snapshots(_STEPS), random.Random(0)
    ending, length = CUT, 0
    for snapshot in snapshots:
        stop_if(cancelled)
        action, bits = chance.randrange(len(names)), chance.getrandbits(32)
        if ending or length == _LONGEST_EPISODE:
            state, length = dynamics.start(bits), 0
            _check_state(domain, dynamics, state, snapshot, "start")
            if dynamics.start(bits) != state:
                raise InputError("start gave two different states for the same random bits, and must use no others.")
            bits = chance.getrandbits(32)
        before, result = state, dynamics.step(state, action, bits)
        (state, reward, ending), length = result, length + 1
        where = f"step from {_written(before)} with action {action}"
        _check_state(domain, dynamics, state, snapshot, where)
        if not math.isfinite(reward):
            raise InputError(f"{where} gave a reward of {reward}, which is not a finite number.")
        if not CONTINUES <= ending < CUT:
            raise InputError(f"{where} gave the ending {ending}. An ending is 0 to go on, or else from 1 to {CUT - 1}.")
        if dynamics.step(before, action, bits) != result:
            raise InputError(f"{where} gave two different results. {_ADVICE}")
    for variable, values in zip(domain.variables, domain.variable_values(snapshots).T, strict=True):
        # The last state of an episode may well lie outside.
        if np.mean((values < variable.low) | (values > variable.high)) > 0.25:
            span = f"{format_number(values.min())} to {format_number(values.max())}"
            yield Problem(
                f'"{variable.name}" is often outside its range, where a learner cannot tell it apart: {span}.'
            )


def _check_state(domain: Domain, dynamics: Dynamics, state: Any, snapshot: Array, where: str) -> None:
    if len(state) > len(snapshot) or not all(map(math.isfinite, state)):
        raise InputError(f"{where} gave {_written(state)}, but a state is at most {len(snapshot)} finite numbers.")
    snapshot[: len(state)] = state
    if tuple(dynamics.restore(snapshot)) != tuple(state):
        raise InputError(f"{where} gave {_written(state)}, which `restore` does not give back from its snapshot.")
    if not 0 <= (number := dynamics.observe(state)) < domain.state_count:
        raise InputError(f"`observe` gave {number} for {_written(state)}, but there are {domain.state_count:,} states.")


def _check_compiled(domain: Domain) -> Iterator[Problem]:
    dynamics, snapshots = domain.dynamics(), domain.new_snapshots(1)
    for action in range(len(domain.action_names)):
        bits = uint32(0x9E3779B9 * (action + 1))
        compiled = _first_step(dynamics, action, bits, snapshots[0])
        state, reward, ending = dynamics.step(dynamics.start(bits), action, bits)
        if not np.allclose([*snapshots[0, : len(state)], *compiled], [*state, reward, ending]):
            yield Problem(f"Compiled, a first step differs from the same step in Python. {_ADVICE}", (), True)


@kernel
def _first_step(dynamics: Dynamics, action: int, bits: int, snapshot: Array) -> tuple[float, int]:
    state, reward, ending = dynamics.step(dynamics.start(uint32(bits)), action, uint32(bits))
    for field in range(len(state)):
        snapshot[field] = state[field]
    return reward, ending


def _check_files(domain: Domain) -> Iterator[Problem]:
    if DOMAINS.get(domain.kind) is not type(domain):
        yield Problem(f"{type(domain).__name__} is not registered, so its files cannot reopen. Use @DOMAINS.register.")
    elif not domain.companions() and parse_domain(domain.to_table()) != domain:
        yield Problem(
            "Reading the domain's own table gives a different domain, so its files would not reopen as saved."
        )


def _written(state: Any) -> str:
    return f"({', '.join(format_number(float(number)) if number == number else 'nan' for number in state)})"
