"""From a domain's kind to its views: `VIEWS` in worlds/<kind>/views.py, or else the general ones."""

import pkgutil
from functools import cache
from importlib import import_module
from importlib.util import find_spec

import reloclab_app.worlds
from reloclab_app.worlds.views import Views

_GENERAL = "general"


def views_of(kind: str) -> Views:
    views: Views = import_module(f"reloclab_app.worlds.{kind if kind in _folders() else _GENERAL}.views").VIEWS
    return views


def all_views() -> list[Views]:
    return [views_of(kind) for kind in _folders()]


@cache
def _folders() -> list[str]:
    folders = (module.name for module in pkgutil.iter_modules(reloclab_app.worlds.__path__) if module.ispkg)
    return [folder for folder in folders if find_spec(f"reloclab_app.worlds.{folder}.views")]
