"""Seeded problems, and their answers by NumPy."""

import subprocess
import sys
import textwrap

import numpy as np


def cloud(count, seed=0):
    random = np.random.default_rng(seed)
    return random.uniform(-1, 1, (count, 3)), random.uniform(-1, 1, count)


def matrices(sources, targets=None):
    """From charges to the potential, (t, n), and to the gradient, (t, 3, n)."""
    sources = np.asarray(sources, float)
    apart = (sources if targets is None else np.asarray(targets, float))[:, :, None] - sources.T
    distance = np.linalg.norm(apart, axis=1)
    inverse = np.divide(1, distance, out=np.zeros_like(distance), where=distance > 0)
    return inverse / (4 * np.pi), -apart * inverse[:, None] ** 3 / (4 * np.pi)


def assert_close(found, exact, tolerance):
    assert found.shape == exact.shape
    assert np.linalg.norm(found - exact) <= tolerance * np.linalg.norm(exact)


def assert_right(field, sources, charges, targets=None, tolerance=1e-6):
    potential, gradient = matrices(sources, targets)
    charges = np.asarray(charges) * np.float64(1)
    assert_close(np.asarray(field.potential), charges @ potential.T, tolerance)
    if field.gradient is not None:
        assert_close(np.asarray(field.gradient), np.einsum("tkn,...n->...tk", gradient, charges), tolerance)


def run_script(script, *prefix):
    """Runs Python in a process of its own, which must end cleanly, and returns what it prints."""
    source = "import numpy as np, farfield as ff\n" + textwrap.dedent(script)
    done = subprocess.run(
        [*prefix, sys.executable, "-c", source], capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    return done.stdout
