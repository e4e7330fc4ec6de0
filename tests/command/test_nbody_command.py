"""`farfield nbody`, and gravity in the other subcommands."""

import contextlib
import json
import os
import random
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path
from xml.etree import ElementTree

import meshio
import numpy as np
import pytest
from conftest import CHECKOUT, relative_error

SMALL = {"bodies": {"model": "plummer", "count": 200}, "kernel": {"softening": 0.1}, "dt": 0.05, "steps": 10}

# Its steps are halved as it collapses, and it spends much of its time in saving.
BUSY = {
    "bodies": {"model": "cold_collapse", "count": 1500},
    "kernel": {"softening": 0.05},
    "duration": 1.5,
    "method": "fmm",
    "snapshot_every": 2,
    "snapshot_format": ["vtu", "tipsy", "npy"],
    "checkpoint_seconds": 1e-9,
}


def saved(job, **changes):
    Path("run.json").write_text(json.dumps(job | changes))
    return "run.json"


def files_in(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def table(folder="run"):
    return np.genfromtxt(f"{folder}/diagnostics.csv", delimiter=",", names=True)


@contextlib.contextmanager
def started(farfield, *arguments):
    with subprocess.Popen(
        [farfield.program, "nbody", *arguments],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        # A shell's background job would ignore it.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for_change(path, process):
    def stamp():
        return os.stat(path).st_mtime_ns if os.path.exists(path) else None

    before = stamp()
    while stamp() == before and process.poll() is None:
        time.sleep(1e-4)


def test_a_run_leaves_its_table_snapshots_and_series(farfield):
    report = farfield.json(
        "nbody", saved(SMALL, snapshot_every=4, snapshot_format=["npy", "vtu"], diagnostics_every=3)
    )
    rows = table()
    np.testing.assert_array_equal(rows["step"], [0, 3, 6, 9, 10])
    assert report["complete"] and report["diagnostics"]["total"] == rows["total"][-1]
    last = np.load("run/snapshot_000010.npy")
    assert rows["kinetic"][-1] == pytest.approx(
        last["mass"] @ (last["vx"] ** 2 + last["vy"] ** 2 + last["vz"] ** 2) / 2
    )
    assert rows["lz"][-1] == pytest.approx(last["mass"] @ (last["x"] * last["vy"] - last["y"] * last["vx"]))
    series = {
        float(entry.get("timestep")): entry.get("file")
        for entry in ElementTree.parse("run/snapshots.pvd").iter("DataSet")
    }
    assert list(series) == pytest.approx([0, 0.2, 0.4, 0.5])
    np.testing.assert_array_equal(meshio.read(f"run/{series[0.5]}").points[:, 0], last["x"])


def test_without_a_dt_the_steps_follow_a_collapse(farfield):
    farfield.run("nbody", saved(BUSY, snapshot_format="none", checkpoint_seconds=None))
    rows = table()
    assert rows["time"][-1] == pytest.approx(1.5, rel=1e-15)
    assert rows["leapfrog_steps"][-1] > 1.5 * rows["step"][-1]
    assert abs(rows["energy_error"][-1]) < 0.01
    fixed = farfield.run("nbody", saved(BUSY, dt=rows["time"][1]), "-o", "fixed")
    assert "the forces suggest a dt" in fixed.stderr


@pytest.mark.parametrize("softening", [0, 0.1])
def test_without_a_dt_a_fast_passage_is_not_missed(farfield, softening):
    Path("pair.csv").write_text("x,y,z,vx_km_s,vy km/s,velocity:2,m\n-50,0.1,0,5,0,0,1\n50,-0.1,0,-5,0,0,1\n")
    job = {"bodies": "pair.csv", "kernel": {"softening": softening}, "duration": 20, "time": 3}
    assert farfield.json("nbody", saved(job))["diagnostics"]["time"] == pytest.approx(23)
    # The impulse of a straight passage, which the bending changes by some hundredths.
    impulse = 2 * 0.2 / (0.2**2 + softening**2) / 10
    assert np.load(sorted(Path("run").glob("*.npy"))[-1])["vy"][1] == pytest.approx(impulse, rel=0.06)


def test_a_file_is_not_taken_for_another_or_for_bodies_at_rest(farfield):
    job = saved({"bodies": "pair.csv", "steps": 1})
    Path("pair.csv").write_text("x,y,z,u,v,w,m\n0,0,0,1,0,0,1\n4,0,0,0,1,0,1\n")
    assert "name them vx, vy and vz" in farfield.refusal("nbody", job)
    Path("pair.csv").write_text("x,y,z,m\n0,0,0,1\n4,0,0,1\n")
    assert farfield.json("nbody", job, "--threads", 2, "--device", "cpu")["at_rest"]
    Path("pair.csv").write_text("x,y,z,m\n0,0,0,1\n5,0,0,1\n")
    assert "is not the file" in farfield.refusal("nbody", job, "--resume")
    os.remove("pair.csv")
    assert "changes its last bits" in farfield.run("nbody", job, "--resume", "--threads", 1).stderr


def test_a_run_killed_at_random_moments_resumes_to_the_same_files(farfield):
    farfield.run("nbody", saved(BUSY), "--output", "whole")
    moments = random.Random(1)
    for attempt in range(30):
        with started(farfield, "run.json", "--resume") as process:
            if attempt > 1:
                wait_for_change("run/checkpoint.ffn", process)
            time.sleep(moments.uniform(0, 0.004))
            # Every other kill is aimed at a file that is being written.
            while (
                attempt % 2
                and process.poll() is None
                and not list(Path("run").glob(f".farfield-{process.pid}-*"))
            ):
                pass
            process.kill()
            assert process.wait() in (0, -signal.SIGKILL), process.stderr.read()
    worst = farfield.json("nbody", "run.json", "--resume")["worst_energy_error"]
    assert worst == abs(table()["energy_error"]).max()
    assert files_in("run") == files_in("whole")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_the_run_and_a_second_run_is_kept_out(farfield, stop):
    with started(farfield, saved(SMALL, steps=2e9, diagnostics_every=1)) as process:
        for _ in range(3):
            wait_for_change("run/diagnostics.csv", process)
        assert "in use by another run" in farfield.refusal("nbody", "run.json", "--resume")
        process.send_signal(stop)
        assert process.wait(60) == -stop
        step = int(table()["step"][-1])
        assert f"stopped at step {step}," in process.stderr.read()
    job = saved(SMALL, steps=step + 3, diagnostics_every=1)
    assert farfield.json("nbody", job, "--resume")["resumed_at"] == step > 0
    farfield.run("nbody", job, "--output", "whole")
    assert files_in("run") == files_in("whole")


def test_a_full_disk_leaves_the_last_checkpoint(farfield):
    farfield.run("nbody", saved(SMALL, snapshot_format="none"))
    before = files_in("run")
    job = saved(SMALL, snapshot_format="none", steps=12)
    done = farfield.run(
        "nbody",
        job,
        "--resume",
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000)),
    )
    assert "checkpoint.ffn: writing failed" in done.stderr
    assert (
        files_in("run").keys() == before.keys()
        and files_in("run")["checkpoint.ffn"] == before["checkpoint.ffn"]
    )
    farfield.run("nbody", job, "--resume")
    np.testing.assert_array_equal(table()["step"], range(13))


