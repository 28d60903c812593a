import numpy as np

from reloclab_app.worlds.grid.view.learnt import Learnt
from watching import BASELINE, race_in


def test_maps_show_what_was_learnt_and_leave_the_rest_blank():
    race = race_in("S...A", BASELINE, slip_probability=0)
    for action in (0, 2, 3, 1, 0, 2, 1, 3, 3):
        race.step(action)
    maps = Learnt(race.watched)
    np.testing.assert_array_equal(maps.visits(), [4, 4, 1, np.nan, np.nan])
    # Up, down and right cost 0.5 in the second tile; left led to a tile already worth −0.5.
    np.testing.assert_array_equal(maps.action_values()[1], [-0.5, -0.5, -0.5, -0.75])
    np.testing.assert_array_equal(maps.values(), [-0.5, -0.5, 0, np.nan, np.nan])
    assert maps.best_actions().tolist() == [0b1111, 0b0111, 0b0111, 0, 0]
    errors = maps.errors(race.watched.domain.solve().values)
    np.testing.assert_allclose(errors, [2.5, 1.5, 1, np.nan, np.nan])
    assert maps.uncertainties() is None and not maps.candidates().any()
    assert maps.describe(0, 1, 0, None) == "(1, 0) · Q ↑−0.5 →−0.5 ↓−0.5 ←−0.75 · visits 4"


def test_a_loop_is_marked_and_the_way_into_it_is_not():
    race = race_in("S...A", BASELINE, slip_probability=0)
    race.advance()
    assert not Learnt(race.watched).loops().any()
    race.watched.parts.values.q[2, 3] = 5
    assert Learnt(race.watched).loops().tolist() == [False, True, True, False, False]
