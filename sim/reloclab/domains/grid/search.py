"""The compiled search for every state that can be reached, which notes where each move leads on its way."""

from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array, compiled, inlined, int64, kernel, records, uint64
from reloclab.domains.grid.board import NOTHING, Board, make_move
from reloclab.domains.grid.outcomes import ENDING_MASK
from reloclab.streams import draw

FINISHED, PAUSED, FULL = range(3)
SEEN, QUEUED, STACKED = range(3)
"""A node that is only seen is where episodes end. The agent can act in the others."""
_CHANGES = 4
_PROBE = 0x9E3779B1


class Search(NamedTuple):
    """A node is a place in a set of marks. A place is memory · cells + cell, or after those a teleport's choice.

    A set is known by the XOR of its marks' 64-bit hashes, and is stored as its changes from an earlier node's set.
    """

    nodes: Array
    changes: Array
    slots: Array
    """A hash table of node numbers plus 1."""
    queue: Array
    """Nodes in other sets, which wait until the present one is done."""
    stack: Array
    members: Array
    """The nodes of the teleports' choices."""
    first_boxes: Array
    held: Array
    totals: Array


def new_search(capacity: int, marks: int, first_boxes: Array) -> Search:
    nodes = records(capacity, hash=np.uint64, place=np.int32, parent=np.int32, size=np.int32, status=np.int32)
    changes, slots = np.zeros((capacity, _CHANGES), np.int32), np.zeros(2 << (capacity - 1).bit_length(), np.int32)
    queue, stack, members = np.zeros((3, capacity), np.int32)
    totals = records(1, **dict.fromkeys(("nodes", "queued", "served", "stacked", "members"), np.int64))
    return Search(nodes, changes, slots, queue, stack, members, first_boxes, np.zeros(marks, np.bool_), totals)


@kernel
def expand(
    search: Search,
    board: Board,
    memories: int,
    remembers: bool,
    inactive: Array,
    version: int,
    seeds: Array,
    successors: Array,
    effects: Array,
    budget: int,
) -> int:
    """Queue the seed cells, whose nodes take their place in `seeds`, and expand up to `budget` nodes.

    `successors` and `effects` are indexed [node, hidden goal, column]. A teleport's choice has the range of its
    members as its first two successors.
    """
    totals, nodes, cells = search.totals[0], search.nodes, len(board.tiles)
    first_hash, boxes = uint64(0), 0
    for mark in search.first_boxes[version]:
        first_hash, boxes = first_hash ^ _hash(mark), boxes + (mark != NOTHING)
    for index in range(len(seeds)):
        seeds[index] = node = _find(search, first_hash, int64(seeds[index]), int64(NOTHING))
        if node == NOTHING:
            return FULL
        if nodes[node]["size"] == NOTHING:
            nodes[node]["parent"], nodes[node]["size"] = -1 - version, boxes
        _wait(search, node, False)

    loaded, misplaced = NOTHING, NOTHING
    while budget > 0 and (totals["stacked"] or totals["served"] < totals["queued"]):
        if totals["stacked"]:
            totals["stacked"] -= 1
            node = search.stack[totals["stacked"]]
        else:
            node = search.queue[totals["served"]]
            totals["served"] += 1
            if nodes[node]["status"] == STACKED:
                continue
            nodes[node]["status"] = STACKED
        budget -= 1
        here = nodes[node]
        if loaded == NOTHING or nodes[loaded]["hash"] != here["hash"]:
            _toggle(search, board, int64(loaded))
            loaded, misplaced = node, _toggle(search, board, int64(node))

        if here["place"] >= memories * cells:
            memory, number = here["place"] % memories, here["place"] // memories - cells
            successors[node, 0, 0] = totals["members"]
            for cell in board.cells[board.first_cell[number] : board.first_cell[number + 1]]:
                if not search.held[cell]:
                    member = _find(search, here["hash"], memory * cells + cell, int64(node))
                    if member == NOTHING:
                        return FULL
                    _wait(search, member, True)
                    search.members[totals["members"]] = member
                    totals["members"] += 1
            successors[node, 0, 1] = totals["members"]
            continue

        memory, cell = here["place"] // cells, here["place"] % cells
        for goal in range(successors.shape[1]):
            for column in range(len(board.columns)):
                if (remembers and memory == goal + 1) or not board.kinds[board.tiles[cell]]["columns"] >> column & 1:
                    # It cannot happen: that goal was found inactive, or nothing slips that way here.
                    successors[node, goal, column] = node
                    continue
                move = make_move(board, search.held, misplaced, cell, column, inactive[goal])
                next_memory = move.inactive_found if remembers and move.inactive_found else memory
                if move.sent_to == NOTHING:
                    place = next_memory * cells + move.landed
                else:
                    place = memories * (cells + move.sent_to) + next_memory
                change = _hash(move.box_from) ^ _hash(move.box_to) ^ _hash(move.spent) ^ _hash(move.gained)
                known = totals["nodes"]
                successor = _find(search, here["hash"] ^ change, place, int64(node))
                if successor == NOTHING:
                    return FULL
                if successor == known and change:
                    nodes[successor]["parent"] = node
                    nodes[successor]["size"] += (move.spent != NOTHING) + (move.gained != NOTHING)
                    changes = search.changes[successor]
                    changes[0], changes[1], changes[2], changes[3] = move.box_from, move.box_to, move.spent, move.gained
                if not move.effect & ENDING_MASK:
                    _wait(search, successor, not change)
                successors[node, goal, column], effects[node, goal, column] = successor, move.effect
    _toggle(search, board, int64(loaded))
    return PAUSED if budget <= 0 else FINISHED


