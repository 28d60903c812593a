"""What Watch asks of the picture of a domain."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QImage
from PySide6.QtWidgets import QWidget

from reloclab.domains.domain import Domain
from reloclab.engine.condition import Condition
from reloclab.engine.episode import Trajectory
from reloclab.engine.run import Run
from reloclab_app.model.lab import Lab
from reloclab_app.model.view_state import ViewState
from reloclab_app.worlds.frames import Frame

Probe = Callable[[Run], object]
ARROW_KEYS = {Qt.Key.Key_Up: "up", Qt.Key.Key_Right: "right", Qt.Key.Key_Down: "down", Qt.Key.Key_Left: "left"}


class Stage(QWidget):
    """One is made for each kind of world."""

    slow_speed = 2.5
    """Steps a second at which single steps can be followed."""
    natural_speed = 12.0
    """Steps a second at which a greedy episode plays."""
    plays_at_once = False
    """Whether a built-in world starts to learn as soon as it is opened."""

    probe_changed = Signal()
    action_chosen = Signal(int)
    """Pauses, and makes the watched agent take this action and learn from it."""
    speed_requested = Signal(float)
    """Moves the speed slider to so many steps a second."""
    pause_requested = Signal()
    play_requested = Signal()

    def __init__(self, lab: Lab) -> None:
        super().__init__()
        self.lab = lab
        self.setAccessibleName("The world, where the arrow keys drive")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def begin(self, conditions: Sequence[Condition], colours: Sequence[str]) -> None:
        """New runs are being prepared. Their first frame may be seconds away."""

    def probe(self) -> Probe:
        """A function that copies what else the stage shows of a run. It is called in the training thread."""
        return lambda run: None

    def show_frame(self, frame: Frame) -> None:
        pass

    def greedy_steps(self, domain: Domain) -> int:
        """A greedy episode may go on for this long, even past the tests' limit, and is then not sped up.

        It is called in the training thread.
        """
        return 0

    def steer(self, held: frozenset[Qt.Key], pressed: Qt.Key | None) -> None:
        """An arrow key has been pressed or has repeated, or one has been released (`pressed` is None)."""

    def cancel_gesture(self) -> bool:
        """Drop a stroke that is under way, and say whether there was one. Undo tries this first."""
        return False

    def view_actions(self) -> Sequence[QAction | None]:
        """The entries of the Layers menu. None is a separator."""
        return []

    def view_state(self) -> ViewState:
        """What a lesson keeps, such as the layers on show."""
        return {}

    def set_view_state(self, state: ViewState) -> None:
        """Called after `begin`. Any entry may be missing or wrong."""

    def shown_episode(self) -> Trajectory | None:
        """The episode to export, if the stage has one of its own on show."""
        return None

    def picture(self) -> QImage:
        return self.grab().toImage()

    def drawn_with(self) -> str | None:
        """For the self-check: words such as "in 3D", or None while the stage is still finding out."""
        return ""

    def shut_down(self) -> None:
        """Stop any timers and threads."""
