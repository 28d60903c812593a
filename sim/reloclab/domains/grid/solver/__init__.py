"""Exact optimal values and actions, from the outcome table that the simulation uses."""

from reloclab.domains.grid.solver.score import optimal_score
from reloclab.domains.grid.solver.solution import Solution, solve

__all__ = ["Solution", "optimal_score", "solve"]
