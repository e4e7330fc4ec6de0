"""The result of a sum."""

from dataclasses import dataclass
from typing import Any

from farfield._arrays import describe


@dataclass(eq=False, repr=False)
class Field:
    """Results in the order of the targets; None where not asked for.

    They are NumPy arrays, or where an input is on a GPU, arrays of that input's library on that GPU.
    Several sets of strengths add a leading axis.

    Attributes:
        potential: Shape `(t,)`.
        gradient: Shape `(t, 3)`. The force on a charge is minus the charge times this.
        hessian: Shape `(t, 3, 3)`.
    """

    potential: Any
    gradient: Any = None
    hessian: Any = None

    def __repr__(self) -> str:
        return f"Field({describe(potential=self.potential, gradient=self.gradient, hessian=self.hessian)})"