def test_an_earlier_run_is_never_overwritten_or_changed(farfield):
    farfield.run("nbody", saved(SMALL))
    before = files_in("run")
    assert "--resume" in farfield.refusal("nbody", "run.json")
    for key, value in (
        ("dt", 0.1),
        ("dt", None),
        ("tolerance", 1e-4),
        ("bodies", "other.csv"),
        ("kernel", {"softening": 1}),
        ("steps", 5),
    ):
        assert "the run in" in farfield.refusal("nbody", saved(SMALL, **{key: value}), "--resume")
    assert files_in("run") == before
    os.remove("run/checkpoint.ffn")
    assert "has no checkpoint" in farfield.refusal("nbody", saved(SMALL), "--resume")


def test_a_run_of_format_1_goes_on(farfield):
    shutil.copytree(CHECKOUT / "tests/stored/format_1", ".", dirs_exist_ok=True)
    job = saved(json.loads(Path("run.json").read_text()), steps=8)
    assert farfield.json("nbody", job, "--resume")["resumed_at"] == 4
    farfield.run("nbody", job, "--output", "whole")
    for column in ("time", "total", "energy_error"):
        np.testing.assert_allclose(table()[column], table("whole")[column], atol=1e-5)


def test_a_files_softening_is_used_or_named(farfield):
    job = {"bodies": "pair.csv", "steps": 0}
    Path("pair.csv").write_text("x,y,z,m,eps\n0,0,0,1,3\n4,0,0,1,3\n")
    assert farfield.json("nbody", saved(job))["diagnostics"]["potential"] == pytest.approx(-0.2)
    assert farfield.json("sum", "pair.csv", "--kernel", "gravity", "--G", 2)["energy"] == pytest.approx(-0.4)
    Path("pair.csv").write_text("x,y,z,m,epsilon\n0,0,0,1,3\n4,0,0,1,2\n")
    assert "from 2 to 3" in farfield.refusal("nbody", "run.json", "-o", "other")
    assert "from 2 to 3" in farfield.refusal("sum", "pair.csv", "--kernel", "gravity")
    chosen = farfield.run("nbody", saved(job, kernel={"softening": 1}), "-o", "other", "--dry-run")
    assert "in place of the file's 2 to 3" in chosen.stdout and not Path("other").exists()


