"""Checks of the arguments, under the names and shapes of `fmm3dpy`."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from farfield._arrays import Array


def level_of(name: str, value: int) -> int:
    if value not in (0, 1, 2, 3):
        raise ValueError(f"{name} is {value!r}; it must be 0, 1, 2 or 3")
    return int(value)


def points_of(name: str, value: ArrayLike) -> NDArray[np.float64]:
    array = finite_array(name, value)
    if array.ndim not in (1, 2) or len(array) != 3:
        advice = "; transpose it" if array.shape[1:] == (3,) else ""
        raise ValueError(f"{name} has shape {array.shape}, but must be (3, n){advice}")
    if array.dtype.kind == "c":
        raise TypeError(f"{name} is complex, but positions must be real")
    return np.atleast_2d(array.T).astype(float, copy=False)


def finite_array(name: str, value: ArrayLike) -> NDArray[Any]:
    """A plan would refuse the same numbers, but under its own names and order of axes."""
    array = Array(name, value).data
    if not isinstance(array, np.ndarray):
        raise TypeError(f"{name} is on a GPU; farfield.evaluate takes such arrays")
    if not (finite := np.isfinite(array)).all():
        index = np.argwhere(~finite)[0].tolist()
        raise ValueError(f"{name}{index} is {'NaN' if np.isnan(array[tuple(index)]) else 'infinite'}")
    return array
