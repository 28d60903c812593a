"""Which curves a figure has, and how they are shared out among small panels."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from reloclab.experiments.storage.outline import ArmOutline
from reloclab.experiments.storage.stored_results import StoredResults
from reloclab.experiments.sweeps import format_value

MOST_IN_PANEL = 16


class Curve(NamedTuple):
    results: StoredResults
    arm: int
    label: str
    look: int
    """Which colour and dashes it has."""

    @property
    def outline(self) -> ArmOutline:
        return self.results.arms[self.arm]


def curves_of(studies: Sequence[StoredResults], names: Sequence[str] = ()) -> list[Curve]:
    curves: list[Curve] = []
    for number, results in enumerate(studies):
        prefix = f"{names[number] if names else number + 1}: " if len(studies) > 1 else ""
        curves += [Curve(results, i, prefix + arm.label, len(curves) + i) for i, arm in enumerate(results.arms)]
    return curves


def panels_of(curves: Sequence[Curve]) -> dict[str, list[Curve]]:
    """By title: one for each world, and for each value of so many swept settings that none is crowded."""
    panels: dict[str, list[Curve]] = {}
    for curve in curves:
        panels.setdefault(curve.outline.world, []).append(curve)
    names = [name for name, _ in Counter(name for curve in curves for name in curve.outline.settings).most_common()]
    split: list[str] = []
    # One setting is always left to vary within a panel.
    while max(map(len, panels.values())) > MOST_IN_PANEL and len(split) + 1 < len(names):
        split.append(name := names[len(split)])
        panels = {
            ", ".join(filter(None, [title, value])): part
            for title, own in panels.items()
            for value, part in _split(own, name).items()
        }
    if list(panels) == [""]:
        return panels
    # A method keeps its look whichever of the others are hidden.
    alone = not split and len({id(curve.results) for curve in curves}) == 1
    variants = dict.fromkeys(arm.variant for arm in curves[0].results.arms if alone)
    looks = {variant: look for look, variant in enumerate(variants)}

    def within_panel(curve: Curve) -> Curve:
        arm = curve.outline
        kept = ", ".join(_setting(curve, name) for name in arm.settings if name not in split)
        label = curve.label.removesuffix(arm.label) + (f"{arm.name} ({kept})" if kept else arm.name)
        return curve._replace(label=label, look=looks.setdefault(label, len(looks)))

    return {title: [within_panel(curve) for curve in own] for title, own in panels.items()}


def _split(curves: Sequence[Curve], name: str) -> dict[str, list[Curve]]:
    """A curve whose method lacks the setting is in every part."""
    values = [_setting(curve, name) for curve in curves]
    pairs = list(zip(curves, values, strict=True))
    distinct = list(dict.fromkeys(filter(None, values))) or [""]
    return {value: [curve for curve, own in pairs if own in ("", value)] for value in distinct}


def _setting(curve: Curve, name: str) -> str:
    if name not in curve.outline.settings:
        return ""
    return f"{curve.results.outline.symbols.get(name) or name} = {format_value(curve.outline.settings[name])}"
