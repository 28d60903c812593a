"""Where planning stands, and a Bellman backup, in words and numbers."""

import html

from reloclab.domains.grid.world import GridWorld
from reloclab.domains.solver.planning import Algorithm, PlanningState, Term
from reloclab.numbers import format_number

TITLES: dict[Algorithm, str] = {
    "value_iteration": "Value iteration",
    "policy_evaluation": "Policy evaluation",
    "policy_iteration": "Policy iteration",
}
INVITATION = (
    "Point at a tile to see its backup. Each move is worth the sum, over what can happen, of "
    "chance × (reward + γ × the next tile's value before this sweep)."
)
_MOST_TERMS = 6


def progress(plan: PlanningState) -> str:
    parts = [f"Sweep {plan.sweeps:,}"]
    if plan.updated:
        parts = [f"Sweep {plan.sweeps + 1:,}, state {plan.updated:,} of {len(plan.order):,}"]
    if plan.algorithm == "policy_iteration":
        parts.append(f"policy {plan.improvements + 1:,}")
    if plan.improves_next:
        parts.append("next, the policy is improved")
    elif plan.finished:
        parts.append("the policy is stable" if plan.algorithm == "policy_iteration" else "the values have settled")
    return " · ".join(parts)


def backup_text(plan: PlanningState, world: GridWorld, state: int) -> str:
    """As rich text: a line for each action, and one for the result."""
    backup, (_, y, x) = plan.backup(state), world.locate_states(state)  # type: ignore[arg-type]
    rows = []
    for action, name in enumerate(world.action_names):
        terms = backup.terms[action]
        written = [_term(term, plan.model.discount) for term in terms[:_MOST_TERMS]]
        written += [f"{len(terms) - _MOST_TERMS:,} more"] * (len(terms) > _MOST_TERMS)
        name, worth = html.escape(name), f"{format_number(backup.worth[action])}&nbsp;="
        if action in backup.counted:
            name, worth = f"<b>{name}</b>", f"<b>{worth}</b>"
        rows.append(f"<tr><td>{name}</td><td align=right>{worth}</td><td>{' + '.join(written)}</td></tr>")
    counted = ", ".join(format_number(backup.worth[action]) for action in backup.counted)
    if plan.algorithm == "value_iteration":
        result = f"max({', '.join(map(format_number, backup.worth))})"
    elif len(backup.counted) > 1:
        result = f"mean({counted})"
    else:
        result = f"the policy's move, {world.action_names[backup.counted[0]]}"
    heading = f"In sweep {plan.sweeps + 1:,}, V({x}, {y}) ← {result} = <b>{format_number(backup.result)}</b>"
    return f"{heading}<table cellspacing=2>{''.join(rows)}</table>"


def _term(term: Term, discount: float) -> str:
    """Its spaces do not break, so that a line wraps between terms."""
    outcome = _factor(term.reward)
    if term.value is not None:
        discounted = f"{format_number(discount, 8)} × " * (discount < 1) + _factor(term.value)
        outcome = f"({format_number(term.reward)} + {discounted})"
    return f"{format_number(term.chance, 3)} × {outcome}".replace(" ", "&nbsp;")


def _factor(value: float) -> str:
    return f"({format_number(value)})" if value < 0 else format_number(value)
