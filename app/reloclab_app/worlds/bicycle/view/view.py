"""One rider's picture, with its gauges."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from reloclab_app.widgets.painting import scale_font
from reloclab_app.worlds.bicycle.scene.graphics import Graphics
from reloclab_app.worlds.bicycle.scene.scene import GHOST
from reloclab_app.worlds.bicycle.scene.scene_view import SceneView
from reloclab_app.worlds.bicycle.view import gauges
from reloclab_app.worlds.bicycle.view.playback import Show
from reloclab_app.worlds.bicycle.view.small_map import paint_small_map


class RideView(SceneView):
    def __init__(self, graphics: Graphics, show: Show, name: str) -> None:
        super().__init__(graphics, name)
        self.showing = show
        self.rider = ""
        """The method's name, in a race."""
        self.with_map, self.with_readings = True, False

    def covered_width(self, painter: QPainter) -> float:
        return min(gauges.readings_width(painter) + gauges.MARGIN, self.width() / 3)

    def paint_over(self, painter: QPainter, area: QRectF) -> None:
        if self.scene is None:
            return
        playhead, line = self.showing.playhead, painter.fontMetrics().height()
        ride, moment = playhead.ride, playhead.moment
        area.adjust(gauges.MARGIN, gauges.MARGIN, -gauges.MARGIN, -gauges.MARGIN)
        if self.rider:
            area.setTop(area.top() + gauges.paint_name(painter, area, self.rider, self.scene.jersey))
        # In a narrow picture the instruments would hide the rider, so they shrink, and then the dials go.
        painter.save()
        scale_font(painter, min(max(area.width() / (30 * line), 0.75), 1))
        if area.width() > 17 * line:
            gauges.paint_dials(painter, area, self.scene.pose.state, self.with_readings)
        below = gauges.paint_readings(painter, area, ride, moment, self.with_readings)
        below.setHeight(min(below.width(), below.height() - 3 * line))
        if self.with_map and below.height() > 3 * line:
            paint_small_map(painter, below, self.scene, self.showing.spots)
        painter.restore()
        area.setBottom(area.bottom() - gauges.paint_caption(painter, area, self.showing.caption))
        ended = playhead.arrived and ride.ending
        colour = gauges.DANGER if ended and ride.failed else QColor(GHOST) if self.scene.ghost else gauges.CALM
        gauges.paint_caption(painter, area, ride.event(moment), colour, bold=True)
