"""The bicycle model of Randløv and Alstrøm (1998). docs/method.md has the equations, under the same numbers."""

import math
from typing import NamedTuple

from reloclab.compiling import inlined
from reloclab.domains.bicycle.series import atan_small, cos_of_asin, sin_cos, sin_cos_small

TIME_STEP = 0.01
SPEED = 10 / 3.6
STRIDE = SPEED * TIME_STEP
GRAVITY = 9.82
WHEELBASE = 1.11
FRONT_TO_CENTRE = 0.66
CENTRE_HEIGHT = 0.94
TYRE_RADIUS = 0.34
MASS = 75.0
TYRE_MASS = 1.7
INERTIA = 149.69
TYRE_INERTIA = TYRE_MASS * TYRE_RADIUS**2
TYRE_SPIN = SPEED / TYRE_RADIUS
HANDLEBAR_LIMIT = 1.3963
FALLEN_TILT = math.pi / 15


class BicycleState(NamedTuple):
    """Positive θ steers left. The heading ψ runs from +y towards −x, and is held as its sine and cosine."""

    theta: float
    theta_dot: float
    omega: float
    omega_dot: float
    omega_ddot: float
    x_front: float
    y_front: float
    x_back: float
    y_back: float
    sin_psi: float
    cos_psi: float
    sin_theta: float
    tan_theta: float
    """These two are kept because the last step had them at hand."""
    shift: float
    """The rider's displacement d in the last step, noise included. Only pictures use it."""


@inlined
def ride(state: BicycleState, torque: float, shift: float) -> BicycleState:
    """One time step."""
    # 1 to 4: the tilt and the handlebars.
    sin_phi, cos_phi = sin_cos_small(state.omega + atan_small(shift * (1 / CENTRE_HEIGHT)))
    righting = TYRE_INERTIA * TYRE_SPIN * state.theta_dot + _turning_moment(state.sin_theta, state.tan_theta)
    omega_ddot = (MASS * CENTRE_HEIGHT * GRAVITY * sin_phi - cos_phi * righting) * (1 / INERTIA)
    precession = 1.5 * TYRE_INERTIA * TYRE_SPIN * state.omega_dot
    theta_dot = state.theta_dot + (torque - precession) * (TIME_STEP / (0.5 * TYRE_INERTIA))
    theta = max(-HANDLEBAR_LIMIT, min(HANDLEBAR_LIMIT, state.theta + TIME_STEP * theta_dot))
    omega_dot = state.omega_dot + TIME_STEP * omega_ddot
    omega = state.omega + TIME_STEP * omega_dot

    # 5: each tyre moves along a chord of the turning circle that the old θ gave.
    sin_theta, cos_theta = sin_cos(theta)
    sin_front, cos_front = _add_angles(state.sin_psi, state.cos_psi, sin_theta, cos_theta)
    # Facing backwards, ψ + θ has the sign of ψ, even where it passes ±π and its sine changes sign.
    front_side = state.sin_psi if state.cos_psi < 0 else sin_front
    x_front, y_front = _roll(state.x_front, state.y_front, sin_front, cos_front, front_side, abs(state.sin_theta))
    x_back, y_back = _roll(
        state.x_back, state.y_back, state.sin_psi, state.cos_psi, state.sin_psi, abs(state.tan_theta)
    )

    # 6 and 7: the frame keeps the tyres a wheelbase apart, and gives the heading.
    across, along = x_back - x_front, y_front - y_back
    length = math.sqrt(across * across + along * along)
    per_length = 1 / length
    sin_psi, cos_psi = across * per_length, along * per_length
    slack = WHEELBASE - length if abs(WHEELBASE - length) > 0.01 else 0.0
    x_back, y_back = x_back + sin_psi * slack, y_back - cos_psi * slack

    return BicycleState(
        theta, theta_dot, omega, omega_dot, omega_ddot, x_front, y_front, x_back, y_back,
        sin_psi, cos_psi, sin_theta, sin_theta / cos_theta, shift,
    )  # fmt: skip


@inlined
def _turning_moment(sin_theta: float, tan_theta: float) -> float:
    """The centrifugal term of equation 2. The curvatures here carry the sign of θ."""
    front, back = sin_theta * (1 / WHEELBASE), tan_theta * (1 / WHEELBASE)
    offset = (WHEELBASE - FRONT_TO_CENTRE) * back
    centre = back / math.sqrt(1 + offset * offset)
    return SPEED * SPEED * TYRE_MASS * TYRE_RADIUS * (front + back) + SPEED * SPEED * MASS * CENTRE_HEIGHT * centre


@inlined
def _roll(x: float, y: float, sine: float, cosine: float, side: float, bend: float) -> tuple[float, float]:
    """Move a tyre one stride. It points along (sine, cosine), on a circle of curvature `bend` / wheelbase."""
    chord = bend * (STRIDE / (2 * WHEELBASE)) if side != 0 else 0.0
    sine, cosine = _add_angles(sine, cosine, math.copysign(chord, side), cos_of_asin(chord))
    return x - STRIDE * sine, y + STRIDE * cosine


@inlined
def _add_angles(sin_a: float, cos_a: float, sin_b: float, cos_b: float) -> tuple[float, float]:
    return sin_a * cos_b + cos_a * sin_b, cos_a * cos_b - sin_a * sin_b
