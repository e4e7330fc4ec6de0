"""The leapfrog integrator."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from farfield import _arguments, _arrays, _core
from farfield._arrays import AnyArray
from farfield._files import Particles, checked_path
from farfield._kernels import Gravity
from farfield._turns import Turns


class Energy(NamedTuple):
    kinetic: float
    potential: float
    total: float


class Simulation:
    """Kick-drift-kick leapfrog. Positions, velocities, tree and forces stay on the device from step to step.

    Its arrays are read-only copies on the host, in the order of the input. Threads may share a simulation,
    and then take turns.

    Args:
        positions: Shape `(n, 3)`, on the host or a GPU. The arrays are copied.
        velocities: Likewise, or None for bodies at rest.
        masses: Shape `(n,)`; not negative. A body of mass 0 is a tracer, which pulls no other.
        kernel: The softening and the gravitational constant.
        tolerance: Of the forces and potentials. This and the next three are as for `evaluate`.
        time: At the start.
    """

    def __init__(
        self,
        positions: AnyArray,
        velocities: AnyArray | None,
        masses: AnyArray | None,
        kernel: Gravity = Gravity(),  # noqa: B008
        *,
        tolerance: float = 1e-3,
        method: str = "auto",
        device: str = "auto",
        threads: int | None = None,
        time: float = 0,
    ) -> None:
        if not isinstance(kernel, Gravity):
            raise _arguments.wrong_type("kernel", "Gravity(softening)", kernel)
        places = _arrays.positions("positions", positions)
        speeds = _arrays.positions(
            "velocities", np.broadcast_to(0.0, places.shape) if velocities is None else velocities
        )
        weights = _arrays.Array("masses", masses)
        for name, array, shape in ("velocities", speeds, places.shape), ("masses", weights, places.shape[:1]):
            if array.shape != shape:
                raise ValueError(
                    f"{name} has shape {array.shape}, but there are {shape[0]} bodies: it must be {shape}"
                )
        self._core = _core.Simulation(
            (places.data, speeds.data, weights.data),
            kernel._native(),
            _arguments.number("tolerance", tolerance),
            _arguments.text("method", method),
            _arguments.text("device", device),
            _arguments.thread_count(threads),
            _arguments.number("time", time),
        )
        self._turns = Turns()

    def step(self, dt: float, steps: int = 1) -> None:
        """A negative `dt` runs backwards. After Ctrl-C or an error, the run is at its last complete step."""
        with self._turns.lock:
            self._core.step(_arguments.number("dt", dt), _arguments.count("steps", steps, 0))

    def suggested_dt(self) -> float:
        """A step that resolves the present forces; infinite without any. Unsoftened, it costs a sum."""
        with self._turns.lock:
            return self._core.suggested_dt()

    @property
    def time(self) -> float:
        with self._turns.lock:
            return self._core.time()

    @property
    def steps(self) -> int:
        """How many have been taken."""
        with self._turns.lock:
            return self._core.steps()

    @property
    def kernel(self) -> Gravity:
        return Gravity(*self._core.kernel())

    @property
    def positions(self) -> NDArray[np.float64]:
        return self._copy(self._core.positions).reshape(-1, 3)

    @property
    def velocities(self) -> NDArray[np.float64]:
        return self._copy(self._core.velocities).reshape(-1, 3)

    @property
    def accelerations(self) -> NDArray[np.float64]:
        return self._copy(self._core.accelerations).reshape(-1, 3)

    @property
    def potentials(self) -> NDArray[np.float64]:
        return self._copy(self._core.potentials)

    @property
    def masses(self) -> NDArray[np.float64]:
        return self._copy(self._core.masses)

    def bodies(self) -> Particles:
        """With the time, and the kernel's softening for each, for `write_particles`."""
        with self._turns.lock:
            softening = np.full(len(self), self.kernel.softening)
            return Particles(
                self.positions,
                self.masses,
                self.velocities,
                softening,
                potential=self.potentials,
                time=self.time,
            )

    def energy(self) -> Energy:
        with self._turns.lock:
            return Energy(*self._core.totals()[:3])

    def momentum(self) -> NDArray[np.float64]:
        with self._turns.lock:
            return np.array(self._core.totals()[3])

    def angular_momentum(self) -> NDArray[np.float64]:
        """About the origin."""
        with self._turns.lock:
            return np.array(self._core.totals()[4])

    def stats(self) -> dict[str, Any]:
        """A plan's, of the latest sum over the bodies with mass. `bytes` counts the whole simulation."""
        with self._turns.lock:
            return self._core.stats()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a checkpoint. It appears whole or not at all, and an earlier one survives any failure."""
        with self._turns.lock:
            self._core.save(checked_path(path))

    @classmethod
    def load(
        cls, path: str | os.PathLike[str], *, device: str = "auto", threads: int | None = None
    ) -> Simulation:
        """Goes on with the same bits, on the saved device and threads where this machine has them."""
        run = cls.__new__(cls)
        run._core = _core.Simulation.load(
            checked_path(path), _arguments.text("device", device), _arguments.thread_count(threads)
        )
        run._turns = Turns()
        return run

    def __len__(self) -> int:
        return self._core.size()

    def __repr__(self) -> str:
        return f"<Simulation of {len(self)} bodies at time {self.time:g}, with {self.kernel}>"

    def _copy(self, read: Callable[[], NDArray[np.float64]]) -> NDArray[np.float64]:
        with self._turns.lock:
            array = read()
        # Writing to a copy would change nothing, without a word.
        array.flags.writeable = False
        return array
