"""Checks on arguments, whose errors name the argument."""

import math
import numbers
import operator
import secrets
from collections.abc import Sequence
from typing import Any

# Of lanes, games or simulations. More could not be held in memory.
MOST = 1 << 24
LONGEST_CLOCK = 1e7


def whole(name: str, value: Any, least: int = 1, most: int = MOST) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {value!r}") from None
    if not least <= number <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {number}")
    return number


def real(name: str, value: Any, least: float = 0, most: float = 1e6) -> float:
    if not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if math.isnan(value) or not least <= float(value) <= most:
        raise ValueError(f"{name} must be from {least:g} to {most:g}, not {value}")
    return float(value)


def one_of(name: str, value: Any, choices: Sequence[str | None]) -> Any:
    if value not in choices:
        raise ValueError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}")
    return value


def text(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be text, not {type(value).__name__}")
    return value


def clock(name: str, value: Any) -> float:
    """In seconds."""
    return real(name, value, 1e-6, LONGEST_CLOCK)


def optional_seed(seed: Any) -> int | None:
    return None if seed is None else whole("seed", seed, 0, 2**64 - 1)


def seed_or_fresh(seed: Any) -> int:
    return secrets.randbits(64) if seed is None else whole("seed", seed, 0, 2**64 - 1)


def match_terms(openings: int, start_clock: float, play_clock: float, penalty: str, seed: int | None) -> dict[str, Any]:
    """What a series and a tournament both take."""
    return {
        "openings": whole("openings", openings, 0, 1000),
        "start_clock": clock("start_clock", start_clock),
        "play_clock": clock("play_clock", play_clock),
        "penalty": one_of("penalty", penalty, ("random", "forfeit")),
        "seed": optional_seed(seed),
    }
