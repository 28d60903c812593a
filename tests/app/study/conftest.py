import pytest

from reloclab_app.model.lab import Lab
from reloclab_app.shell.window import MainWindow
from studies import small_experiment
from study_driving import Researcher


@pytest.fixture
def researcher(window, user, qtbot):
    window.lab.open_experiment(small_experiment(), "small")
    return Researcher(window, user, qtbot)


@pytest.fixture
def next_day(show, user, qtbot):
    """Launches another window, with the same data folder."""
    return lambda: Researcher(show(MainWindow(Lab(small_experiment(), "small")), (1280, 720)), user, qtbot)
