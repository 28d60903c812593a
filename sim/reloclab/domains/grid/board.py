"""What one step does, for any mix of tiles. The outcome table is filled from this, and Watch's words come from it."""

from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array, inlined, records
from reloclab.domains.domain import CONTINUES
from reloclab.domains.grid.kinds import TileKind
from reloclab.domains.grid.layout import Layout
from reloclab.domains.grid.outcomes import (
    AT_GOAL_A,
    AT_GOAL_B,
    AT_OWN_GOAL,
    BOXES_PLACED,
    COLLIDED,
    FAILED,
    PAYMENT_SHIFT,
    PUNISHED,
    Payment,
    slip_of,
    slip_probabilities,
)
from reloclab.domains.grid.rules import SLIP_OFFSETS, move_columns, slip_chances

NOTHING = -1
_BUILT_IN_ENDINGS = {"A": AT_GOAL_A, "B": AT_GOAL_B, "X": PUNISHED}


class Board(NamedTuple):
    """A layout as plain arrays. A cell is y · width + x.

    A situation is a set of *marks*: a cell for a box there, `cells` + a cell for a spent tile, and 2 · `cells` + a
    number for an item. `held` has a flag for each mark.
    """

    width: int
    height: int
    tiles: Array
    kinds: Array
    """A record for each tile number. Its `columns` has a bit for each column that can happen there."""
    columns: Array
    """The dx and dy of each column's move, and of its slide."""
    first_cell: Array
    cells: Array
    """`cells[first_cell[n] : first_cell[n + 1]]` have the tile number n, if teleports send there."""


class Move(NamedTuple):
    moved: int
    """The cell after the move and its slide."""
    landed: int
    """The cell after the wind."""
    box_from: int
    box_to: int
    spent: int
    gained: int
    sent_to: int
    """The tile number among whose cells the agent is put."""
    inactive_found: int
    """The ending of the inactive goal that the agent has found."""
    effect: int


@inlined
def make_move(board: Board, held: Array, misplaced: int, cell: int, column: int, inactive: int) -> Move:
    """`misplaced` counts the boxes that are off their targets, or is `NOTHING`. `inactive` is an ending that is off."""
    origin = board.kinds[board.tiles[cell]]
    moved = landed = cell
    box_from = box_to = NOTHING
    effect = 0

    if not origin["on_exit"]:
        # The move, which may push a box, and then the slide.
        dx, dy = board.columns[column, 0], board.columns[column, 1]
        if dx or dy:
            ahead = _neighbour(board, cell, dx, dy)
            if _is_wall(board, held, ahead):
                effect = COLLIDED
            elif held[ahead]:
                beyond = _neighbour(board, ahead, dx, dy)
                if _is_wall(board, held, beyond) or held[beyond]:
                    effect = COLLIDED
                else:
                    moved, box_from, box_to = ahead, ahead, beyond
                    misplaced += board.kinds[board.tiles[ahead]]["target"] - board.kinds[board.tiles[beyond]]["target"]
            else:
                moved = ahead
        dx, dy = board.columns[column, 2], board.columns[column, 3]
        if (dx or dy) and not effect:
            aside = _neighbour(board, moved, dx, dy)
            if _is_wall(board, held, aside) or held[aside]:
                effect = COLLIDED
            else:
                moved = aside

        # The wind, along x and then y.
        landed = moved
        for axis in range(2):
            distance = origin["push_y"] if axis else origin["push_x"]
            way = 1 if distance > 0 else -1
            for _ in range(abs(distance)):
                ahead = _neighbour(board, landed, way * (1 - axis), way * axis)
                if _is_wall(board, held, ahead) or _has_box(held, ahead, box_from, box_to):
                    break
                landed = ahead

        if misplaced == 0:
            effect |= BOXES_PLACED
        if misplaced == 0 or board.kinds[board.tiles[landed]]["on_exit"]:
            return Move(moved, landed, box_from, box_to, NOTHING, NOTHING, NOTHING, CONTINUES, effect)

    # The tile takes effect.
    tile = board.kinds[board.tiles[landed]]
    inactive_found = inactive if tile["ending"] == inactive else CONTINUES
    effect |= tile["ending"] - inactive_found
    spent = len(board.tiles) + landed if tile["once"] else NOTHING
    if spent != NOTHING and held[spent]:
        spent, payment = NOTHING, tile["spent_payment"]
    else:
        payment = tile["payment"]
    gained = tile["gives"] if tile["gives"] != NOTHING and not held[tile["gives"]] else NOTHING
    sent_to = NOTHING
    if tile["sends_to"] != NOTHING:
        needs = board.kinds[tile["sends_to"]]["needs"]
        if needs == NOTHING or needs == gained or held[needs]:  # noqa: SIM109 - a tuple compiles slowly
            for index in range(board.first_cell[tile["sends_to"]], board.first_cell[tile["sends_to"] + 1]):
                if not _has_box(held, board.cells[index], box_from, box_to):
                    sent_to = tile["sends_to"]
                    break
    return Move(
        moved, landed, box_from, box_to, spent, gained, sent_to, inactive_found, effect | payment << PAYMENT_SHIFT
    )


