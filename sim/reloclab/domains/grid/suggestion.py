"""Rates, a budget and tests that learn a map. They follow from a glance at it, so the editor can ask at every edit."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reloclab.domains.domain import MAX_STATES, Suggestion, round_up
from reloclab.domains.grid.kinds import TileKind
from reloclab.domains.grid.layout import Layout
from reloclab.domains.grid.outcomes import slip_probabilities
from reloclab.domains.grid.tiles import Tile

CHECKPOINTS = 200
LONGEST_BUDGET = 10**11
_FLOOD_WORK = 2**26
"""Tiles times steps: some milliseconds."""


class Glance(NamedTuple):
    """What can be told of a map without numbering its states."""

    states: float
    way: float
    """About how many steps a good episode takes."""
    cut_off: bool
    """Whether some start has no plain path to a goal."""
    risky: bool
    """Whether a slip can cost far more than a few steps."""
    exposed: bool
    """Whether every path to a goal runs that risk."""
    boxes: int
    """How many have to be pushed: none, if a path to a goal goes round them all."""


def suggest_settings(layout: Layout) -> Suggestion:
    rules, seen = layout.rules, glance(layout)
    # Values start at 0, so where steps cost, every action is tried about once for each step of the way to the goal.
    # A constant α never averages out a rare loss, and one that falls sooner than that stops the values short.
    alpha: float | dict[str, float]
    rivals = _has_rival_prizes(layout)
    if seen.exposed:
        alpha, epsilon, per_state = _visits(max(75, seen.way)), 0.15, max(30_000, 200 * seen.way)
    elif seen.risky or _is_noisy(layout) or rules.step_reward >= 0 or rivals:
        alpha, epsilon, per_state = _visits(max(30, seen.way)), 0.3, max(5000, 50 * seen.way)
    elif all(kind.symbol in ".SAB" for kind in layout.used) or not _slip(layout):
        # The paper's rates suit an open room like its own, and a map on which nothing is left to chance.
        alpha, epsilon, per_state = 0.7, 0.1, 8 * seen.way
    else:
        alpha, epsilon, per_state = _visits(1.5 * seen.way), 0.1, 8 * seen.way
    if rivals:
        # The first prize to be found would hide a better one from a learner that is mostly greedy.
        epsilon = 0.7
    elif rules.step_reward >= 0:
        # Nothing then drives the agent to try what it has not.
        epsilon = 0.5
    boxes = len(layout.box_cells)
    if boxes and seen.boxes < 3 and rules.step_reward < 0 and not (seen.exposed or _is_noisy(layout) or rivals):
        # Costly steps drive an orderly search, and with so few boxes the way is not much longer than it looks.
        per_state = 8 * max(1, seen.boxes) * seen.way * (3 if seen.risky else 1)
    elif boxes and not seen.risky:
        # Most pushes lead nowhere, and each dead end has to be learnt.
        per_state *= 3
    steps = min(round_up(max(10_000, seen.states * per_state)), LONGEST_BUDGET)
    max_steps = round_up(max(100, min(20 * seen.way, 2000), 4 * seen.way))
    limit = round_up(max(100, 4 * seen.way)) if boxes else max_steps
    return Suggestion(
        alpha=alpha,
        epsilon=epsilon,
        steps=steps,
        test_every=steps // CHECKPOINTS,
        max_steps=max_steps,
        measure="negative_steps" if _rewards_haste(layout, seen.way) else "return",
        episode_limit=limit if seen.cut_off or _may_trap(layout) else None,
    )


def glance(layout: Layout) -> Glance:
    rules, used = layout.rules, layout.used

    def where(kinds: list[TileKind]) -> NDArray[np.bool_]:
        flags = np.zeros(layout.tiles.size, bool)
        flags[layout.cells_of(kinds)] = True
        return flags.reshape(layout.tiles.shape)

    floor = max(1, layout.count(kind for kind in used if not kind.blocks))
    boxes, coins = len(layout.box_cells), layout.count(kind for kind in used if kind.can_be_spent)
    goals = [*layout.active_goal_kinds, *(kind for kind in used if boxes and kind.box_target)]
    hazards = [
        kind
        for kind in used
        if not kind.blocks and (kind.ends == "failure" or kind.sends_to or kind.reward < -10 * abs(rules.step_reward))
    ]
    windy = any(any(kind.push) for kind in used)
    risky = _slip(layout) > 0 and bool(hazards or boxes or windy)

    # Walls lengthen the way, which is guessed where measuring it would take too long.
    way = (layout.width + layout.height) * (1 + 20 * (1 - floor / layout.tiles.size) ** 2)
    cut_off, exposed = not goals, risky and bool(hazards)
    placings = max(1, math.comb(floor, min(boxes, 8, floor // 2)) / 2)
    if goals and layout.tiles.size * (layout.width + layout.height) <= _FLOOD_WORK:
        flood = _Flood(layout.tiles.shape)
        starts, ends = flood.pack(where([kind for kind in used if kind.start])), flood.pack(where(goals))
        open_ = flood.pack(~where([kind for kind in used if kind.blocks or kind.ends == "failure"]))
        distance, cut_off = flood.distance(ends, starts, open_)
        way = max(distance or way, (layout.width + layout.height) / 2)
        if risky and hazards and not boxes and rules.slip != "diagonal" and not windy:
            safe = open_ & ~flood.spread(flood.pack(where(hazards)))
            detour, exposed = flood.distance(ends, starts, safe)
            way = way if exposed else max(way, detour or way)
        if boxes and rules.step_reward < 0 and not (hazards or windy or coins or rules.hides_goal):
            clear = open_ & ~flood.pack(where([kind for kind in used if kind.box or kind.needs]))
            if around := flood.distance(flood.pack(where(list(layout.active_goal_kinds))), starts, clear)[0]:
                way, boxes = max(around, 4), 0
                placings = min(placings, _placings_within(layout, way))

    # Few of the sets of items and coins, or of the places of boxes, lie on any sensible path.
    situations = len(rules.memories) * 2.0 ** min(len(layout.items) + coins, 30) * placings
    errands = len(layout.items) + boxes + math.sqrt(coins) / 2 + rules.hides_goal
    way *= (1 + errands) / max(1 - rules.slip_probability, 0.2)
    return Glance(min(floor * situations, MAX_STATES), way, cut_off, risky, exposed, boxes)


def _placings_within(layout: Layout, steps: float) -> float:
    """About how many ways the boxes can lie after so many steps. A learner looks little further than the goal."""
    boxes, starts = (np.array(np.divmod(cells[:100], layout.width)) for cells in (layout.box_cells, layout.start_cells))
    spare = steps + 2 - abs(boxes[:, :, None] - starts[:, None]).sum(axis=0).min(axis=1)
    return float(np.prod(1 + (spare.clip(0) / math.sqrt(2 * len(spare))) ** 2))


class _Flood:
    """Sets of tiles as the bits of one long number, in which a step to all neighbours is four shifts."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._stride, self._most_steps = shape[1] + 1, _FLOOD_WORK // math.prod(shape)

    def pack(self, flags: NDArray[np.bool_]) -> int:
        return int.from_bytes(np.packbits(np.pad(flags, ((0, 0), (0, 1))), bitorder="little").tobytes(), "little")

    def spread(self, tiles: int) -> int:
        return tiles | tiles << 1 | tiles >> 1 | tiles << self._stride | tiles >> self._stride

    def distance(self, reached: int, wanted: int, allowed: int) -> tuple[int | None, bool]:
        """The steps to the last of the wanted tiles, if that is soon known, and whether one of them is cut off."""
        for steps in range(self._most_steps):
            if reached & wanted == wanted:
                return steps, False
            reached, before = reached | self.spread(reached) & allowed, reached
            if reached == before:
                return None, True
        return None, False


