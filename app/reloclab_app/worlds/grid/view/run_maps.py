"""One run's maps: one for each state of its memory."""

from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QLabel, QVBoxLayout, QWidget

from reloclab.domains.grid.tiles import Tile
from reloclab.domains.grid.world import GridWorld
from reloclab_app.watch.frames import Frame, RunFrame
from reloclab_app.watch.labels import Elided, dot, one_line
from reloclab_app.watch.pacing import FOLLOWABLE_SPEED
from reloclab_app.worlds.grid.drawing.arrows import ArrowLayer
from reloclab_app.worlds.grid.drawing.canvas import GridCanvas
from reloclab_app.worlds.grid.view.agent import AgentLayer, journey_of
from reloclab_app.worlds.grid.view.choices import Probed
from reloclab_app.worlds.grid.view.layers import CANDIDATE_COLOUR, LOOP_COLOUR, MarkLayer, ShadingLayer

_MEMORY_TITLES = {"none": "No goal tried yet", "a": "A tried, and inactive", "b": "B tried, and inactive"}
_GOALS = {"a": Tile.GOAL_A, "b": Tile.GOAL_B}


class MemoryMap(GridCanvas):
    def __init__(self, colour: str, memory: int) -> None:
        super().__init__()
        self.memory = memory
        self.shading, self.agent = ShadingLayer(), AgentLayer(colour, memory)
        self.arrows = ArrowLayer(self.shading)
        self.candidates, self.loops = MarkLayer(CANDIDATE_COLOUR, True), MarkLayer(LOOP_COLOUR, False)
        self.layers = [self.shading, self.arrows, self.candidates, self.loops, self.agent]
        self.drag_pans = True
        self.setMinimumSize(60, 60)

    def show_probed(self, probed: Probed, limits: tuple[float, float] | None) -> None:
        numbers, self.shading.triangles, self.arrows.actions, self.candidates.marked, self.loops.marked = (
            None if array is None else array[self.memory]
            for array in (probed.numbers, probed.triangles, probed.arrows, probed.candidates, probed.loops)
        )
        self.shading.title, self.shading.blank = probed.shading.legend, probed.shading.blank
        self.shading.scale = probed.shading.scale
        self.shading.set_values(numbers, limits)


class Lane(QWidget):
    def __init__(self, name: str, colour: str, world: GridWorld) -> None:
        super().__init__()
        memories = world.rules.memories
        self.maps = [MemoryMap(colour, memory) for memory in range(len(memories))]
        self.tally = Elided(role="muted")
        self._probed: object = None
        swatch, title = QLabel(), one_line(name if len(name) < 30 else f"{name[:28]}…", "heading")
        swatch.setPixmap(dot(colour))
        top = QHBoxLayout()
        top.setContentsMargins(10, 0, 0, 0)
        top.setSpacing(6)
        for widget in (swatch, title, self.tally):
            top.addWidget(widget, int(widget is self.tally))
        self.row = QBoxLayout(QBoxLayout.Direction.LeftToRight)
        self.row.setSpacing(4)
        for memory, canvas in zip(memories, self.maps, strict=True):
            canvas.set_tiles(world.tiles)
            canvas.setAccessibleName(f"Map of {name}" + (f": {_MEMORY_TITLES[memory]}" if len(memories) > 1 else ""))
            column = QVBoxLayout()
            column.setSpacing(2)
            if len(memories) > 1:
                caption = Elided(_MEMORY_TITLES[memory], "muted")
                caption.setContentsMargins(10, 0, 0, 0)
                column.addWidget(caption)
            column.addWidget(canvas, 1)
            self.row.addLayout(column, 1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        layout.addLayout(top)
        layout.addLayout(self.row, 1)

    def show_run(self, run: RunFrame, frame: Frame, limits: tuple[float, float] | None, trail: bool) -> None:
        world, journey = run.condition.domain, journey_of(run, frame.greedy_step)
        assert isinstance(world, GridWorld)
        for memory, canvas in zip(world.rules.memories, self.maps, strict=True):
            if run.probed is not self._probed:
                canvas.show_probed(run.probed, limits)
            canvas.agent.journey, canvas.agent.shows_trail = journey, trail or run.greedy is not None
            canvas.agent.followable = frame.speed <= FOLLOWABLE_SPEED
            canvas.inactive_tiles = _inactive(world, memory, run, frame)
            canvas.update()
        self._probed = run.probed
        if run.greedy:
            self.tally.setText(f"greedy step {min(frame.greedy_step, len(run.greedy.actions)):,}")
        else:
            jumps = f"{run.relocations:,} relocation{'' if run.relocations == 1 else 's'}"
            self.tally.setText(
                f"episode {run.episodes:,} · {jumps if run.condition.method.relocates else 'never relocates'}"
            )


def _inactive(world: GridWorld, memory: str, run: RunFrame, frame: Frame) -> frozenset[Tile]:
    """The goals that the agent has found to be inactive, or that never pay."""
    if not world.rules.hides_goal:
        return frozenset(tile for name, tile in _GOALS.items() if world.rules.active_goals not in (name, "both"))
    if world.rules.memory:
        return frozenset([_GOALS[memory]] if memory in _GOALS else [])
    if run.greedy:
        passed = run.greedy.snapshots[: frame.greedy_step + 1]
    else:
        endings = run.steps["ending"].nonzero()[0]
        passed = run.states[endings[-1] + 1 if len(endings) else 0 :, 1]
    _, y, x = world.locate(passed)
    idle = [tile for name, tile in _GOALS.items() if len(passed) and name != world.active_goal(passed[-1])]
    return frozenset(tile for tile in idle if (world.tiles[y, x] == tile).any())
