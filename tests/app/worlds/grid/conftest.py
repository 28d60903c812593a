import pytest

from map_driving import Mapper


@pytest.fixture
def mapper(window, user):
    return Mapper(window, user)


@pytest.fixture
def solved(mapper, qtbot):
    """Waits for the checks and the solution, which may have to be compiled first."""
    return lambda: qtbot.waitUntil(lambda: mapper.grid.analysis.up_to_date)
