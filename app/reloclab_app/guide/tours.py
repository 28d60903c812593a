"""The guided tours, for what no lesson shows. A step points at a real control by its object name."""

from typing import NamedTuple


class Step(NamedTuple):
    workspace: str
    control: str
    text: str
    ends_on_click: bool = False


class Tour(NamedTuple):
    title: str
    icon: str
    summary: str
    world: str
    steps: tuple[Step, ...]


# fmt: off
TOURS = (
    Tour("Paint a world", "brush", "Draw walls and pits, and see the best route change", "room-25", (
        Step("map", "map-canvas",
             "Drag on the map to paint walls. The arrows show the best policy, and follow each stroke. Ctrl+Z undoes."),
        Step("map", "tile-palette", "Choose Punishment, and click the map to dig a pit. The goals are here too."),
        Step("map", "rules", "The rules say what each step, goal and pit pays, and how often a move slips."),
        Step("map", "checks", "If the goal is out of reach, or the best policy ends badly, it is pointed out here."),
        Step("map", "save", "Save your work with this button, to keep it or to hand it in."),
        Step("watch", "play", "Watch and Study share your world. Press Play to see an agent learn it."),
    )),
    Tour("Reproduce the paper", "chart-line", "Rerun the paper's experiments and judge its claims", "paper-maze", (
        Step("study", "methods", "These are the paper's three methods in its Maze. Each is compared with the first."),
        Step("study", "run_study", "Run the study: 140 runs of each method. You can stop it, and resume later.", True),
        Step("study", "curves", "The mean curves fill in as runs end, each with its 95% band."),
        Step("study", "verdicts", "Each method gets a verdict in plain words, with its difference and interval."),
        Step("study", "reproduce",
             "This reruns all of the paper, draws its figures and judges its 14 claims. Not all of them hold."),
    )),
)
# fmt: on