def _visits(count: float) -> dict[str, float]:
    return {"visits": 5 * math.ceil(count / 5)}


def _slip(layout: Layout) -> float:
    return max(slip_probabilities(layout)[0])


def _is_noisy(layout: Layout) -> bool:
    rules = layout.rules
    slippery = _slip(layout) > 0.25
    destinations = {kind.sends_to for kind in layout.used}
    teleports = any(layout.count([kind]) > 1 for kind in layout.used if kind.symbol in destinations)
    noise = rules.goal_a_sd or rules.goal_b_sd or any(kind.sd for kind in layout.used)
    return bool(slippery or teleports or noise or rules.hides_goal)


def _has_rival_prizes(layout: Layout) -> bool:
    """Whether one goal pays clearly more than another, or a tile that pays once is worth a detour."""
    rules, few_steps = layout.rules, 2 * abs(layout.rules.step_reward)
    built_in = {Tile.GOAL_A.symbol: rules.goal_a_reward, Tile.GOAL_B.symbol: rules.goal_b_reward}
    goals = [built_in.get(kind.symbol, kind.reward) for kind in layout.active_goal_kinds]
    unequal = bool(goals) and not rules.hides_goal and max(goals) > max(0, min(goals) + few_steps)
    return unequal or any(kind.can_be_spent and kind.reward > few_steps for kind in layout.used)


def _may_trap(layout: Layout) -> bool:
    """Whether the agent might be unable, or unwilling, ever to end an episode."""
    step = layout.rules.step_reward
    if layout.rules.hides_goal and not layout.counts[[Tile.GOAL_A, Tile.GOAL_B]].all():
        return True
    return max(step, step + layout.rules.collision_reward) > 0 or any(
        kind.box
        or kind.needs
        or kind.sends_to
        or any(kind.push)
        or kind.slip_probability == 1
        or (not kind.ends and (kind.on_exit or (not kind.once and kind.reward + step > 0)))
        for kind in layout.used
    )


def _rewards_haste(layout: Layout, way: float) -> bool:
    """Steps show progress best, but only where the fewest steps to a goal is what the rules reward."""
    rules, punishments = layout.rules, layout.counts[Tile.PUNISHMENT]
    discounted = rules.step_reward == 0 and rules.gamma < 1 and rules.goal_a_reward > 0 and not punishments
    return (
        layout.has_goal
        and not any(kind.reward or kind.ends for kind in layout.kinds if kind in layout.used)
        and (rules.step_reward < 0 or discounted)
        and rules.goal_a_reward == rules.goal_b_reward
        and (rules.punishment_reward < rules.step_reward * way or not punishments)
    )
