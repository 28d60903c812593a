"""All that is needed to read a study's runs, as plain data. So results open without the code that made them."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, model_validator

from reloclab.domains.domain import Measure
from reloclab.experiments.experiment import Experiment
from reloclab.experiments.experimentfile import companions, format_experiment
from reloclab.experiments.storage.identity import Describer, hash_of
from reloclab.experiments.sweeps import Arm, format_value, settings_of
from reloclab.version import __version__

STORE_FORMAT = 2
Key = Annotated[str, Field(pattern="^[0-9a-f]{16}$")]
Count = Annotated[int, Field(ge=1, le=10**15)]


class _Plain(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class ArmOutline(_Plain):
    """One curve of a study."""

    label: str
    name: str
    settings: dict[str, Any]
    world: str
    reference: int | None
    key: Key
    """The folder of its runs."""
    task: Key
    measure: Measure
    unit: Literal["steps", "episodes"]
    """What the budget and the checkpoints count."""
    budget: Count
    every: Count
    cost: float
    changes: tuple[Count, ...]
    """The charged steps at which the world changes."""
    has_goal: bool

    @property
    def checkpoint_count(self) -> int:
        return math.ceil(self.budget / self.every)

    @property
    def checkpoints(self) -> NDArray[np.int64]:
        return np.minimum(np.arange(1, self.checkpoint_count + 1) * self.every, self.budget)

    @property
    def variant(self) -> str:
        """Its label without its world."""
        return self.label.removeprefix(f"{self.world}: ") if self.world else self.label


class Trial(_Plain):
    """A method with one combination of tuned values. `low` and `high` are its score's 95% interval."""

    method: str
    settings: dict[str, Any]
    runs: int
    """In each world. It has fewer than the others if it was dropped early."""
    score: float | None
    low: float | None
    high: float | None
    diverged: bool
    chosen: bool

    @property
    def words(self) -> str:
        return ", ".join(f"{name} = {format_value(value)}" for name, value in self.settings.items())


class Outline(_Plain):
    format: int = STORE_FORMAT
    version: str = __version__
    """The release that computed the runs."""
    experiment: str
    """Its file."""
    tuned: str = ""
    """With [tune], the file with the chosen settings in place of that table, once they are chosen."""
    searching: bool = False
    """Whether the arms are still those of the tuning."""
    runs: Annotated[int, Field(ge=1, le=10**6)]
    threshold: float | None
    recorded: tuple[str, ...]
    """What the runs hold beyond the usual: see `Quantity.needs`."""
    swept: tuple[str, ...]
    labels: dict[str, str]
    symbols: dict[str, str]
    """Of the swept and the tuned settings."""
    arms: Annotated[tuple[ArmOutline, ...], Field(min_length=1)]
    conditions: dict[str, tuple[str, dict[str, Any]]]
    """By key, the label and the description of all that another experiment must have to continue this one."""
    code: dict[str, str] = {}
    """The hash of each kind that is not built in."""
    sources: dict[str, str] = {}
    """Copies of the files that hold those kinds. They are never run."""
    companions: tuple[Annotated[str, Field(pattern=r"^\w[\w.-]*$")], ...] = ()
    """The files beside experiment.toml that hold a large world."""
    trials: tuple[Trial, ...] = ()
    tuned_by: str = ""
    """What the trials' scores are, in words."""
    yardsticks: dict[str, tuple[float | None, ...]] = {}
    """The optimal and the random policy's scores in each version of a world, as far as they have been worked out."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        tables = [*(arm.settings for arm in self.arms), *(trial.settings for trial in self.trials)]
        if any(not 0 <= (arm.reference or 0) < len(self.arms) for arm in self.arms):
            raise ValueError("a reference is out of range")
        if any(table.keys() - self.labels.keys() for table in tables):
            raise ValueError("a setting has no label")
        return self


def outline_of(experiment: Experiment, keys: Sequence[str] = ()) -> Outline:
    """With [tune], it is of the search. `keys` name the arms' folders where an earlier release did so."""
    describer = Describer(experiment.exact)
    arms, conditions, ran = experiment.arms(), {}, experiment
    if experiment.tune:
        untuned = [(arm.label, describer.run(arm.condition) | {"tune": True}) for arm in arms]
        conditions = {hash_of(description): (label, description) for label, description in untuned}
        arms, describer, ran = experiment.search_arms(), Describer(), experiment.search()
    descriptions = [describer.run(arm.condition) for arm in arms]
    keys = keys or list(map(hash_of, descriptions))
    conditions |= {key: (arm.label, one) for key, arm, one in zip(keys, arms, descriptions, strict=True)}
    recorded = {"total_reward": True, "episode_log": ran.episodes, "exact": ran.exact, "worlds": ran.worlds}
    owners = {name: arm for arm in arms for name in arm.settings}
    varied = {name: settings_of(arm.condition).get(name) for name, arm in owners.items()}
    return Outline(
        experiment=format_experiment(experiment),
        searching=experiment.tune is not None,
        runs=ran.runs,
        threshold=ran.threshold,
        recorded=tuple(name for name, present in recorded.items() if present),
        swept=tuple(ran.sweep),
        labels={name: setting.label if setting else name for name, setting in varied.items()},
        symbols={name: setting.symbol for name, setting in varied.items() if setting},
        arms=tuple(_outline(arm, key, describer) for arm, key in zip(arms, keys, strict=True)),
        conditions=conditions,
        companions=tuple(companions(experiment)),
        code={name: code.digest for name, code in describer.code.items()},
        sources={name: text for code in describer.code.values() for name, text in code.sources.items()},
    )


def _outline(arm: Arm, key: str, describer: Describer) -> ArmOutline:
    condition = arm.condition
    return ArmOutline(
        label=arm.label,
        name=arm.name,
        settings=arm.settings,
        world=arm.world,
        reference=arm.reference,
        key=key,
        task=describer.task(condition),
        measure=condition.measure,
        unit="episodes" if condition.episodes else "steps",
        budget=condition.budget,
        every=condition.test.every,
        cost=condition.effective_cost,
        changes=tuple(change.at for change in condition.changes),
        has_goal=condition.domain.has_goal,
    )
