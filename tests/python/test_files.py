"""Particle files and result files from Python."""

import farfield as ff
import numpy as np
import pytest
from oracle import cloud


def test_a_table_gives_arrays_and_none_for_what_it_lacks(tmp_path):
    table = np.random.default_rng(0).normal(size=(30, 7))
    np.savetxt(tmp_path / "all.csv", table, delimiter=",", header="x,y,z,vx,vy,vz,mass", comments="")
    particles = ff.read_particles(tmp_path / "all.csv")
    assert np.array_equal(
        np.column_stack([particles.positions, particles.velocities, particles.charges]), table
    )
    assert (len(particles), particles.softening, particles.format) == (30, None, "table")

    np.save(tmp_path / "grid.npy", table[:, :3].astype("f"))
    particles = ff.read_particles(str(tmp_path / "grid.npy"))
    assert np.array_equal(particles.positions, table[:, :3].astype("f"))
    assert (particles.charges, particles.velocities, particles.single) == (None, None, True)


def test_a_bad_file_is_named_whatever_its_bytes(tmp_path):
    damaged = tmp_path / "caf\udce9.csv"
    damaged.write_bytes(b"0 0 0 1\n1 0 \xff 1\n")
    with pytest.raises(ValueError, match=r"caf\\xe9.csv.*2"):
        ff.read_particles(damaged)
    with pytest.raises(ValueError, match="missing.csv"):
        ff.read_particles(tmp_path / "missing.csv")
    with pytest.raises(ValueError, match="null character"):
        ff.read_particles("a\0b")
    with pytest.raises(TypeError, match="path must be a file name"):
        ff.read_particles(0)


@pytest.mark.parametrize("dtype", "fd")
def test_written_results_read_back_to_the_same_bits(dtype, tmp_path):
    field = ff.evaluate(ff.Laplace(), *(values.astype(dtype) for values in cloud(40)), gradient=True)
    rows = np.column_stack([field.potential, field.gradient])
    ff.write_results(tmp_path / "field.npy", field)
    ff.write_results(tmp_path / "field.csv", ff.Field(rows[:, 0], rows[:, 1:]))
    assert np.array_equal(np.load(tmp_path / "field.npy"), rows)
    assert np.array_equal(np.loadtxt(tmp_path / "field.csv", dtype, delimiter=",", skiprows=1), rows)


def test_a_field_that_no_file_can_hold_is_refused(tmp_path):
    for field, error in [
        (ff.Field(np.ones((2, 5))), ValueError),
        (ff.Field(np.ones(5), np.ones((3, 5))), ValueError),
        (ff.Field(np.ones(5), hessian=np.ones((5, 6))), ValueError),
        (np.ones(5), TypeError),
    ]:
        with pytest.raises(error, match="field"):
            ff.write_results(tmp_path / "field.csv", field)
    assert list(tmp_path.iterdir()) == []


def test_a_complex_field_with_its_hessian_is_written_whole(tmp_path):
    field = ff.evaluate(ff.Helmholtz(2), [[0, 0, 0], [1, 2, 3]], [1, 1j], hessian=True)
    ff.write_results(tmp_path / "field.npy", field)
    upper = field.hessian.reshape(2, 9)[:, [0, 1, 2, 4, 5, 8]]
    assert np.array_equal(np.load(tmp_path / "field.npy"), np.column_stack([field.potential, upper]))
