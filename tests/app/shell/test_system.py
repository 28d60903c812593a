import sys

import pytest

from reloclab_app import launch
from reloclab_app.shell import system

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux lacks libraries")


@pytest.fixture(autouse=True)
def on_x11(monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(sys, "argv", ["reloclab-app"])


def test_a_missing_library_is_named_with_its_package(monkeypatch, capsys):
    monkeypatch.setitem(system.X11_LIBRARIES, "libxcb-absent.so.9", "libxcb-absent9")
    assert launch.main() == 1
    message = capsys.readouterr().err
    assert "lacks libxcb-absent.so.9." in message and "sudo apt install libxcb-absent9\n" in message


def test_no_screen_is_explained(monkeypatch, capsys):
    monkeypatch.delenv("DISPLAY", raising=False)
    assert launch.main() == 1
    assert "DISPLAY is not set" in capsys.readouterr().err
