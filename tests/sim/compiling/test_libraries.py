import importlib
import sys

import pytest

from reloclab.compiling.content import is_users


@pytest.mark.parametrize(("name", "installed"), [("far_library", True), ("own_helpers", False)])
def test_a_library_is_known_by_its_record_wherever_it_is_installed(tmp_path, monkeypatch, name, installed):
    (tmp_path / name).mkdir()
    (tmp_path / name / "__init__.py").touch()
    if installed:
        (tmp_path / f"{name}-1.0.dist-info").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    try:
        assert is_users(importlib.import_module(name)) != installed
    finally:
        del sys.modules[name]
