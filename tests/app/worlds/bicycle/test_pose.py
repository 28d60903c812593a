"""The drawn pose against the state. Left is −x, and the bicycle starts out along +y."""

import math

import numpy as np
import pytest
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QImage, QPainter

from reloclab.domains.bicycle.physics import SPEED, TYRE_RADIUS, WHEELBASE, BicycleState, ride
from reloclab.domains.bicycle.world import Bicycle
from reloclab_app.worlds.bicycle.scene import pose as body
from reloclab_app.worlds.bicycle.scene.camera import Camera, Orbit
from reloclab_app.worlds.bicycle.scene.flat import paint_flat
from reloclab_app.worlds.bicycle.scene.graphics import Graphics
from reloclab_app.worlds.bicycle.scene.pose import Bone, Pose, place_bones
from reloclab_app.worlds.bicycle.scene.scene import Scene
from reloclab_app.worlds.bicycle.scene.sky import NOON
from reloclab_app.worlds.bicycle.scene.space import AHEAD, UP, apply
from reloclab_app.worlds.bicycle.view.ride import Ride

START = Bicycle().dynamics().start(0)


def after(steps, torque=0.0, shift=0.0):
    state = START
    for _ in range(steps):
        state = ride(state, torque, shift)
    return state


def drawn(state, bone, point, **pose):
    return apply(place_bones(Pose(state, **pose))[bone], point)


@pytest.mark.parametrize("torque", [2.0, -2.0])
def test_the_handlebars_turn_the_way_that_the_bicycle_goes_and_it_is_thrown_outwards(torque):
    state = after(25, torque)
    wheel_ahead = drawn(state, Bone.FORK, body.FRONT_HUB + AHEAD) - drawn(state, Bone.FORK, body.FRONT_HUB)
    saddle_over_ground = drawn(state, Bone.FRAME, body.SADDLE) - drawn(state, Bone.FRAME, body.SADDLE * (1, 1, 0))
    assert wheel_ahead[0] * state.x_front > 0
    assert saddle_over_ground[0] * state.x_front < 0


@pytest.mark.parametrize("shift", [0.02, -0.02])
def test_the_rider_shifts_by_d_to_the_side_on_which_the_bicycle_then_falls(shift):
    chest = drawn(START._replace(shift=shift), Bone.TORSO, body.CHEST)[0]
    assert abs(chest) == pytest.approx(0.02)
    assert chest * drawn(after(10, shift=shift), Bone.FRAME, body.SADDLE)[0] > 0


def test_the_angles_and_the_tyres_places_are_the_states():
    psi, theta, omega = 0.7, -0.9, 0.2
    ahead = np.array([-math.sin(psi), math.cos(psi), 0])
    state = START._replace(x_back=1.0, y_back=30.0, sin_psi=math.sin(psi), cos_psi=math.cos(psi), theta=theta)
    assert drawn(state, Bone.FRONT_WHEEL, body.FRONT_HUB) == pytest.approx(WHEELBASE * ahead + (1, 30, TYRE_RADIUS))
    axle = place_bones(Pose(state))[Bone.FRONT_WHEEL][:3, 0]
    assert math.atan2(axle[1], axle[0]) == pytest.approx(psi + theta)
    left = np.array([-ahead[1], ahead[0], 0])
    top = drawn(state._replace(omega=omega), Bone.FRAME, (0, 0, 1))
    assert top == pytest.approx(math.sin(omega) * left + (1, 30, math.cos(omega)))


def test_the_wheels_roll_without_slipping_and_the_hands_stay_on_the_grips():
    quarter_turn = math.pi / 2 * TYRE_RADIUS / SPEED
    top = body.BACK_HUB + TYRE_RADIUS * UP
    assert drawn(START, Bone.BACK_WHEEL, top, seconds=quarter_turn) == pytest.approx([0, TYRE_RADIUS, TYRE_RADIUS])
    state = START._replace(theta=1.39, shift=-0.04)
    assert drawn(state, Bone.FOREARM, (0, 0, body.ARM_BONE)) == pytest.approx(drawn(state, Bone.FORK, body.GRIP))


@pytest.fixture(params=["3D", "2D"])
def picture_from_behind(request, qtbot, qapp):
    def flat(scene):
        image = QImage(600, 300, QImage.Format.Format_RGB32)
        with QPainter(image) as painter:
            paint_flat(painter, QRectF(image.rect()), scene)
        return image.copy(300, 0, 300, 300)

    if request.param == "2D":
        return flat
    graphics = Graphics(qapp)
    qtbot.waitUntil(lambda: bool(graphics.renderer or graphics.problem), timeout=30_000)
    if graphics.problem:
        pytest.skip(graphics.problem)
    return lambda scene: graphics.renderer.render(scene, Camera(orbit=Orbit(0, 5, 4)), NOON, QSize(300, 300))


def test_the_road_bends_in_the_picture_as_the_track_does(qtbot, qapp):
    graphics = Graphics(qapp)
    qtbot.waitUntil(lambda: bool(graphics.renderer or graphics.problem), timeout=30_000)
    if graphics.problem:
        pytest.skip(graphics.problem)
    world, camera = (
        Bicycle(points=[[500, 40], [510, 48], [520, 40], [510, 32]], closed=True),
        Camera("Top", Orbit(0, 90, 40)),
    )
    state = BicycleState(*world.put(Ride.still(world).snapshots[0], 20, 0, 0)[:14])
    scene = Scene(Pose(state), world, 20, "#ff00ff")
    image, projection = graphics.renderer.render(scene, camera, NOON, QSize(600, 600)), camera.frame(scene, 1)[1]

    def is_asphalt(along, offset):
        x, y, _, depth = projection @ (*world.centre_line.at(along, offset), 0, 1)
        colour = image.pixelColor(int(300 + 300 * x / depth), int(300 - 300 * y / depth))
        return colour.blue() > colour.green() > colour.red()

    for along in (12.5, 17.5, 23.5, 27.5):
        assert [is_asphalt(along, offset) for offset in (-2.4, -1.85, 1.85, 2.4)] == [False, True, True, False]


def test_positive_lean_and_shift_are_on_the_left_of_the_picture(picture_from_behind):
    def jersey_from_middle(**changes):
        image = picture_from_behind(Scene(Pose(START._replace(**changes)), Bicycle(), WHEELBASE, "#ff00ff"))
        image.convertTo(QImage.Format.Format_RGBX8888)
        red, green, blue, _ = np.frombuffer(image.constBits(), np.uint8).reshape(300, 300, 4).T.astype(int)
        return np.nonzero((red > green + 80) & (blue > green + 80))[0].mean() - 149.5

    assert abs(jersey_from_middle()) < 1
    assert jersey_from_middle(omega=0.2) < -15 and jersey_from_middle(omega=-0.2) > 15
    assert jersey_from_middle(shift=0.04) < -2 and jersey_from_middle(shift=-0.04) > 2
