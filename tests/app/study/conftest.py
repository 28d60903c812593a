import pytest

from studies import small_experiment
from study_driving import Researcher


@pytest.fixture
def researcher(window, user, qtbot):
    window.lab.open_experiment(small_experiment(), "small")
    return Researcher(window, user, qtbot)


@pytest.fixture
def next_day(launch, user, qtbot):
    """Launches another window, with the same data folder."""
    return lambda: Researcher(launch(), user, qtbot)
