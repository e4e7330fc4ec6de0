"""Simulations, their initial conditions, and particle files."""

import os
import struct
from pathlib import Path

import farfield as ff
import meshio
import numpy as np
import pytest

STORED = Path(__file__).resolve().parents[1] / "stored"


def simulation(bodies, softening=0.05, **options):
    return ff.nbody.Simulation(
        bodies.positions, bodies.velocities, bodies.charges, ff.Gravity(softening), **options
    )


def radii(positions, shares=(0.1, 0.5, 0.9)):
    return np.quantile(np.linalg.norm(positions - np.median(positions, axis=0), axis=1), shares)


def test_totals_and_forces_match_numpy():
    random = np.random.default_rng(1)
    x, v, m = random.normal(size=(300, 3)), random.normal(size=(300, 3)), random.random(300)
    m[::7] = 0
    run = ff.nbody.Simulation(np.asfortranarray(x), v.tolist(), m, ff.Gravity(0.1, G=2), tolerance=1e-10)
    apart = x[None] - x[:, None]
    inverse = ((apart**2).sum(axis=2) + 0.01) ** -0.5 * (1 - np.eye(300))
    np.testing.assert_allclose(run.potentials, -2 * inverse @ m, rtol=1e-9)
    np.testing.assert_allclose(
        run.accelerations, 2 * np.einsum("ts,s,tsk->tk", inverse**3, m, apart), atol=1e-8
    )
    kinetic, potential = m @ (v**2).sum(axis=1) / 2, -m @ inverse @ m
    np.testing.assert_allclose(run.energy(), (kinetic, potential, kinetic + potential), rtol=1e-9)
    np.testing.assert_allclose(run.momentum(), m @ v)
    np.testing.assert_allclose(run.angular_momentum(), m @ np.cross(x, v))
    with pytest.raises(ValueError, match="read-only"):
        run.positions[0] = 0


def test_a_plummer_sphere_has_the_textbook_profile_and_keeps_it():
    bodies = ff.nbody.plummer(10_000, mass=3, radius=2)
    textbook = 2 * (np.array([0.1, 0.5, 0.9]) ** (-2 / 3) - 1) ** -0.5
    run = simulation(bodies)
    start = run.energy()
    assert (start.kinetic, start.potential) == pytest.approx(
        np.array([1, -2]) * 3 * np.pi / 64 * 9 / 2, rel=0.03
    )
    np.testing.assert_allclose(radii(run.positions), textbook, rtol=0.04)
    run.step(0.1, 200)
    np.testing.assert_allclose(radii(run.positions), textbook, rtol=0.05)
    assert run.energy().total == pytest.approx(start.total, rel=1e-3)
    assert run.time == 20


def test_a_cold_ball_falls_in_on_its_cycloid():
    run = simulation(ff.nbody.cold_collapse(10_000), 0.02)
    start = radii(run.positions, 0.5)
    run.step((np.pi / 2 + 1) / np.sqrt(8) / 50, 50)
    assert radii(run.positions, 0.5) / start == pytest.approx(0.5, rel=0.04)
    warm = simulation(ff.nbody.cold_collapse(5000, virial_ratio=0.3), 0).energy()
    assert 2 * warm.kinetic / -warm.potential == pytest.approx(0.3, rel=0.03)


def test_two_clusters_start_on_their_parabola():
    bodies = ff.nbody.collision(4000, separation=30, pericentre=3, mass_ratio=1 / 3, mass=2, G=5)
    x, v = (
        array[3000:].mean(axis=0) - array[:3000].mean(axis=0)
        for array in (bodies.positions, bodies.velocities)
    )
    assert np.linalg.norm(x) == pytest.approx(30)
    assert v @ v / 2 == pytest.approx(10 / 30)
    assert np.cross(x, v)[2] ** 2 / (2 * 10) == pytest.approx(3)
    assert x @ v < 0
    np.testing.assert_allclose(bodies.charges @ bodies.velocities, 0, atol=1e-12)


def test_a_loaded_run_keeps_its_threads_and_its_bits(tmp_path):
    run = simulation(ff.nbody.plummer(5000), method="fmm", threads=3, time=7)
    run.step(0.05, 2)
    run.save(tmp_path / "run.ffn")
    loaded = ff.nbody.Simulation.load(tmp_path / "run.ffn")
    for one in (run, loaded):
        one.step(0.05, 2)
    np.testing.assert_array_equal(loaded.velocities, run.velocities)
    assert (loaded.time, loaded.steps, loaded.kernel, loaded.stats()["threads"]) == (
        run.time,
        4,
        run.kernel,
        3,
    )


def test_a_checkpoint_of_format_1_opens_whole():
    run = ff.nbody.Simulation.load(STORED / "format_1/run/checkpoint.ffn")
    saved = np.load(STORED / "format_1/run/snapshot_000004.npy")
    np.testing.assert_array_equal(run.positions.T, [saved[name] for name in "xyz"])
    np.testing.assert_array_equal(run.velocities.T, [saved[f"v{name}"] for name in "xyz"])
    np.testing.assert_array_equal(run.masses, saved["mass"])
    np.testing.assert_allclose(run.potentials, saved["potential"], rtol=1e-5)
    assert (run.time, run.steps, run.kernel) == (0.5, 4, ff.Gravity(0.25, "spline", 2))


