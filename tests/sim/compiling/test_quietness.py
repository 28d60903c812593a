import colorama.initialise
import pytest
from numba.core.errors import TypingError

from reloclab.compiling import kernel


def test_compiling_never_swaps_the_standard_streams_which_other_threads_may_be_using(monkeypatch):
    swapped = []
    monkeypatch.setattr(colorama.initialise, "wrap_stream", lambda stream, *_: swapped.append(stream) or stream)
    with pytest.raises(TypingError):
        kernel(lambda number: len(number), cached=False)(1)
    assert not swapped
