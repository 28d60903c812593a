"""Maps made to order. Each has one start and one goal that can be reached from it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator as Random
from numpy.typing import NDArray

from reloclab.domains.grid.kinds import Kinds
from reloclab.domains.grid.ready_made import ready_made
from reloclab.domains.grid.tiles import Tile, Tiles, check_size
from reloclab.errors import InputError, suggest

_CAVE_ROCK_SHARE, _CAVE_SMOOTHING_ROUNDS = 0.45, 4


class Generator(NamedTuple):
    title: str
    description: str
    draw: Callable[[int, int, Random], Tiles]
    smallest_side: int
    uses_seed: bool
    kinds: Kinds = ()
    """What the tile numbers after the built-in ones stand for."""


def generate(kind: str, width: int, height: int, seed: int = 0) -> Tiles:
    """The same arguments give the same tiles. `GridWorld.generated` also brings the kinds that some of them use."""
    if kind not in GENERATORS:
        raise InputError(f'unknown generator "{kind}". {suggest(kind, GENERATORS)}')
    generator = GENERATORS[kind]
    check_size(width, height)
    if min(width, height) < (side := generator.smallest_side):
        raise InputError(f"{generator.title} needs at least {side} × {side} tiles, not {width} × {height}")
    if seed < 0:
        raise InputError(f"the seed must be 0 or more, not {seed}")
    return generator.draw(width, height, np.random.default_rng(seed))


def _empty_room(width: int, height: int, _: Random) -> Tiles:
    tiles = np.zeros((height, width), np.uint8)
    tiles[0, 0], tiles[-1, -1] = Tile.START, Tile.GOAL_A
    return tiles


def _four_rooms(width: int, height: int, random: Random) -> Tiles:
    tiles = _empty_room(width, height, random)
    for wall, crossing in ((tiles[height // 2], width // 2), (tiles[:, width // 2], height // 2)):
        wall[:] = Tile.WALL
        wall[[random.integers(crossing), random.integers(crossing + 1, len(wall))]] = Tile.FLOOR
    return tiles


def _cliff(width: int, height: int, _: Random) -> Tiles:
    tiles = np.zeros((height, width), np.uint8)
    tiles[-1] = Tile.PUNISHMENT
    tiles[-1, 0], tiles[-1, -1] = Tile.START, Tile.GOAL_A
    return tiles


def _perfect_maze(width: int, height: int, random: Random) -> Tiles:
    """A random spanning tree of the tiles whose coordinates are both even. An even side ends in a line of wall."""
    from scipy.sparse.csgraph import minimum_spanning_tree

    columns, rows = (width + 1) // 2, (height + 1) // 2
    links = _links(np.ones((rows, columns), bool))
    links.data = 1 + random.random(links.nnz)
    (y0, x0), (y1, x1) = (np.divmod(ends, columns) for ends in minimum_spanning_tree(links).nonzero())
    tiles = np.full((height, width), Tile.WALL, np.uint8)
    tiles[::2, ::2] = tiles[y0 + y1, x0 + x1] = Tile.FLOOR
    tiles[0, 0], tiles[2 * rows - 2, 2 * columns - 2] = Tile.START, Tile.GOAL_A
    return tiles


def _braided_maze(width: int, height: int, random: Random) -> Tiles:
    """A perfect maze with one more wall of each dead end knocked through."""
    tiles = _perfect_maze(width, height, random)
    maze = tiles[: height - 1 + height % 2, : width - 1 + width % 2]
    steps = np.array([(-1, 0), (0, 1), (1, 0), (0, -1)])
    y, x = np.mgrid[: len(maze) : 2, : maze.shape[1] : 2].reshape(2, -1, 1)
    outside = len(Tile)
    around = np.pad(maze, 1, constant_values=outside)[y + 1 + steps[:, 0], x + 1 + steps[:, 1]]
    dead_ends = (around == Tile.FLOOR).sum(axis=1) == 1
    dy, dx = steps[((around == Tile.WALL) * (1 + random.random(around.shape))).argmax(axis=1)].T
    maze[(y[:, 0] + dy)[dead_ends], (x[:, 0] + dx)[dead_ends]] = Tile.FLOOR
    return tiles


def _caves(width: int, height: int, random: Random) -> Tiles:
    """Noise smoothed by majority vote. Only the largest cave is kept, with the start and goal far apart in it."""
    from scipy.ndimage import convolve, label
    from scipy.sparse.csgraph import breadth_first_order

    cave = np.zeros((height, width), bool)
    while cave.sum() < cave.size / 4:
        rock = random.random(cave.shape) < _CAVE_ROCK_SHARE
        for _ in range(_CAVE_SMOOTHING_ROUNDS):
            rock = convolve(rock.astype(np.uint8), np.ones((3, 3), np.uint8), mode="constant", cval=1) >= 5
        labels, _ = label(~rock)
        cave = labels == 1 + np.bincount(labels.ravel(), minlength=2)[1:].argmax()
    tiles = np.where(cave, Tile.FLOOR, Tile.WALL).astype(np.uint8)
    start = int(cave.argmax())
    farthest = breadth_first_order(_links(cave), start, directed=False, return_predecessors=False)[-1]
    tiles.flat[start], tiles.flat[farthest] = Tile.START, Tile.GOAL_A
    return tiles


def _random_walls(width: int, height: int, random: Random) -> Tiles:
    inside = [random.integers(side // 2, max(side * 4 // 5, side // 2 + 1)) for side in (height, width)]
    return _strewn(width, height, random, {Tile.WALL: 0.2}, inside)


def _pits(width: int, height: int, random: Random) -> Tiles:
    return _strewn(width, height, random, {Tile.WALL: 0.1, Tile.PUNISHMENT: 0.05}, [height - 1, width - 1])


def _ice(width: int, height: int, random: Random) -> Tiles:
    from scipy.ndimage import gaussian_filter

    tiles = _strewn(width, height, random, {Tile.WALL: 0.1, Tile.PUNISHMENT: 0.03}, [height - 1, width - 1])
    cold = gaussian_filter(random.random(tiles.shape), 1.5)
    tiles[(cold > np.quantile(cold, 0.6)) & (tiles == Tile.FLOOR)] = len(Tile)
    return tiles


def _strewn(width: int, height: int, random: Random, shares: dict[Tile, float], goal: list[Any]) -> Tiles:
    """Tiles at random, with the start at the top left and the goal at [y, x]. What is cut off becomes wall."""
    from scipy.ndimage import label

    while True:
        chances = [1 - sum(shares.values()), *shares.values()]
        tiles = random.choice(np.array([Tile.FLOOR, *shares], np.uint8), (height, width), p=chances)
        tiles[0, 0] = tiles[tuple(goal)] = Tile.FLOOR
        labels, _ = label(tiles == Tile.FLOOR)
        if labels[0, 0] == labels[tuple(goal)]:
            tiles[(labels > 0) & (labels != labels[0, 0])] = Tile.WALL
            tiles[0, 0], tiles[tuple(goal)] = Tile.START, Tile.GOAL_A
            return tiles


def _keys_and_doors(width: int, height: int, random: Random) -> Tiles:
    """Rooms in a row. Each door's key is somewhere in the rooms before it."""
    tiles, doors = _empty_room(width, height, random), min(3, (width + 1) // 3 - 1)
    for door in range(doors):
        wall, key = (door + 1) * (width + 1) // (doors + 1) - 1, len(Tile) + 2 * door
        tiles[tuple(random.choice(np.argwhere(tiles[:, :wall] == Tile.FLOOR)))] = key
        tiles[:, wall] = Tile.WALL
        tiles[random.integers(height), wall] = key + 1
    return tiles


def _links(open_cells: NDArray[np.bool_]) -> Any:
    """The sparse graph that joins neighbouring open cells."""
    from scipy.sparse import csr_array

    numbers = np.arange(open_cells.size, dtype=np.int32).reshape(open_cells.shape)
    across, down = open_cells[:, :-1] & open_cells[:, 1:], open_cells[:-1] & open_cells[1:]
    first = np.concatenate([numbers[:, :-1][across], numbers[:-1][down]])
    second = np.concatenate([numbers[:, 1:][across], numbers[1:][down]])
    return csr_array((np.ones(len(first)), (first, second)), shape=(numbers.size, numbers.size))


_READY = ready_made()
GENERATORS = {
    "empty_room": Generator("Empty room", "Open floor from one corner to the opposite one.", _empty_room, 2, False),
    "four_rooms": Generator("Four rooms", "Four rooms joined by a door in each wall.", _four_rooms, 3, True),
    "perfect_maze": Generator("Perfect maze", "Exactly one path between any two tiles.", _perfect_maze, 3, True),
    "braided_maze": Generator("Braided maze", "A maze with loops and no dead ends.", _braided_maze, 3, True),
    "caves": Generator("Caves", "One winding cave, with the goal at its far end.", _caves, 6, True),
    "cliff": Generator("Cliff", "A row of punishments between the start and the goal.", _cliff, 3, False),
    "random_walls": Generator(
        "Random walls", "A fifth of the tiles are walls, and the goal lies in the interior.", _random_walls, 3, True
    ),
    "pits": Generator("Pits", "Scattered walls and punishments, where a slip is costly.", _pits, 3, True),
    "ice": Generator("Ice", "Patches of ice among scattered walls and punishments.", _ice, 3, True, _READY["Ice"]),
    "keys_and_doors": Generator(
        "Keys and doors",
        "Up to four rooms in a row, with a locked door between each two.",
        _keys_and_doors,
        5,
        True,
        tuple(kind for colour in ("Gold", "Red", "Blue") for kind in _READY[f"{colour} key and door"]),
    ),
}
