"""Garbage collection on the interface thread."""

import gc
import sys

from PySide6.QtCore import QObject, QTimer

INTERVAL_MILLISECONDS = 500


class Collector(QTimer):
    """Left to itself, Python collects in whichever thread is running, and a widget destroyed there crashes Qt."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._modules = 0
        gc.disable()
        self.timeout.connect(self._collect)
        self.start(INTERVAL_MILLISECONDS)

    def _collect(self) -> None:
        if len(sys.modules) > self._modules:
            # What imports leave behind lives for ever, and searching it would stall the window for a tenth of a second.
            self._modules = len(sys.modules)
            gc.freeze()
        elif due := [age for age in range(3) if gc.get_count()[age] > gc.get_threshold()[age]]:
            gc.collect(due[-1])
