"""A matrix that is applied but not stored."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn

import numpy as np
from numpy.typing import NDArray

from farfield import _arrays, _core
from farfield._arrays import AnyArray, Array
from farfield._turns import Turns

if TYPE_CHECKING:
    from scipy.sparse.linalg import LinearOperator


@dataclass(frozen=True, eq=False, repr=False)
class Operator:
    """What `single_layer` and its like return. SciPy's solvers take it as it is.

    `A @ x` takes a vector, or an `(n, m)` matrix whose columns share their passes: any array-like, real or
    complex. Products are in double precision, and those of an array on a GPU stay there. An operator shares
    its state with its transposes, and threads take turns on it.

    >>> import numpy as np, farfield as ff
    >>> K = ff.bem.double_layer(ff.Laplace(), ff.shapes.sphere(elements=80))
    >>> float((K @ np.ones(80)).mean().round(3)), K.H.shape
    (-0.5, (80, 80))
    """

    _core: _core.Operator
    _name: str
    _adjoint: bool = False
    _conjugate: bool = False
    _turns: Turns = field(default_factory=Turns)

    # So that NumPy leaves `x @ A` to `__rmatmul__`.
    __array_ufunc__: ClassVar[None] = None

    @property
    def shape(self) -> tuple[int, int]:
        rows, columns = self._core.shape()
        return (columns, rows) if self._adjoint else (rows, columns)

    @property
    def dtype(self) -> np.dtype[Any]:
        """`complex128` for `Helmholtz`, and otherwise `float64`."""
        return np.dtype(complex if self._core.is_complex() else float)

    @property
    def H(self) -> Operator:
        """The conjugate transpose. Its first product sets it up."""
        return replace(self, _adjoint=not self._adjoint)

    @property
    def T(self) -> Operator:
        """The transpose."""
        return replace(self.H, _conjugate=self._core.is_complex() and not self._conjugate)

    def matvec(self, x: AnyArray) -> Any:
        """`A @ x`."""
        return self._product(x, columns=True)

    def rmatvec(self, x: AnyArray) -> Any:
        """`A.H @ x`."""
        return self.H.matvec(x)

    __matmul__ = matmat = matvec
    rmatmat = rmatvec

    def __rmatmul__(self, x: AnyArray) -> Any:
        return self.T._product(x, columns=False)

    def to_dense(self) -> NDArray[Any]:
        """Every entry, integrated exactly, on the host."""
        self._core.check_dense()
        matrix = np.empty(self.shape, self.dtype)
        with self._turns.lock:
            self._core.dense(self._adjoint, matrix)
        return np.conjugate(matrix, out=matrix) if self._conjugate else matrix

    def stats(self) -> dict[str, Any]:
        """`device`, Gauss points as `sources`, `corrections`, `bytes`, `products` and `seconds` by phase."""
        with self._turns.lock:
            return self._core.stats(self._adjoint)

    def as_operator(self) -> LinearOperator:
        """The same as SciPy's `LinearOperator`, which can be added, scaled and composed. It needs SciPy."""
        from scipy.sparse.linalg import LinearOperator

        return LinearOperator(
            self.shape, self.matvec, self.rmatvec, matmat=self.matvec, rmatmat=self.rmatvec, dtype=self.dtype
        )

    def __repr__(self) -> str:
        suffix = ["", ".H", ".H.T", ".T"][self._adjoint + 2 * self._conjugate]
        return f"<{self._name}{suffix}: {self.shape[0]} x {self.shape[1]}, {self.dtype}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("an Operator cannot be pickled or copied; make one in each process")

    def _product(self, x: Any, columns: bool) -> Any:
        """The vectors of a matrix `x` are its columns, or else its rows."""
        given = Array("x", x)
        rows, size = self.shape
        if len(given.shape) not in (1, 2) or given.shape[0 if columns else -1] != size:
            several = f"({size}, m)" if columns else f"(m, {size})"
            raise ValueError(f"x has shape {given.shape}, but must be ({size},) or {several}")
        if self._conjugate and given.complex:
            given = Array("x", x.conj() if given.home else np.conjugate(np.asarray(given.data)))
        vectors = given.data.T if columns else given.data
        complex = given.complex or self._core.is_complex()
        products = _arrays.empty((*vectors.shape[:-1], rows), False, complex, given.home)
        with self._turns.lock:
            self._core.apply(self._adjoint, vectors, products)
        result = _arrays.hand_back(products.T if columns else products, given.home)
        return result.conj() if self._conjugate else result
