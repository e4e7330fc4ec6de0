"""Checks of the arguments that are not arrays. The library checks their ranges."""

import numbers

import numpy as np

_LARGEST_COUNT = 2**31 - 1


def wrong_type(name: str, expected: str, value: object) -> TypeError:
    found = f"the class {value.__name__}" if isinstance(value, type) else type(value).__name__
    return TypeError(f"{name} must be {expected}, not {found}")


def flag(name: str, value: object) -> bool:
    if isinstance(value, (int, np.bool_)) and value in (0, 1):
        return bool(value)
    raise wrong_type(name, "True or False", value)


def text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise wrong_type(name, "a string", value)
    if not value.isprintable():
        raise ValueError(f"unknown {name} {value!r}")
    return value


def number(name: str, value: object) -> float:
    if not isinstance(value, (float, numbers.Real)):
        raise wrong_type(name, "a number", value)
    try:
        # As a float32, 1e-6 is slightly less than that.
        return float(str(value) if isinstance(value, np.float32) else value)
    except OverflowError:
        raise ValueError(f"{name} is beyond double precision") from None


def real_or_complex(name: str, value: object) -> complex:
    """A `float`, or a `complex` where the value's type is complex."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if not isinstance(value, numbers.Complex) or isinstance(value, bool):
        raise wrong_type(name, "a number", value)
    try:
        return float(value) if isinstance(value, numbers.Real) else complex(value)
    except OverflowError:
        raise ValueError(f"{name} is beyond double precision") from None


def count(name: str, value: object, least: int = 1) -> int:
    if not isinstance(value, (int, np.integer)) or isinstance(value, bool):
        raise wrong_type(name, "a whole number", value)
    if not least <= int(value) <= _LARGEST_COUNT:
        raise ValueError(f"{name} is {value}; it must be from {least} to {_LARGEST_COUNT}")
    return int(value)


def thread_count(threads: object) -> int:
    return 0 if threads is None else count("threads", threads)
