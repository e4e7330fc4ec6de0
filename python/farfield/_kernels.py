"""The Green's functions that a plan can sum. `r` is the distance from the source to the target."""

from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True)
class Laplace:
    """`1 / (4 pi r)`. A pair at `r = 0` adds nothing."""


Kernel: TypeAlias = Laplace
