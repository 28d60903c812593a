"""An experiment: methods to compare in one world or several, over many runs."""

from collections import Counter
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from pydantic import ConfigDict, Field, InstanceOf, model_validator

from reloclab.domains.domain import Domain
from reloclab.engine.condition import Change, Condition, Testing
from reloclab.engine.method import Method, cost_setting
from reloclab.errors import InputError
from reloclab.experiments import picks
from reloclab.experiments.sweeps import Arm, Sweep, Sweepable, expand, plain, settings_of, tidy_sweep
from reloclab.experiments.worlds import World, moved_changes, parse_changes, parse_worlds
from reloclab.files import naming
from reloclab.learning import override_learner
from reloclab.learning.learner import Learner
from reloclab.learning.q_learning import QLearning
from reloclab.settings import LARGEST_NUMBER, Settings, setting

MAX_STUDY_ARMS = 100_000


class Tuning(Settings):
    """The search that each method gets before the comparison. Tables give its lists beside its other keys."""

    lists: Sweep
    runs: int | None = setting(
        None, "Tuning runs", "The runs of each combination in each world. Unset, the experiment's.", ge=1, le=10**6
    )
    worlds: tuple[InstanceOf[World], ...] = ()
    """With none, the experiment's."""
    drop_early: bool = setting(True, "Drop early", "Stop running combinations that are clearly behind the best.")

    @classmethod
    def arrange(cls, table: dict[str, Any]) -> dict[str, Any]:
        flat = {name: table.pop(name) for name in list(table) if name not in cls.model_fields}
        if not (lists := tidy_sweep(table.get("lists", {})) | tidy_sweep(flat)):
            raise InputError("list the values to try, such as alpha = [0.1, 0.5, 1]")
        with naming("worlds"):
            return table | {"lists": lists, "worlds": parse_worlds(table.get("worlds", ()), {}, Path())}


