import numpy as np

from reloclab.domains.grid.tiles import MAX_SIDE
from reloclab.experiments.watching.packing import packed


def test_a_map_is_copied_and_a_large_table_is_shared():
    tiles, table = np.ones((MAX_SIDE, MAX_SIDE), np.uint8), np.arange(1e6)
    tiles_again, table_again = packed((tiles, table))()
    assert np.array_equal(tiles_again, tiles) and not np.shares_memory(tiles_again, tiles)
    assert np.array_equal(table_again, table) and np.shares_memory(table_again, table)