def test_bodies_that_collide_without_a_softening_end_the_run(farfield):
    Path("pair.csv").write_text("x,y,z,m\n0,0,0,1\n1,0,0,1\n")
    assert (
        "give the kernel a softening"
        in farfield.run("nbody", saved({"bodies": "pair.csv", "duration": 1}), status=1).stderr
    )


@pytest.mark.parametrize(
    ("change", "phrase"),
    [
        ({"steps": None}, '"steps" or "duration"'),
        ({"dt": 0}, '"dt" must not be 0'),
        ({"snapshot_evry": 1}, 'did you mean "snapshot_every"'),
        ({"snapshot_every": 0}, "at least 1"),
        ({"snapshot_format": "hdf5"}, "tipsy"),
        ({"kernel": "laplace"}, '"gravity"'),
        ({"kernel": {"softening": -1}}, "softening is -1"),
        ({"bodies": {"model": "plummer"}}, '"count" needs a value'),
        ({"bodies": {"model": "plummer", "count": 9, "radius": 0}}, "radius is 0"),
        ({"bodies": "missing.tipsy"}, "cannot be read"),
        ({"steps": None, "duration": 1e20}, "over 2e9 steps"),
        ({"output": "run.json"}, "is a file"),
    ],
)
def test_a_bad_job_is_refused_before_anything_is_written(farfield, change, phrase):
    assert phrase in farfield.refusal("nbody", saved(SMALL, **change))
    assert os.listdir() == ["run.json"]


def test_the_galaxy_has_its_reference_energies_and_evolves(farfield, reference_data):
    job = {
        "bodies": str(reference_data / "nbody_galaxy/model3_child_compact.tipsy"),
        "snapshot_format": "tipsy",
    }
    for softening, potential in ((0, -827.179280903), (0.1, -824.765230273)):
        exact = saved(job, kernel={"softening": softening}, tolerance=1e-12, method="direct", steps=0)
        found = farfield.json("nbody", exact, "-o", f"at{softening}")["diagnostics"]
        assert (found["kinetic"], found["potential"]) == pytest.approx((411.732719196, potential), abs=1e-9)
    assert (
        farfield.json("nbody", saved(job, kernel={"softening": 0.1}, dt=0.02, steps=50))["worst_energy_error"]
        < 1e-4
    )
    assert (
        "20000 dark, 2000 star"
        in farfield.run("sum", "run/snapshot_000050.tipsy", "--tolerance", 0.1, "-o", "a.npy").stdout
    )


def test_sum_writes_softened_gravity_for_paraview(farfield, cloud):
    flags = ["--kernel", "gravity", "--softening", 0.3, "--method", "treecode", "--gradient", "--check"]
    assert farfield.json("sum", "cloud.csv", *flags, "-o", "a.vtu")["method"] == "treecode"
    inverse = (((cloud[:, None, :3] - cloud[:, :3]) ** 2).sum(axis=2) + 0.09) ** -0.5 * (
        1 - np.eye(len(cloud))
    )
    grid = meshio.read("a.vtu")
    assert relative_error(grid.point_data["potential"], -inverse @ cloud[:, 3]) < 1e-6
    assert grid.point_data["gradient"].shape == grid.points.shape
    assert "--shape does not apply" in farfield.refusal("sum", "cloud.csv", "--shape", "spline")


def test_a_sweep_compares_the_three_methods(farfield):
    kernels = [
        {"name": "gravity", "softening": [0, 0.2]},
        {"name": "gravity", "softening": 0.2, "shape": "spline", "G": 3},
    ]
    job = {
        "kernel": kernels,
        "method": ["fmm", "treecode", "direct"],
        "size": 1000,
        "tolerance": 1e-3,
        "samples": 30,
    }
    rows = farfield.rows("sweep", job | {"hessian": True})
    assert [row["used_method"] for row in rows] == 3 * job["method"]
    assert (rows[-1]["shape"], rows[-1]["G"]) == ("spline", 3)
