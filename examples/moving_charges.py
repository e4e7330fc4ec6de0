"""One plan serves every step of an integrator: here a cold cloud of like charges that blows itself apart."""

import farfield as ff
import numpy as np

count, step = 20_000, 0.05
positions = np.random.default_rng(0).normal(size=(count, 3))
velocities = np.zeros_like(positions)
charges = np.full(count, 1 / count)
masses = np.full(count, 1 / count)

plan = ff.Plan(ff.Laplace(), gradient=True, tolerance=1e-4)
field = plan.set_points(positions).evaluate(charges)
for index in range(21):
    if index % 10 == 0:
        energy = 0.5 * charges @ field.potential + 0.5 * masses @ (velocities**2).sum(axis=1)
        print(f"time {index * step:.1f}, energy {energy:.6f}")
    velocities -= step / 2 * (charges / masses)[:, None] * field.gradient
    positions += step * velocities
    field = plan.set_points(positions).evaluate(charges)
    velocities -= step / 2 * (charges / masses)[:, None] * field.gradient
