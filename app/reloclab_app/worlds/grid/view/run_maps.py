"""One run's maps: the situation that the agent is in, a chosen one, or a few side by side."""

from collections.abc import Callable
from time import monotonic

from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QLabel, QVBoxLayout, QWidget

from reloclab.domains.grid.states import Situation
from reloclab.domains.grid.tiles import Tile, Tiles
from reloclab.domains.grid.world import GridWorld
from reloclab.learning.working import counted
from reloclab_app.widgets.layouts import stacked
from reloclab_app.widgets.small import Elided, dot, one_line
from reloclab_app.worlds.frames import FOLLOWABLE_SPEED, Frame, RunFrame
from reloclab_app.worlds.grid.drawing.arrows import ArrowLayer
from reloclab_app.worlds.grid.drawing.canvas import GridCanvas
from reloclab_app.worlds.grid.drawing.heat import HeatLayer
from reloclab_app.worlds.grid.painting.marks import ChangeLayer
from reloclab_app.worlds.grid.situations import GOALS, looks_and_patches, title_of
from reloclab_app.worlds.grid.view.agent import AgentLayer, journey_of
from reloclab_app.worlds.grid.view.choices import Limits, Probed
from reloclab_app.worlds.grid.view.state_marks import CANDIDATE_COLOUR, LOOP_COLOUR, MarkLayer

_LEAST_STAY = 0.8
"""While training is fast, a map follows the agent into another situation after this many seconds, not to flicker."""
_LONGEST_NAME = 30


class SituationMap(GridCanvas):
    def __init__(self, colour: str) -> None:
        super().__init__()
        self.probed: Probed | None = None
        self.number = 0
        """Of the situation on show."""
        self.situation: Situation | None = None
        self.inactive: frozenset[Tile] = frozenset()
        self.caption = Elided(role="muted")
        self.caption.setContentsMargins(10, 0, 0, 0)
        self.caption.hide()
        self.shading, self.changes = HeatLayer(""), ChangeLayer()
        self.shading.shows_legend = False
        self.agent, self.arrows = AgentLayer(colour, self.shading), ArrowLayer(self.shading)
        self.candidates, self.loops = MarkLayer(CANDIDATE_COLOUR, True), MarkLayer(LOOP_COLOUR, False)
        self.layers = [self.shading, self.arrows, self.candidates, self.loops, self.changes, self.agent]
        self._shown: object = None
        self.drag_pans = True
        self.setMinimumSize(60, 60)

    def show_values(self, limits: Limits | None) -> None:
        assert self.probed
        if (shown := (self.probed, self.number, limits)) == self._shown:
            return
        self._shown, probed = shown, self.probed
        self.situation = probed.world.situation(self.number)
        numbers, self.arrows.actions, self.candidates.marked, self.loops.marked = probed.on_map(self.number)[0]
        self.shading.title, self.shading.blank = probed.legend, probed.shading.blank
        self.shading.scale_name = probed.shading.scale
        self.shading.set_values(numbers, limits)
        self.caption.setText(title_of(self.situation))
        self.caption.setVisible(probed.world.situation_count > 1)
        self.setAccessibleDescription(self.caption.text())

    def show_tiles(self, world: GridWorld, tiles: Tiles) -> None:
        self.set_tiles(tiles, *looks_and_patches(world, self.situation, self.inactive))
        items = self.situation.items if self.situation and self.agent.is_here else ()
        self.agent.carried = list({kind.gives: kind for kind in world.kinds if kind.gives in items}.values())


class RunMaps(QWidget):
    def __init__(self, colour: str, adopt: Callable[[SituationMap], None]) -> None:
        """`adopt` is given each map as it is made."""
        super().__init__()
        self._colour, self._adopt = colour, adopt
        self.maps: list[SituationMap] = []
        self.title, self.tally = one_line("", "heading"), Elided(role="muted")
        self._followed = 0, 0.0
        swatch = QLabel()
        swatch.setPixmap(dot(colour))
        top = QHBoxLayout()
        top.setContentsMargins(10, 0, 0, 0)
        top.setSpacing(6)
        for widget in (swatch, self.title, self.tally):
            top.addWidget(widget, int(widget is self.tally))
        self.row = QBoxLayout(QBoxLayout.Direction.LeftToRight)
        self.row.setSpacing(4)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        layout.addLayout(top)
        layout.addLayout(self.row, 1)
        self._keep_maps(1)

    def show_name(self, name: str) -> None:
        self.title.setText(name if len(name) < _LONGEST_NAME else f"{name[: _LONGEST_NAME - 2]}…")
        for canvas in self.maps:
            canvas.setAccessibleName(f"Map of {name}")

    def show_run(self, run: RunFrame, frame: Frame, situations: list[int], trail: bool) -> None:
        """With no `situations`, one map follows the agent."""
        probed: Probed = run.probed
        journey, followable = journey_of(run, frame.greedy_step), frame.speed <= FOLLOWABLE_SPEED
        number, since = self._followed
        if followable or run.greedy or monotonic() - since > _LEAST_STAY or number >= probed.world.situation_count:
            self._followed = min(journey.situation, probed.world.situation_count - 1), monotonic()
        shown = situations or [self._followed[0]]
        self._keep_maps(len(shown))
        for number, canvas in zip(shown, self.maps, strict=True):
            canvas.probed, canvas.number = probed, number
            canvas.inactive = _found_inactive(probed.world, run, frame)
            agent = canvas.agent
            agent.journey, agent.shows_trail, agent.followable = journey, trail or run.greedy is not None, followable
            agent.situation, agent.follows = number, not situations
        self.show_name(run.condition.method.name)
        if run.greedy:
            self.tally.setText(f"greedy step {min(frame.greedy_step, len(run.greedy.actions)):,}")
        else:
            jumps = f" · {counted(run.relocations, 'relocation')}"
            self.tally.setText(f"episode {run.episodes:,}{jumps if run.condition.method.relocates else ''}")

    def _keep_maps(self, count: int) -> None:
        while len(self.maps) > count:
            holder = self.maps.pop().parentWidget()
            assert holder
            self.row.removeWidget(holder)
            holder.hide()
            holder.deleteLater()
        while len(self.maps) < count:
            self.maps.append(canvas := SituationMap(self._colour))
            self.row.addWidget(stacked(canvas.caption, canvas, spacing=2), 1)
            self._adopt(canvas)


def _found_inactive(world: GridWorld, run: RunFrame, frame: Frame) -> frozenset[Tile]:
    """The hidden goals that an agent with no memory has found to be inactive in this episode."""
    if not world.rules.hides_goal or world.rules.memory:
        return frozenset()
    if run.greedy:
        passed = run.greedy.snapshots[: frame.greedy_step + 1]
    else:
        endings = run.steps["ending"].nonzero()[0]
        passed = run.states[endings[-1] + 1 if len(endings) else 0 :, 1]
    _, y, x = world.locate(passed)
    idle = [tile for name, tile in GOALS.items() if len(passed) and name != world.active_goal(passed[-1])]
    return frozenset(tile for tile in idle if (world.tiles[y, x] == tile).any())
