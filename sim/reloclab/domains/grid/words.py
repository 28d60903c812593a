"""What a step did, in words."""

import numpy as np

from reloclab.domains.grid.board import NOTHING, Move, board_of, inactive_endings, make_move
from reloclab.domains.grid.layout import Layout
from reloclab.domains.grid.outcomes import BOXES_PLACED, COLLIDED, ENDING_MASK, PAYMENT_SHIFT, Outcomes
from reloclab.domains.grid.rules import MOVE_NAMES, MOVES
from reloclab.domains.grid.states import States
from reloclab.numbers import format_number


def describe_step(layout: Layout, states: States, outcomes: Outcomes, before: int, action: int, after: int) -> str:
    """From the rows before and after. A slip that made no difference goes unmentioned."""
    state, landed = before >> outcomes.hidden_bits, after >> outcomes.hidden_bits
    chances = outcomes.chances[0 if outcomes.profiles is None else outcomes.profiles[state], :, action]
    columns = [
        column
        for column in sorted(np.flatnonzero(chances).tolist(), key=lambda column: column != action)
        if landed in outcomes.next_states(outcomes.table[before, column])
    ]
    if not columns or not outcomes.can_act[state]:
        return ""  # The map has been edited since.

    board, payments = board_of(layout, states.items)
    situation, y, x = map(int, states.locate(np.asarray(state)))
    cell, marks = y * layout.width + x, states.marks(situation)
    held = np.zeros(2 * layout.tiles.size + len(states.items), bool)
    held[list(marks)] = True
    on_target = [board.kinds[board.tiles[mark]]["target"] for mark in marks if mark < layout.tiles.size]
    misplaced = len(on_target) - sum(on_target) if on_target else NOTHING
    inactive = inactive_endings(layout)[before & outcomes.hidden_bits]
    move = make_move(board, held, misplaced, cell, columns[0], inactive)

    tile = layout.palette[board.tiles[move.landed]]
    if layout.palette[board.tiles[cell]].on_exit:
        told = [f"The action makes no difference on {tile.label}."]
    else:
        told = _movement(layout, move, action, board.columns[columns[0]].tolist())
    payment = payments[move.effect >> PAYMENT_SHIFT]
    if (payment.mean or payment.deviation) and move.effect & ENDING_MASK != BOXES_PLACED:
        amount = format_number(payment.mean) + " on average" * (payment.deviation > 0)
        told.append(f"{tile.label} paid {amount}{', and is now spent' * int(move.spent != NOTHING)}.")
    if move.gained != NOTHING:
        told.append(f"It picked up “{tile.gives}”.")
    if move.inactive_found:
        told.append(f"{tile.label} is not active.")
    if move.sent_to != NOTHING:
        _, y, x = map(int, states.locate(np.asarray(landed)))
        told.append(f"{tile.label} at {layout.place(move.landed)} sent it to ({x}, {y}).")
    return " ".join(told)


def _movement(layout: Layout, move: Move, action: int, column: list[int]) -> list[str]:
    told, way, slide = [], (column[0], column[1]), (column[2], column[3])
    if way != MOVES[action]:
        told.append(f"It slipped, and {f'went {MOVE_NAMES[MOVES.index(way)]}' if any(way) else 'did not move'}.")
    if move.box_to != NOTHING:
        told.append(f"It pushed a box to {layout.place(move.box_to)}.")
    if move.effect & COLLIDED:
        told.append("Its way was blocked.")
    elif any(slide):
        told.append(f"It slipped, and slid {MOVE_NAMES[MOVES.index(slide)]}.")
    if move.landed != move.moved:
        told.append(f"It was blown from {layout.place(move.moved)} to {layout.place(move.landed)}.")
    return told
