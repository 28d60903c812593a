"""Counter-based random numbers: each is a pure function of a key and a count, so a run has no generator to save."""

import math

import numpy as np

from reloclab.compiling import inlined, kernel, uint32, uint64


def run_keys(seed: int, run: int) -> tuple[np.uint64, np.uint64]:
    """The keys of a run's training and of its tests."""
    training, testing = np.random.SeedSequence(seed, spawn_key=(run,)).generate_state(2, np.uint64)
    return training, testing


def stream_key(key: np.uint64, *counts: int) -> np.uint64:
    """For Python: the key of the stream that kernels reach by a `draw` for each count in turn."""
    for count in counts:
        key = np.uint64(_draw(key, int(count)))
    return key


@inlined
def draw(key: int | np.uint64, count: int) -> int:
    """Number `count` of a stream: 64 random bits, which can be the key of another stream (SplitMix64)."""
    bits = uint64(key) + uint64(count + 1) * uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> uint64(30)) * uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> uint64(27)) * uint64(0x94D049BB133111EB)
    return bits ^ bits >> uint64(31)


_draw = kernel(draw)


@inlined
def halves(bits: int) -> tuple[int, int]:
    return uint32(bits), uint32(bits >> uint64(32))


@inlined
def draw32(key: int, count: int) -> int:
    """Like `draw` with 32 bits, which vector instructions multiply far faster. The constants are Chris Wellons's."""
    bits = uint32(key + count * 0x9E3779B9)
    bits = uint32((bits ^ bits >> 16) * 0x7FEB352D)
    bits = uint32((bits ^ bits >> 15) * 0x846CA68B)
    return uint32(bits ^ bits >> 16)


@inlined
def remix(bits: int) -> int:
    """32 bits whose high end is uniform whatever the high end of `bits`, so that one draw makes two choices."""
    return uint32(bits * 0x2C9277B5)


@inlined
def uniform(bits: int) -> float:
    """From 32 bits, a number in [0, 1)."""
    return bits * 2.0**-32


@inlined
def below(bits: int, count: int) -> int:
    """From 32 bits, a whole number in [0, count)."""
    return uint32(uint64(bits) * uint64(count) >> uint64(32))


@inlined
def normal(key: int) -> float:
    """A standard normal number (Box and Muller)."""
    radius, angle = halves(key)
    return math.sqrt(-2 * math.log(1 - uniform(radius))) * math.cos(2 * math.pi * uniform(angle))