@inlined
def _hash(mark: int) -> int:
    return uint64(0) if mark == NOTHING else draw(0, mark)


@compiled
def _find(search: Search, marks: int, place: int, like: int) -> int:
    """The node's number, or `NOTHING` if there is no room for it. A new node copies the set of `like`."""
    totals, nodes, mask = search.totals[0], search.nodes, len(search.slots) - 1
    # The places of one set lie side by side, which spares the processor's cache.
    slot = int64(marks >> uint64(32)) + place & mask
    while search.slots[slot]:
        node = int64(search.slots[slot] - 1)
        if nodes[node]["hash"] == marks and nodes[node]["place"] == place:
            return node
        slot = slot + _PROBE & mask
    node = totals["nodes"]
    if node == len(nodes):
        return NOTHING
    totals["nodes"] = search.slots[slot] = node + 1
    nodes[node]["hash"], nodes[node]["place"] = marks, place
    nodes[node]["parent"] = nodes[like]["parent"]
    nodes[node]["size"] = NOTHING if like == NOTHING else nodes[like]["size"]
    for index in range(_CHANGES):
        search.changes[node, index] = NOTHING if like == NOTHING else search.changes[like, index]
    return int64(node)


@inlined
def _wait(search: Search, node: int, same_set: bool) -> None:
    totals, record = search.totals[0], search.nodes[node]
    if same_set and record["status"] != STACKED:
        record["status"], search.stack[totals["stacked"]] = STACKED, node
        totals["stacked"] += 1
    elif record["status"] == SEEN:
        record["status"], search.queue[totals["queued"]] = QUEUED, node
        totals["queued"] += 1


@compiled
def _toggle(search: Search, board: Board, node: int) -> int:
    """Flip the flags of a node's marks. From none, this returns its boxes off their targets, or `NOTHING`."""
    boxes = misplaced = 0
    more = node != NOTHING
    while more:
        more = node >= 0
        marks = search.changes[node] if more else search.first_boxes[-1 - node]
        for mark in marks:
            if mark != NOTHING:
                search.held[mark] = not search.held[mark]
                if mark < len(board.tiles):
                    added = 1 if search.held[mark] else -1
                    boxes += added
                    misplaced += added * (1 - board.kinds[board.tiles[mark]]["target"])
        if more:
            node = search.nodes[node]["parent"]
    return misplaced if boxes else NOTHING
