"""Bodies that move under their own gravity, and initial conditions for them.

>>> import farfield as ff
>>> bodies = ff.nbody.plummer(1000)
>>> run = ff.nbody.Simulation(bodies.positions, bodies.velocities, bodies.charges, ff.Gravity(softening=0.05))
>>> before = run.energy().total
>>> run.step(dt=0.02, steps=50)
>>> run.time, abs(run.energy().total / before - 1) < 1e-4
(1.0, True)
"""

from farfield.nbody._models import cold_collapse, collision, plummer
from farfield.nbody._simulation import Energy, Simulation

__all__ = ["Energy", "Simulation", "cold_collapse", "collision", "plummer"]
