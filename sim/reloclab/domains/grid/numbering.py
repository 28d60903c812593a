"""From a map, or its timed versions, to one numbering of states and an outcome table for each."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakValueDictionary

import numpy as np

from reloclab.compiling import Array
from reloclab.domains.domain import MAX_STATES
from reloclab.domains.grid import search as searching
from reloclab.domains.grid.board import NOTHING, Board, board_of, inactive_endings
from reloclab.domains.grid.layout import Layout
from reloclab.domains.grid.outcomes import (
    Outcomes,
    Payment,
    assemble,
    effect_bits,
    slip_probabilities,
    tabulate_built_in,
)
from reloclab.domains.grid.search import Search
from reloclab.domains.grid.states import States
from reloclab.domains.grid.tiles import Tile
from reloclab.errors import InputError, stop_if

_NODES_BETWEEN_CHECKS = 100_000


@dataclass(frozen=True, eq=False)
class Numbering:
    states: States
    outcomes: tuple[Outcomes, ...]
    start_situations: tuple[int, ...]


class _Found(NamedTuple):
    """What the search found in one version, by node."""

    payments: list[Payment]
    starts: Array
    live: Array
    successors: Array
    effects: Array
    members: Array


# Sweeps, workers and undo make many equal worlds.
_numbered: WeakValueDictionary[tuple[Layout, ...], Numbering] = WeakValueDictionary()
_refused: deque[tuple[tuple[Layout, ...], str]] = deque(maxlen=4)


def plain_states(layout: Layout) -> States:
    """The numbering of a map that has no items, coins or boxes, which takes no search."""
    return States(layout.height, layout.width, layout.rules.memories, int(layout.rules.hides_goal))


def number_states(versions: tuple[Layout, ...], cancelled: Callable[[], bool]) -> Numbering:
    key = tuple(Layout(version.tiles, version.rules, version.kinds) for version in versions)
    if refusal := dict(_refused.copy()).get(key):
        raise InputError(refusal)
    if (numbering := _numbered.get(key)) is None:
        if len(key) == 1 and not key[0].counts[len(Tile) :].any():
            numbering = Numbering(plain_states(key[0]), (tabulate_built_in(key[0]),), (0,))
        else:
            try:
                numbering = search_versions(key, cancelled)
            except InputError as error:
                _refused.append((key, str(error)))
                raise
        _numbered[key] = numbering
    return numbering


def search_versions(versions: tuple[Layout, ...], cancelled: Callable[[], bool]) -> Numbering:
    first = versions[0]
    memories = max((version.rules.memories for version in versions), key=len)
    hidden_bits = max(int(version.rules.hides_goal) for version in versions)
    items = tuple(sorted({item for version in versions for item in version.items}))
    boxes = [version.box_cells for version in versions]
    first_boxes = np.full((len(versions), max(map(len, boxes))), NOTHING, np.int32)
    for row, cells in zip(first_boxes, boxes, strict=True):
        row[: len(cells)] = cells
    places = len(memories) * first.tiles.size

    # Teleports' choices are nodes too, though they are not states.
    most = MAX_STATES + MAX_STATES // 4 * any(kind.sends_to for version in versions for kind in version.used)
    capacity = max(places + 1024, 2**15)
    while True:
        search = searching.new_search(capacity, 2 * first.tiles.size + len(items), first_boxes)
        found: list[_Found] = []
        for number, version in enumerate(versions):
            if (more := _search(search, version, number, items, len(memories), hidden_bits, cancelled)) is None:
                break
            found.append(more)
        nodes = search.nodes[: search.totals[0]["nodes"]]
        if len(found) == len(versions) and np.count_nonzero(nodes["place"] < places) <= MAX_STATES:
            break
        if capacity >= most or len(found) == len(versions):
            raise InputError(_too_many(max(versions, key=lambda version: len(version.box_cells) + len(version.items))))
        capacity = min(16 * capacity, most)

    states, numbers, set_numbers = _number(search, first, memories, hidden_bits, items, boxes, cancelled)
    outcomes = [_tabulate(*pair, states, numbers, cancelled) for pair in zip(versions, found, strict=True)]
    starts = (int(set_numbers[table.starts[0]]) * len(memories) if len(table.starts) else 0 for table in found)
    return Numbering(states, tuple(outcomes), tuple(starts))


def _search(
    search: Search,
    layout: Layout,
    version: int,
    items: tuple[str, ...],
    memories: int,
    hidden_bits: int,
    cancelled: Callable[[], bool],
) -> _Found | None:
    """None if the search has too little room."""
    board, payments = board_of(layout, items)
    inactive, totals = np.array(inactive_endings(layout)), search.totals[0]

    # An episode that is under way when the map changes goes on from where it is.
    earlier = search.nodes[: totals["nodes"]]
    standing = _standing_room(board, inactive)
    carried = (earlier["status"] == searching.STACKED) & (earlier["place"] < memories * layout.tiles.size)
    carried = np.flatnonzero(carried & standing.take(earlier["place"], mode="wrap"))
    earlier["status"] = searching.SEEN
    earlier["status"][carried] = searching.QUEUED
    search.queue[: len(carried)] = carried
    totals["queued"], totals["served"], totals["members"] = len(carried), 0, 0

    # Where nothing but the position can change, the editor shows values even on tiles that no start leads to.
    starts = layout.start_cells
    seeds: Array = starts
    if not layout.has_situations:
        seeds = np.append(starts, np.flatnonzero(standing & (board.kinds["needs"] == NOTHING)[board.tiles]))
    seeds = waiting = seeds.astype(np.int32)
    shape = len(search.nodes), 1 << hidden_bits, len(board.columns)
    successors, effects = np.zeros(shape, np.int32), np.zeros(shape, np.uint16)
    remembers, status = len(layout.rules.memories) > 1, searching.PAUSED
    while status == searching.PAUSED:
        stop_if(cancelled)
        status = searching.expand(
            search, board, memories, remembers, inactive, version, waiting, successors, effects, _NODES_BETWEEN_CHECKS
        )
        waiting = seeds[:0]
    if status == searching.FULL:
        return None
    live = np.flatnonzero(search.nodes["status"][: totals["nodes"]] == searching.STACKED)
    members = search.members[: totals["members"]].copy()
    return _Found(payments, seeds[: len(starts)], live, successors, effects, members)


def _standing_room(board: Board, inactive: Array) -> Array:
    """The cells where a step can leave the agent without ending the episode, whichever goal is active."""
    kinds = board.kinds
    goes_on = (kinds["ending"] == 0) | (kinds["on_exit"] > 0) | (kinds["ending"][:, None] == inactive).all(axis=1)
    return np.asarray((goes_on & (kinds["blocks"] == 0))[board.tiles])


def _number(
    search: Search,
    layout: Layout,
    memories: tuple[str, ...],
    hidden_bits: int,
    items: tuple[str, ...],
    boxes: list[Array],
    cancelled: Callable[[], bool],
) -> tuple[States, Array, Array]:
    """The numbering, with each node's state (−1 for a teleport's choice) and the number of its set of marks."""
    nodes, size = search.nodes[: search.totals[0]["nodes"]], len(memories) * layout.tiles.size
    common = layout.height, layout.width, memories, hidden_bits
    first_boxes = tuple(frozenset(cells.tolist()) for cells in boxes)
    if not len(nodes):
        return States(*common, first_boxes=first_boxes), np.zeros(0, int), np.zeros(0, int)
    stop_if(cancelled)
    hashes, oldest, sets = np.unique(nodes["hash"], return_index=True, return_inverse=True)
    stop_if(cancelled)
    # An order that moving a wall does not disturb, so that a watched run can carry on after such an edit.
    order = np.lexsort((hashes, nodes["size"][oldest], oldest > 0))
    sets, oldest = np.argsort(order)[sets], oldest[order]
    real = nodes["place"] < size
    numbers, places = np.where(real, sets * size + nodes["place"], -1), None
    stop_if(cancelled)
    if len(hashes) * size > MAX_STATES or any(map(len, boxes)):
        places, numbers[real] = np.unique(numbers[real], return_inverse=True)
    parents = nodes["parent"][oldest]
    parents = np.where(parents < 0, parents, sets[parents.clip(0)])
    return States(*common, places, items, hashes[order], parents, search.changes[oldest], first_boxes), numbers, sets


def _tabulate(layout: Layout, found: _Found, states: States, numbers: Array, cancelled: Callable[[], bool]) -> Outcomes:
    stop_if(cancelled)
    hidden_bits, shift = states.hidden_bits, effect_bits(found.payments)
    rows, goals = states.count << hidden_bits, np.arange(1 << hidden_bits, dtype=np.uint32)[:, None]
    live, choices = found.live[numbers[found.live] >= 0], found.live[numbers[found.live] < 0]

    # A choice of one is no choice.
    first, last = found.successors[choices, 0, :2].T
    several = last - first > 1
    targets = (numbers << hidden_bits).astype(np.uint32)
    targets[choices] = targets[found.members[first]]
    destinations = np.zeros(0, np.uint32)
    if several.any():
        order = np.argsort(first)
        destinations = np.insert(numbers[found.members], first[order], (last - first)[order]).astype(np.uint32)
        targets[choices[several]] = rows + (first + np.argsort(order))[several]
    if rows + len(destinations) > 1 << 32 - shift:
        raise InputError(
            f"{len(found.payments) - 1} different rewards of tiles are too many for a map with {states.count:,} states"
        )

    # The rows that are never reached lead to themselves.
    table = np.empty((states.count, *found.successors.shape[1:]), np.uint32)
    table[:] = np.arange(rows, dtype=np.uint32).reshape(states.count, -1, 1) << shift
    for some in np.array_split(live, 1 + len(live) // _NODES_BETWEEN_CHECKS):
        stop_if(cancelled)
        next_rows = targets[found.successors[some]]
        if hidden_bits:
            next_rows |= goals * (next_rows < rows)
        table[numbers[some]] = next_rows << shift | found.effects[some]
    can_act = np.zeros(states.count, bool)
    can_act[numbers[live]] = True
    playable = can_act.repeat(1 << hidden_bits)
    if len(layout.rules.memories) > 1:
        memory = states.locate(np.arange(states.count))[0] % len(states.memories)
        playable &= (memory[:, None] != goals.T + 1).ravel()
    probabilities, by_number = slip_probabilities(layout)
    profiles = by_number[layout.tiles[states.locate(np.arange(states.count))[1:]]] if probabilities[1:] else None
    table, starts = table.reshape(rows, -1), numbers[found.starts]
    return assemble(layout, table, hidden_bits, starts, can_act, playable, found.payments, destinations, profiles)


def _too_many(layout: Layout) -> str:
    coins = layout.count(kind for kind in layout.used if kind.can_be_spent)
    counts = {
        ("box", "boxes"): len(layout.box_cells),
        ("tile that pays once", "tiles that pay once"): coins,
        ("item", "items"): len(layout.items),
    }
    causes = " and ".join(f"{count:,} {names[count > 1]}" for names, count in counts.items() if count)
    return (
        f"the map has too many states: more than the limit of {MAX_STATES:,}. Each position counts once for every "
        f"situation that its {causes or 'timed changes'} can bring about. Use fewer of those, or less floor"
    )
