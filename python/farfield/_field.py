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
        potential: Shape `(t,)`, or `(t, 3)` for a vector kernel.
        gradient: Shape `(t, 3)`. The force on a charge is minus the charge times this. For a vector kernel
            it is `(t, 3, 3)`, with the component before the derivative's axis.
        hessian: Shape `(t, 3, 3)`.
        pressure: Of `Stokes` and `Kelvin`, with shape `(t,)`.
        curl: Of `Maxwell`, with shape `(t, 3)`.
    """

    potential: Any
    gradient: Any = None
    hessian: Any = None
    pressure: Any = None
    curl: Any = None

    def __repr__(self) -> str:
        return f"Field({describe(**vars(self))})"
