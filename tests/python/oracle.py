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


def normal(shape, seed, complex=False):
    random = np.random.default_rng(seed)
    return random.normal(size=shape) + (1j * random.normal(size=shape) if complex else 0)


def wavenumber_of(kernel):
    return getattr(kernel, "k", 1j * getattr(kernel, "kappa", 0))


def direct_sum(kernel, sources, charges=None, dipoles=None, targets=None, least=0):
    """The potential, gradient and Hessian, without the pairs closer than `least`."""
    sources = np.asarray(sources, float)
    apart = (sources if targets is None else np.asarray(targets, float))[:, None] - sources
    r = np.linalg.norm(apart, axis=-1)
    counts = (r > 0) & (r >= least)
    r = np.where(counts, r, 1)
    z = 1j * wavenumber_of(kernel) * r
    z = z if hasattr(kernel, "k") else z.real
    # The kernel, and then each is (1 / r) d/dr of the one before.
    g0 = counts * np.exp(z) / (4 * np.pi * r)
    g1 = g0 * (z - 1) / r**2
    g2 = g0 * (z**2 - 3 * z + 3) / r**4
    g3 = g0 * (z**3 - 6 * z**2 + 15 * z - 15) / r**6
    q = np.zeros(len(sources)) if charges is None else np.asarray(charges)
    d = np.zeros(sources.shape) if dipoles is None else np.asarray(dipoles)
    along = np.einsum("tni,...ni->...tn", apart, d)
    w0, w1, w2 = (q[..., None, :] * g - along * higher for g, higher in ((g0, g1), (g1, g2), (g2, g3)))
    mixed = np.einsum("tni,...nj->...tij", g2[..., None] * apart, d)
    hessian = (w2[..., None] * apart).swapaxes(-1, -2) @ apart + w1.sum(-1)[..., None, None] * np.eye(3)
    return (
        w0.sum(-1),
        np.einsum("...tn,tni->...ti", w1, apart) - g1 @ d,
        hessian - mixed - mixed.swapaxes(-1, -2),
    )


def assert_field(field, exact, tolerance):
    for found, expected in zip((field.potential, field.gradient, field.hessian), exact, strict=True):
        if found is not None:
            assert_close(found, expected, tolerance)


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
