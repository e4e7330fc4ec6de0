"""The GPU bundle: packed from the build, unpacked in an empty folder, and rehearsed on the CPU."""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from installation import BUILD, ROOT, run

REHEARSAL = ["--device", "cpu", "--quick"]


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    path = tmp_path_factory.mktemp("packed") / "bundle.tar.gz"
    run(ROOT / "tools/gpu-bundle", "--build", BUILD, "--output", path)
    return path


@pytest.fixture(scope="module")
def bundle(archive, tmp_path_factory):
    folder = tmp_path_factory.mktemp("node")
    run("tar", "-xf", archive, cwd=folder)
    return folder / "farfield-bundle"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)


@pytest.fixture
def hang(tmp_path, monkeypatch):
    """Makes the machine's description hang, in a grandchild of the runner that writes its id to this file."""
    program = tmp_path / "lscpu"
    program.write_text(
        f"#!/bin/sh\nsleep 60 &\necho $! >{tmp_path}/id.part\nmv {tmp_path}/id.part {tmp_path}/id\nwait\n"
    )
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    return tmp_path / "id"


def results():
    return json.loads(Path("results.json").read_text())


def statuses():
    return {name: step["status"] for name, step in results()["steps"].items()}


def wait_until(condition):
    give_up = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.02)


def has_ended(process_id):
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        return ") Z " in Path(f"/proc/{process_id}/stat").read_text()
    return True


def test_the_archive_is_small_and_its_programs_find_its_own_library(archive, bundle):
    assert archive.stat().st_size < 40e6
    for program in ("farfield", "farfield_tests"):
        library = re.search(r"libfarfield\S* => (\S+)", run("ldd", bundle / "bin" / program))[1]
        assert Path(library).resolve().parent == bundle / "lib"


def test_the_packed_cuda_files_have_all_that_they_include(bundle):
    if "cuda.cu" not in (BUILD / "compile_commands.json").read_text():
        pytest.skip("needs a build with CUDA")
    source = bundle / "source"
    named = re.findall(r"[\w/.-]+\.(?:o|cu)\b", (source / "settings.cmake").read_text())
    assert "fmm/cuda.cu" in named
    assert [name for name in named if not (source / name).exists()] == []
    flags = ["-std=c++20", "-M", "-DFARFIELD_BACKEND=cuda_gpu", "-I.", "-Ifmm/include"]
    assert "kernels/cuda/pairs.cuh" in run("nvcc", *flags, "fmm/cuda.cu", cwd=source)


def test_a_rehearsal_passes_every_step_that_a_cpu_can(bundle):
    printed = run(bundle / "run", *REHEARSAL)
    passing = dict.fromkeys(["machine", "tests", "bench", "sweep", "search"], "passed")
    assert statuses() == passing | {"sanitizer": "skipped", "python": "skipped"}
    assert results()["finished"] and results()["passed"]
    assert "gradient error" in printed and len(printed) < 8000

    runs = {name: step["runs"] for name, step in results()["steps"].items()}
    count = run(bundle / "bin/farfield_tests", "--test-suite=small jobs", "--count")
    assert len({test["name"] for test in runs["tests"]}) == int(re.search(r"filters: (\d+)", count)[1]) > 0
    planned = json.loads(
        run(bundle / "bin/farfield", "bench", bundle / "suites/h100.json", "--dry-run", "--json")
    )
    for piece, asked in zip(runs["bench"], planned["rows"], strict=True):
        (row,) = piece["rows"]
        assert all(row[key] == asked[key] for key in ("distribution", "tolerance", "method", "arrays"))
    usual, other = runs["search"][:2]
    assert other["rows"][0]["leaf_size"] == 32
    ratio = other["rows"][0]["best_seconds"] / usual["rows"][0]["best_seconds"]
    assert other["ratios"][0] == pytest.approx(ratio, abs=1e-3)


def test_a_hang_ends_at_its_limit_and_the_next_step_runs(bundle, hang):
    # Of 15 seconds, the first step has a seventh.
    run(bundle / "run", *REHEARSAL, "--steps", "tests,machine", "--minutes", "0.3")
    assert results()["steps"]["machine"]["runs"][-1]["status"] == "timed out"
    assert statuses()["tests"] == "passed"
    wait_until(lambda: has_ended(int(hang.read_text())))


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL], ids=lambda ending: ending.name)
def test_a_run_that_is_cut_short_leaves_its_results_so_far(bundle, hang, ending):
    with subprocess.Popen([bundle / "run", *REHEARSAL, "--steps", "machine,sweep"]) as process:
        wait_until(hang.exists)
        process.send_signal(ending)
    assert process.returncode != 0
    assert statuses() == {"machine": "cut short", "sweep": "not run"}
    assert not results()["finished"]
    assert "version" in results()["steps"]["machine"]["runs"][0]["output"]
    if ending == signal.SIGKILL:
        os.kill(int(hang.read_text()), signal.SIGKILL)
    wait_until(lambda: has_ended(int(hang.read_text())))


def test_the_lack_of_a_gpu_is_an_error_that_names_the_stand_in(bundle, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    done = subprocess.run([bundle / "run"], capture_output=True, text=True)
    assert done.returncode == 1
    assert re.search("no GPU.*--device cpu", done.stderr)
    assert results()["error"] in done.stderr


def test_each_variant_of_the_table_changes_one_entry(bundle):
    table = "{\n    .rows = 256,  // try 128 512\n    .fixed = 256,\n    .blocks = 4,     // try 3\n};\n"
    script = "import json, sys, variants; print(json.dumps(variants.tables_to_try(sys.stdin.read())))"
    assert json.loads(run(sys.executable, "-c", script, input=table, cwd=bundle / "runner")) == {
        "the table as it is": table,
        "rows = 128": table.replace("rows = 256", "rows = 128"),
        "rows = 512": table.replace("rows = 256", "rows = 512"),
        "blocks = 3": table.replace("blocks = 4", "blocks = 3"),
    }
