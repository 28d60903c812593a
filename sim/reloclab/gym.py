"""The lab's worlds as Gymnasium environments. Importing this module registers them."""

import copy
from pathlib import Path
from typing import Any

import gymnasium
from gymnasium.spaces import Discrete

from reloclab.domains.bicycle.world import Bicycle
from reloclab.domains.domain import CONTINUES, CUT, Domain
from reloclab.domains.grid.mapfile import load_map
from reloclab.domains.grid.world import GridWorld
from reloclab.engine.episode import Episode
from reloclab.errors import InputError
from reloclab_resources import built_in


class DomainEnv(gymnasium.Env[Any, Any]):
    """An observation is the number of the state that the lab's learners see. The reward floor truncates."""

    def __init__(self, domain: Domain, render_mode: str | None = None) -> None:
        domain.check_ready()
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise InputError(f'there is no render mode "{render_mode}"')
        self.domain, self.render_mode = domain, render_mode
        self.observation_space = Discrete(domain.state_count)
        self.action_space = Discrete(len(domain.action_names))
        self._episode: Episode | None = None

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self._episode = self._new_episode()
        return self._episode.observation, {}

    def step(self, action: Any) -> tuple[int, float, bool, bool, dict[str, Any]]:
        episode = self._current()
        reward = episode.step(action)
        return episode.observation, reward, episode.ending not in (CONTINUES, CUT), episode.ending == CUT, {}

    def snapshot(self) -> Episode:
        """The whole present state, with what the agent cannot see and the return so far."""
        return _copy(self._current())

    def restore(self, snapshot: Episode, *, replay: bool = False) -> int:
        """Go back to a snapshot and return its observation. Chance falls anew from there, unless this is a replay."""
        if snapshot.domain != self.domain:
            raise InputError("the snapshot is from another world")
        self._episode = episode = _copy(snapshot) if replay else self._new_episode()
        episode.snapshot[:] = snapshot.snapshot
        episode.steps, episode.total_reward, episode.ending = snapshot.steps, snapshot.total_reward, snapshot.ending
        return episode.observation

    def _new_episode(self) -> Episode:
        return Episode(self.domain, int(self.np_random.integers(2**63)))

    def _current(self) -> Episode:
        if self._episode is None:
            raise gymnasium.error.ResetNeeded("call reset first")
        return self._episode


class GridEnv(DomainEnv):
    metadata = {"render_modes": ["ansi"], "render_fps": 4}  # noqa: RUF012 - as Gymnasium declares it

    def __init__(
        self, map: str | Path | GridWorld = "maze-50", render_mode: str | None = None, **rules: object
    ) -> None:
        world = map if isinstance(map, GridWorld) else load_map(map)
        self.world = world.changed(**rules)
        super().__init__(self.world, render_mode)

    def render(self) -> Any:
        """The map as text, with @ for the agent and $ for each box. What has been picked up shows as floor."""
        if self.render_mode is None:
            return None
        world = self.world
        number, agent_y, agent_x = map(int, world.locate(self._current().snapshot))
        situation = world.situation(number)
        taken = [kind.symbol for kind in world.kinds if kind.gives in situation.items]
        shown = dict.fromkeys(taken, ".") | {
            kind.symbol: "o" if kind.box_target else "." for kind in world.kinds if kind.box
        }
        rows = [list(row) for row in world.text.translate(str.maketrans(shown)).split()]
        for symbol, cells in ((".", situation.spent), ("$", situation.boxes), ("@", [(agent_x, agent_y)])):
            for x, y in cells:
                rows[y][x] = symbol
        return "".join("".join(row) + "\n" for row in rows)


class BicycleEnv(DomainEnv):
    def __init__(self, render_mode: str | None = None, **settings: object) -> None:
        super().__init__(Bicycle.parse(settings), render_mode)


def _copy(episode: Episode) -> Episode:
    twin = copy.copy(episode)
    twin.snapshot = episode.snapshot.copy()
    return twin


gymnasium.register("reloclab/Bicycle-v0", f"{__name__}:BicycleEnv")
gymnasium.register("reloclab/Grid-v0", f"{__name__}:GridEnv")
for _name in built_in("maps"):
    gymnasium.register(f"reloclab/{_name}-v0", f"{__name__}:GridEnv", kwargs={"map": _name})
