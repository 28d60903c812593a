"""Taylor series in place of library calls, which would keep the bicycle out of vector instructions.

Each is exact to 1e-11 or better over the range that it names. Terms are paired to shorten the chain of dependent
operations.
"""

from reloclab.compiling import inlined


@inlined
def sin_cos_small(angle: float) -> tuple[float, float]:
    """For |angle| ≤ 0.3."""
    x2 = angle * angle
    x4 = x2 * x2
    sine = (1 - x2 * (1 / 6)) + x4 * ((1 / 120 - x2 * (1 / 5040)) + x4 * (1 / 362880))
    cosine = (1 - x2 * (1 / 2)) + x4 * ((1 / 24 - x2 * (1 / 720)) + x4 * (1 / 40320))
    return angle * sine, cosine


@inlined
def sin_cos(angle: float) -> tuple[float, float]:
    """For |angle| ≤ 1.4."""
    x2 = angle * angle
    x4 = x2 * x2
    x8 = x4 * x4
    sine_head = (1 - x2 * (1 / 6)) + x4 * (1 / 120 - x2 * (1 / 5040))
    sine_tail = (1 / 362880 - x2 * (1 / 39916800)) + x4 * (1 / 6227020800 - x2 * (1 / 1307674368000))
    cosine_head = (1 - x2 * (1 / 2)) + x4 * (1 / 24 - x2 * (1 / 720))
    cosine_tail = (1 / 40320 - x2 * (1 / 3628800)) + x4 * (
        (1 / 479001600 - x2 * (1 / 87178291200)) + x4 * (1 / 20922789888000)
    )
    return angle * (sine_head + x8 * sine_tail), cosine_head + x8 * cosine_tail


@inlined
def atan_small(slope: float) -> float:
    """For |slope| ≤ 0.05."""
    x2 = slope * slope
    return slope * ((1 - x2 * (1 / 3)) + x2 * x2 * (1 / 5 - x2 * (1 / 7)))


@inlined
def cos_of_asin(sine: float) -> float:
    """√(1 − sine²), for |sine| ≤ 0.075."""
    x2 = sine * sine
    x4 = x2 * x2
    return (1 - x2 * (1 / 2)) - x4 * ((1 / 8 + x2 * (1 / 16)) + x4 * (5 / 128))
