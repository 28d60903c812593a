import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import convolve, label

from reloclab.domains.grid.generators import GENERATORS, generate
from reloclab.domains.grid.tiles import Tile
from reloclab.errors import InputError


def open_neighbours(tiles):
    is_open = (tiles != Tile.WALL).astype(int)
    return convolve(is_open, [[0, 1, 0], [1, 0, 1], [0, 1, 0]], mode="constant")[is_open == 1]


@pytest.mark.parametrize("kind", GENERATORS)
@given(wider=st.integers(0, 20), taller=st.integers(0, 20), seed=st.integers(0, 2**40))
def test_every_map_is_one_region_with_a_start_and_a_goal(kind, wider, taller, seed):
    side = GENERATORS[kind].smallest_side
    tiles = generate(kind, side + wider, side + taller, seed)
    assert tiles.shape == (side + taller, side + wider)
    assert (tiles == Tile.START).sum() == (tiles == Tile.GOAL_A).sum() == 1
    assert label(~np.isin(tiles, [Tile.WALL, Tile.PUNISHMENT]))[1] == 1


@pytest.mark.parametrize("kind", GENERATORS)
def test_the_seed_decides_the_map(kind):
    assert np.array_equal(generate(kind, 30, 21, 5), generate(kind, 30, 21, 5))
    assert np.array_equal(generate(kind, 30, 21, 5), generate(kind, 30, 21, 6)) != GENERATORS[kind].uses_seed


def test_a_perfect_maze_is_a_tree_and_a_braided_one_has_no_dead_end():
    neighbours = open_neighbours(generate("perfect_maze", 31, 20))
    assert neighbours.sum() / 2 == len(neighbours) - 1
    assert open_neighbours(generate("braided_maze", 31, 20)).min() == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(("cave", 9, 9), '"caves"'), (("caves", 9, 2), "at least 6 × 6"), (("cliff", 2000, 9), "limit")],
)
def test_bad_requests_are_explained(arguments, cause):
    with pytest.raises(InputError, match=cause):
        generate(*arguments)