@pytest.mark.parametrize(
    ("change", "error", "phrase"),
    [
        ({"velocities": np.zeros((3, 3))}, ValueError, "velocities has shape"),
        ({"masses": [1, 2, 3]}, ValueError, "masses has shape"),
        ({"masses": None}, TypeError, "masses"),
        ({"masses": [1, 1j]}, ValueError, "masses is complex"),
        ({"masses": [1, -2]}, ValueError, r"masses\[1\] is -2"),
        ({"kernel": ff.Laplace()}, TypeError, "Gravity"),
        ({"method": "tree"}, ValueError, "treecode"),
    ],
)
def test_bad_arguments_are_named(change, error, phrase):
    with pytest.raises(error, match=phrase):
        ff.nbody.Simulation(**{"positions": np.eye(3)[:2], "velocities": None, "masses": [1, 1]} | change)


def tipsy(order=">", pad=4, position="f", velocity="f"):
    """One particle of each family. Every field holds its own number."""
    data = struct.pack(f"{order}d5i", 2.5, 3, 3, 1, 1, 1) + b"\x07" * pad
    for first, extras in ((100, 5), (200, 2), (300, 4)):
        data += struct.pack(f"{order}f3{position}3{velocity}{extras}f", *range(first, first + 7 + extras))
    return data


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize(
    "layout", [(4, "f", "f"), (0, "f", "f"), (4, "d", "f"), (4, "f", "d"), (4, "d", "d")]
)
def test_tipsy_is_read_in_any_byte_order_and_width(order, layout, tmp_path):
    (tmp_path / "run.00128").write_bytes(tipsy(order, *layout))
    bodies = ff.read_particles(tmp_path / "run.00128")
    first = np.array([[100], [200], [300]])
    np.testing.assert_array_equal(
        np.column_stack([bodies.charges, bodies.positions, bodies.velocities]), first + np.arange(7)
    )
    np.testing.assert_array_equal(bodies.softening, [109, 207, 309])
    assert (bodies.time, bodies.families, bodies.format) == (2.5, (1, 1, 1), "tipsy")


def test_tipsy_is_written_as_the_standard_has_it(tmp_path):
    (tmp_path / "in.tipsy").write_bytes(tipsy("<"))
    bodies = ff.read_particles(tmp_path / "in.tipsy")
    bodies.potential = np.array([111, 208, 310])
    ff.write_particles(tmp_path / "out.tipsy", bodies)
    expected = bytearray(tipsy())
    for start, end in ((28, 32), (60, 68), (72, 76), (144, 152)):  # What is not kept.
        expected[start:end] = bytes(end - start)
    assert (tmp_path / "out.tipsy").read_bytes() == expected
    bodies.charges *= 1e40
    with pytest.raises(ValueError, match="mass is beyond the range"):
        ff.write_particles(tmp_path / "out.tipsy", bodies)
    assert sorted(os.listdir(tmp_path)) == ["in.tipsy", "out.tipsy"]


@pytest.mark.parametrize(
    ("data", "phrase"),
    [
        (tipsy()[:-10], "cut short"),
        (tipsy() * 2, "several snapshots"),
        (b"3 1 1\n3\n2.5\n", "binary Tipsy"),
        (tipsy()[:84] + struct.pack(">f", np.nan) + tipsy()[88:], "row 1 .*position is NaN"),
        (struct.pack(">d6i", 0, 2**30, 3, 0, 2**30, 0, 0), "cut short"),
    ],
)
def test_a_damaged_tipsy_file_is_refused(data, phrase, tmp_path):
    (tmp_path / "bad.tipsy").write_bytes(data)
    with pytest.raises(ValueError, match=f"bad.tipsy: .*{phrase}"):
        ff.read_particles(tmp_path / "bad.tipsy")


def test_a_structured_array_is_read_by_its_names(tmp_path):
    types = [
        ("name", "U3"),
        ("m", ">f4"),
        ("shape", "i2"),
        *[(name, "f8") for name in ("z", "y", "x", "vx", "vy", "vz")],
    ]
    for align in (False, True):
        np.save(
            tmp_path / "a.npy", np.array([("sun", 2, 0, 3, 4, 5, 6, 7, 8)] * 2, np.dtype(types, align=align))
        )
        bodies = ff.read_particles(tmp_path / "a.npy")
        assert [bodies.charges[1], *bodies.positions[1], *bodies.velocities[1]] == [2, 5, 4, 3, 6, 7, 8]
    for fields, phrase in (
        ([("pos", "f8", 3)], "more than one number"),
        ([("a", "f8")], "needs x, y and z"),
        (types[:-1], "velocity"),
    ):
        np.save(tmp_path / "a.npy", np.zeros(2, fields))
        with pytest.raises(ValueError, match=phrase):
            ff.read_particles(tmp_path / "a.npy")


def test_other_programs_read_a_snapshot(tmp_path):
    bodies = simulation(ff.nbody.plummer(100)).bodies()
    for name in ("a.npy", "a.vtu"):
        ff.write_particles(tmp_path / name, bodies)
    table, grid = np.load(tmp_path / "a.npy"), meshio.read(tmp_path / "a.vtu")
    np.testing.assert_array_equal(grid.points, bodies.positions)
    np.testing.assert_array_equal(grid.point_data["velocity"], bodies.velocities)
    np.testing.assert_array_equal(
        [table["y"], table["potential"]], [bodies.positions[:, 1], bodies.potential]
    )
    np.testing.assert_array_equal(ff.read_particles(tmp_path / "a.npy").velocities, bodies.velocities)