@inlined
def _neighbour(board: Board, cell: int, dx: int, dy: int) -> int:
    ahead = cell + dy * board.width + dx
    inside = 0 <= cell % board.width + dx < board.width if dx else 0 <= ahead < len(board.tiles)
    return ahead if inside else NOTHING


@inlined
def _is_wall(board: Board, held: Array, cell: int) -> bool:
    if cell == NOTHING:
        return True
    kind = board.kinds[board.tiles[cell]]
    return bool(kind["blocks"] or (kind["needs"] != NOTHING and not held[kind["needs"]]))


@inlined
def _has_box(held: Array, cell: int, box_from: int, box_to: int) -> bool:
    return cell == box_to or (held[cell] and cell != box_from)


def board_of(layout: Layout, items: tuple[str, ...]) -> tuple[Board, list[Payment]]:
    """Also what the payments in its steps' effects stand for. `items` are those that can be had, in their order."""
    whole = "blocks needs gives once on_exit push_x push_y target ending payment spent_payment sends_to columns"
    kinds = records(len(layout.palette), **dict.fromkeys(whole.split(), np.int64))
    marks = {item: 2 * layout.tiles.size + number for number, item in enumerate(items)}
    paying = [kind for kind in layout.used if not kind.blocks]
    offered = [Payment(), *(payment for kind in paying for payment in _payments(kind))]
    payments = list(dict.fromkeys(offered))
    walls = {kind.symbol for kind in layout.palette if kind.blocks or (kind.needs and kind.needs not in marks)}
    for record, kind, count in zip(kinds, layout.palette, layout.counts, strict=True):
        record["blocks"], record["on_exit"], record["target"] = kind.symbol in walls, kind.on_exit, kind.box_target
        record["needs"], record["gives"] = marks.get(kind.needs or "", NOTHING), marks.get(kind.gives or "", NOTHING)
        record["push_x"], record["push_y"] = kind.push
        record["once"], record["ending"] = kind.can_be_spent, _ending(kind)
        sends = count and kind.sends_to and kind.sends_to not in walls and not kind.ends
        record["sends_to"] = layout.symbols.find(kind.sends_to) if sends and kind.sends_to else NOTHING
        if count and not kind.blocks:
            record["payment"], record["spent_payment"] = map(payments.index, _payments(kind))
        if kind.ends:
            record["gives"] = NOTHING
    probabilities, profiles = slip_probabilities(layout)
    columns = move_columns(slip := slip_of(layout))
    possible = [slip_chances(SLIP_OFFSETS[slip], len(columns), chance).any(axis=1) for chance in probabilities]
    kinds["columns"] = (np.array(possible) @ (1 << np.arange(len(columns))))[profiles]
    cells = [
        np.flatnonzero(layout.tiles == number) if number in kinds["sends_to"] else np.zeros(0, np.intp)
        for number in range(len(kinds))
    ]
    first_cell = np.cumsum([0, *map(len, cells)])
    board = Board(layout.width, layout.height, layout.tiles.ravel(), kinds, columns, first_cell, np.concatenate(cells))
    return board, payments


def _payments(kind: TileKind) -> tuple[Payment, Payment]:
    """At first, and once the tile is spent."""
    first = Payment(kind.reward, kind.sd, kind.on_exit)
    return first, Payment(alone=kind.on_exit) if kind.can_be_spent else first


def _ending(kind: TileKind) -> int:
    return _BUILT_IN_ENDINGS.get(kind.symbol) or {"goal": AT_OWN_GOAL, "failure": FAILED, None: CONTINUES}[kind.ends]


def inactive_endings(layout: Layout) -> tuple[int, int]:
    """The ending that is off when the hidden goal is A, and when it is B."""
    off = {"a": (AT_GOAL_B,) * 2, "b": (AT_GOAL_A,) * 2, "both": (CONTINUES,) * 2, "random": (AT_GOAL_B, AT_GOAL_A)}
    first, second = off[layout.rules.active_goals]
    return first, second
