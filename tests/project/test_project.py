"""Rules about the project as a whole."""

import json
import os
import platform
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]

# What each folder may include from the project. The first match counts.
LAYERS = {
    "kernels/": ("kernels/",),
    "tree/": ("kernels/", "tree/"),
    "fmm/include/": ("farfield/",),
    "fmm/io/": ("farfield/", "fmm/io/", "fmm/mesh/geometry.hpp"),
    "fmm/mesh/": ("farfield/", "fmm/mesh/"),
    "fmm/": ("kernels/", "tree/", "farfield/", "fmm/"),
    "tools/": ("farfield/", "bench/", "tools/"),
    "bench/": ("farfield/", "bench/"),
    "python/": ("farfield/",),
    "examples/": ("farfield/",),
}


def includes_in(folder):
    for path in sorted((ROOT / folder).rglob("*")):
        if path.suffix in {".c", ".h", ".cpp", ".hpp", ".cu", ".cuh"}:
            for included in re.findall(r'^#include "(.+?)"', path.read_text(), re.MULTILINE):
                yield path.relative_to(ROOT).as_posix(), included


@pytest.mark.parametrize("folder", LAYERS)
def test_folders_depend_one_way(folder):
    for file, included in includes_in(folder):
        allowed = next(allowed for prefix, allowed in LAYERS.items() if file.startswith(prefix))
        assert "/" not in included or included.startswith(allowed), f"{file} includes {included}"
        assert file.startswith("fmm/io/") or not included.startswith("fmm/io/"), f"{file} includes {included}"


def test_the_tree_knows_no_kernel():
    included = {included for _, included in includes_in("tree")}
    assert "kernels/backend.hpp" in included
    assert not [name for name in included if re.search("laplace|wave|harmonics|pair_terms|kernel_list", name)]


def test_the_readme_shows_the_example_that_is_compiled():
    assert (ROOT / "examples/first_sum.cpp").read_text() in (ROOT / "README.md").read_text()


@pytest.mark.skipif(
    platform.machine() != "x86_64" or not shutil.which("qemu-x86_64"), reason="needs qemu-x86_64"
)
@pytest.mark.parametrize(("cpu", "instruction_set"), [("Opteron_G1", "baseline"), ("Haswell", "avx2")])
def test_one_binary_runs_on_older_processors(cpu, instruction_set, tmp_path):
    points = tmp_path / "points.txt"
    points.write_text("".join(f"{i * 0.618 % 1} {i * 0.414 % 1} {i / 300} {i % 3 - 1}\n" for i in range(300)))
    command = ["qemu-x86_64", "-cpu", cpu, os.environ["FARFIELD_COMMAND"], "sum", points, "--device", "cpu"]
    for method, tolerance in (("fmm", "1e-2"), ("direct", "1e-12")):
        options = ["--method", method, "--gradient", "--tolerance", tolerance, "--check", "--json"]
        report = json.loads(subprocess.run(command + options, check=True, capture_output=True).stdout)
        assert report["stats"]["instruction_set"] == instruction_set
        assert report["error"] <= float(tolerance)