class Experiment(Settings):
    """The domain may be an unfinished map; `arms` checks that everything can run."""

    model_config = ConfigDict(arbitrary_types_allowed=True)

    domain: Domain
    """With `worlds`, the first of them."""
    methods: tuple[Method, ...] = Field((Method(name="Baseline"),), min_length=1)
    """The first is the one that the others are compared with."""
    steps: int | None = setting(None, "Budget", "The charged steps in each run.", ge=1, le=10**12)
    episodes: int | None = setting(
        None, "Episodes", "A budget of training episodes, in place of steps, where no method relocates.", ge=1, le=10**9
    )
    episode_limit: int | None = setting(
        None, "Longest training episode", "A training episode is cut after this many steps.", ge=1, le=10**12
    )
    runs: int = setting(30, "Runs", "How many times each method learns from scratch.", ge=1, le=10**6)
    seed: int = setting(0, "Seed", "The same seed gives the same numbers.", ge=0, lt=2**63)
    cost: float = cost_setting(0.0)
    learner: Learner = QLearning()
    test: Testing = Testing()
    threshold: float | None = setting(
        None,
        "Arrival threshold",
        "Also report when each run's smoothed performance reaches this and stays there.",
        ge=-LARGEST_NUMBER,
        le=LARGEST_NUMBER,
    )
    exact: bool = setting(
        False, "Exact measures", "At each test, also compare the values and the greedy policy with the exact solution."
    )
    changes: tuple[InstanceOf[Change], ...] = ()
    worlds: tuple[InstanceOf[World], ...] = ()
    sweep: Sweep = Field(default_factory=dict)
    """Lists of values by the name of a setting. Each method runs with every combination of those that it has."""
    tune: Tuning | None = None
    picked: dict[str, Any] = Field(default_factory=dict)
    """The values that the lab chose, by their names in `picks.PICKABLE`. Another world gets its own."""

    @classmethod
    def arrange(cls, table: dict[str, Any]) -> dict[str, Any]:
        with naming("worlds"):
            worlds = table["worlds"] = parse_worlds(table.get("worlds", ()), {}, Path())
        if worlds:
            table["domain"] = worlds[0].domain
        if isinstance(table.get("learner"), str):
            table["learner"] = {"kind": table["learner"]}
        if isinstance(domain := table.get("domain"), Domain):
            table = picks.with_picks(table, domain)
            table["changes"] = parse_changes(table.get("changes", ()), domain, Path())
        if isinstance(table.get("learner"), dict):
            with naming("learner"):
                table["learner"] = override_learner(QLearning(), table["learner"])
        with naming("sweep"):
            table["sweep"] = tidy_sweep(table.get("sweep", {}))
        return table

    @model_validator(mode="after")
    def _check(self) -> Self:
        if repeated := [name for name, count in Counter(method.name for method in self.methods).items() if count > 1]:
            raise InputError(f'two methods are named "{repeated[0]}", and names must differ')
        if self.steps is not None and self.episodes is not None:
            raise InputError("give a budget as either steps or episodes, not both")
        if self.tune and (both := self.tune.lists.keys() & self.sweep.keys()):
            raise InputError(f'"{min(both)}" is both tuned and swept. Take it out of one of the two')
        return self

    def changed(self, /, **changes: object) -> Self:
        """A validated copy. What the lab picked follows a new world or budget, and `steps=None` has it pick one."""
        table: dict[str, Any] = dict(self) | changes
        table["picked"] = {name: value for name, value in table["picked"].items() if name not in changes}
        again: set[str] = set()
        for given, other in (("steps", "episodes"), ("episodes", "steps")):
            if changes.get(given) is not None and other not in changes and table[other] is not None:
                table[other] = None
                again |= set() if "test" in changes else {"every"}
        if "domain" in changes and "worlds" not in changes and self.worlds:
            table["worlds"] = (World(self.worlds[0].name, table["domain"]), *self.worlds[1:])
        result = self.parse(picks.without(table, again))
        if result.domain is not self.domain:
            return result.picking(*result.picked)
        return result.picking("every") if "every" in result.picked and result.budget != self.budget else result

    def picking(self, *names: str) -> Self:
        """A copy in which the lab picks these values, whoever set them before."""
        table = dict(self) | ({"episodes": None} if "steps" in names else {})
        return self.parse(picks.without(table, names)) if names else self

    def as_picked(self) -> Self:
        """The same values, but as the lab's own, so that another world picks again."""
        return self.parse(dict(self) | {"picked": {name: plain(one) for name, one in picks.stated(dict(self)).items()}})

    def in_world(self, domain: Domain) -> Self:
        """In this one world, with the timed changes made to it."""
        return self.changed(domain=domain, worlds=(), changes=moved_changes(self.changes, self.domain, domain))

    @property
    def budget(self) -> int:
        """Charged steps, or episodes."""
        return self.episodes or self.steps or 0

    @property
    def domains(self) -> list[Domain]:
        """All that it runs or tunes in, as they are at the start."""
        tuned_in = self.tune.worlds if self.tune else ()
        return [self.domain, *(world.domain for world in (*self.worlds[1:], *tuned_in))]

    def condition(self, method: Method) -> Condition:
        """One method in `domain`, as it stands before any sweep or tuning."""
        shared = ("steps", "episodes", "episode_limit", "learner", "cost", "test", "seed", "changes")
        with naming(f'method "{method.name}"') if method.learner or method.cost is not None else nullcontext():
            return Condition(self.domain, method, **{name: getattr(self, name) for name in shared})

    def conditions(self) -> list[Condition]:
        """One for each curve, with the curve's label as its method's name."""
        if self.tune:
            raise InputError("tune: the settings are not chosen until it has run. Use results.condition(method)")
        return [
            arm.condition
            if arm.label == arm.name
            else replace(arm.condition, method=arm.condition.method.changed(name=arm.label[:200]))
            for arm in self.arms()
        ]

    def arms(self) -> list[Arm]:
        """One for each world, method and combination of swept values, before any tuning."""
        return self._arms("sweep")

    def search_arms(self) -> list[Arm]:
        """Those of `search`."""
        return self.search()._arms("tune")

    def _arms(self, place_of_lists: str) -> list[Arm]:
        if not self.worlds:
            conditions = [self.condition(method) for method in self.methods]
            with naming(place_of_lists):
                return expand(conditions, self.sweep)
        arms: list[Arm] = []
        for place, (name, domain) in enumerate(self.worlds):
            with naming(f'world "{name}"'):
                alone = self.in_world(domain) if place else self.changed(worlds=())
                arms += [arm.placed(name, len(arms)) for arm in alone._arms(place_of_lists)]
            if len(arms) * len(self.worlds) > MAX_STUDY_ARMS * (place + 1):
                raise InputError(f"worlds: they make more than the limit of {MAX_STUDY_ARMS:,} curves")
        return arms

    def search(self) -> Self:
        """The experiment that tuning runs: each method with every combination, on seeds of its own."""
        if self.tune is None:
            raise InputError("the experiment has no [tune] table")
        with naming("tune"):
            known = self.sweepable()
            if fixed := [name for name in self.tune.lists if name in known and known[name].owner == "domain"]:
                raise InputError(f'"{fixed[0]}" belongs to the world, which all methods must share. Sweep it instead')
        worlds = self.tune.worlds or self.worlds
        changes = moved_changes(self.changes, self.domain, worlds[0].domain) if worlds else self.changes
        own = {"runs": self.tune.runs or self.runs, "seed": self.seed ^ 2**62, "worlds": worlds, "changes": changes}
        return self.changed(tune=None, sweep=self.tune.lists, exact=False, **own)

    def sweepable(self) -> dict[str, Sweepable]:
        """Every setting that some method has, by name."""
        found: dict[str, Sweepable] = {}
        for method in reversed(self.methods):
            found = settings_of(self.condition(method)) | found
        return dict(sorted(found.items(), key=lambda item: ("method", "learner", "domain").index(item[1].owner)))
