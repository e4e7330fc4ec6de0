"""Every code block of the manual runs, against the installed library, in a folder with the files it names."""

import gzip
import importlib.util
import json
import os
import re
import shutil
import sys
from typing import NamedTuple

import numpy as np
import pytest
from installation import COMPILERS, ROOT, configuration, install_and_move, library_folder, run

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]

# All that a shell block may run. Any other program is not found, which fails the test.
PROGRAMS = ["as", "cat", "cc", "c++", "gfortran", "ld", "pkg-config", "zcat", "gzip"]

# The shell lines that are not run. What a pattern captures must be in the repository.
NOT_RUN = [
    r"(tools/test|tools/lint|\.ci/run)\b.*",  # They run these tests, or run beside them.
    r"(tools/quickstart)\b.*",  # A whole build, as are the next two.
    r"cmake --(?:preset|install) .*",
    r"(tools/gpu-bundle)\b.*",  # test_bundle.py packs and runs a bundle.
    r"tar -xf farfield-bundle\S+|farfield-bundle/run\b.*|cmake -S farfield-bundle/.*",
    r"(?:\w+=\S+ )*pip (?:install|wheel) .*",
    r"python3? (bench/\w+\.py)\b.*",  # They need other libraries or tools, or a benchmark's results.
]

# A benchmark takes minutes, so it is only read and planned.
SHELL_PREAMBLE = """set -euo pipefail
farfield() {
  if [[ $1 =~ ^(bench|sweep)$ && $* != *--dry-run* ]]; then set -- "$@" --dry-run; fi
  command farfield "$@"
}
"""

# What a C++ fragment may use. A sum fills the `gpu_` arrays, which are on the host where there is no GPU.
CPP_FRAGMENT = """#include <farfield/farfield.hpp>
int main() {
  const std::size_t n = 3;
  const std::vector<double> sources = {0, 0, 0, 1, 0, 0, 10, 0, 0}, charges = {1, 1, 1}, targets = {0, 1, 0};
  const auto memory = farfield::allocate(8 * n * sizeof(float), farfield::devices().size() > 1 ? 0 : -1);
  float *gpu_positions = static_cast<float*>(memory.get()), *gpu_charges = gpu_positions + 3 * n;
  float *gpu_gradient = gpu_charges + n, *gpu_potential = gpu_gradient + 3 * n;
  farfield::Plan plan(farfield::Laplace{}, {.gradient = true, .device = farfield::devices().back()});
  plan.set_points(sources);
  plan.evaluate(charges, farfield::FieldView<float>{{gpu_charges, n}, {gpu_positions, 3 * n}});
  {
%s
  }
}
"""


class Block(NamedTuple):
    page: str
    line: int
    language: str
    code: str

    def __str__(self):
        return f"{self.page}:{self.line}"


def blocks_in(page):
    text = page.read_text()
    for match in re.finditer(r"^( *)```(\S*)\n(.*?)^\1```$", text, re.MULTILINE | re.DOTALL):
        code = re.sub(f"(?m)^{match[1]}", "", match[3])
        yield Block(page.name, text.count("\n", 0, match.start()) + 1, match[2], code)


# A header, which the C++ tests compile and run.
NEW_KERNEL = (ROOT / "tests/kernels/standing_wave.hpp").read_text()
BLOCKS = [block for page in PAGES for block in blocks_in(page) if block.code != NEW_KERNEL]
tested_languages = {"python"}


def for_blocks_in(*languages):
    tested_languages.update(languages)
    return pytest.mark.parametrize("block", [b for b in BLOCKS if b.language in languages], ids=str)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    return install_and_move(tmp_path_factory.mktemp("farfield"))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The reader's working folder, with the input files that the blocks name."""
    monkeypatch.chdir(tmp_path)
    particles = np.random.default_rng(1).uniform(-1, 1, (50, 4))
    np.savetxt("charges.csv", particles, delimiter=",", header="x,y,z,q", comments="")
    np.save("grid.npy", particles[:20, :3] + 3)
    with gzip.open("charges.txt.gz", "wt") as file:
        np.savetxt(file, particles)
    np.savetxt("protein.pqr", particles, fmt="ATOM 1 CA ALA 1 %.3f %.3f %.3f %.3f 1.7")
    with open("part.obj", "w") as file:
        file.write(
            "v 0 0 0\nv 9 0 0\nv 0 9 0\nv 0 0 9\ng base\nf 1 3 2\ng sides\nf 1 2 4\nf 2 3 4\nf 3 1 4\n"
        )
    for name in ("examples", "bench"):
        shutil.copytree(ROOT / name, name)
    return tmp_path


@for_blocks_in("c", "cpp", "fortran")
def test_a_program_compiles_without_warnings_and_runs(block, prefix, folder):
    extension = "f90" if block.language == "fortran" else block.language
    code, flags = block.code, []
    if extension == "cpp" and "int main" not in code:
        code, flags = CPP_FRAGMENT % re.sub(r"(?m)^#include <farfield/.*", "", code), ["-Wno-unused"]
    source = folder / f"program.{extension}"
    source.write_text(code)
    library = library_folder(prefix)
    flags += [f"-I{prefix}/include", f"-L{library}", f"-Wl,-rpath,{library}", "-lfarfield"]
    run(*COMPILERS[extension], source, *flags, "-o", "program")
    run("./program")


@for_blocks_in("cmake")
def test_a_cmake_project_builds_and_runs(block, prefix, folder):
    source = folder / "examples"
    (source / "CMakeLists.txt").write_text(f"cmake_minimum_required(VERSION 3.22)\n{block.code}")
    (source / "farfield").symlink_to(ROOT)
    run(*configuration(source, "project", CMAKE_PREFIX_PATH=prefix, FARFIELD_CUDA="OFF"))
    # A subdirectory is a whole build. test_install.py takes that as far as it can afford.
    if "add_subdirectory" not in block.code:
        run("cmake", "--build", "project")
        assert "0.0875" in run("project/my_program")  # 1.1 / (4 pi)


@for_blocks_in("sh")
def test_shell_commands_succeed(block, prefix, folder):
    lines = []
    for line in block.code.replace("\\\n", "").splitlines():
        if match := next(filter(None, (re.fullmatch(pattern, line) for pattern in NOT_RUN)), None):
            assert all((ROOT / path).exists() for path in match.groups())
        else:
            installed = re.sub(r"build/\w+/bin/farfield", "farfield", line)
            # The shell lets a failure pass on the left of `&&`.
            lines.append(installed.replace(" && ", "; "))
    programs = folder / "programs"
    programs.mkdir()
    for program in PROGRAMS:
        (programs / program).symlink_to(shutil.which(program))
    library = library_folder(prefix)
    environment = os.environ | {
        "PATH": f"{prefix}/bin:{programs}",
        "PKG_CONFIG_PATH": f"{library}/pkgconfig",
        "LD_LIBRARY_PATH": f"{library}:{os.environ.get('LD_LIBRARY_PATH', '')}",
    }
    run(shutil.which("bash"), "-c", SHELL_PREAMBLE + "\n".join(lines), env=environment)


@for_blocks_in("json", "jsonc")
def test_a_job_is_accepted(block, prefix, folder):
    job = folder / f"job.{block.language}"
    job.write_text(block.code)
    if '"sources"' in block.code:
        run(prefix / "bin/farfield", "sum", job)
    else:
        kind = "bem" if '"mesh"' in block.code else "nbody" if '"bodies"' in block.code else "bench"
        run(prefix / "bin/farfield", kind, job, "--dry-run")


@for_blocks_in("csv")
def test_a_table_is_read_with_all_its_rows(block, prefix):
    report = json.loads(run(prefix / "bin/farfield", "sum", "-", "--json", input=block.code))
    assert len(report["potential"]) == len(re.findall(r"(?m)^[^#\n].*\d$", block.code))


@pytest.mark.parametrize("page", sorted({block.page for block in BLOCKS if block.language == "python"}))
def test_the_python_blocks_of_a_page_run_in_order(page, prefix, folder):
    has_gpu = len(json.loads(run(prefix / "bin/farfield", "info", "--json"))["devices"]) > 1
    script = ""
    for block in (block for block in BLOCKS if (block.page, block.language) == (page, "python")):
        compile(block.code, str(block), "exec")
        gpu_modules = re.findall(r"(?m)^(?:import|from) (cupy|jax|torch)\b", block.code)
        if all(has_gpu and importlib.util.find_spec(module) for module in gpu_modules):
            # Tracebacks then have the page's line numbers.
            script += "\n" * (block.line - script.count("\n")) + block.code
    (folder / "page.py").write_text(script)
    run(sys.executable, "page.py")


@for_blocks_in("")
def test_a_block_without_a_language_is_a_map_of_folders_that_exist(block):
    folders = re.findall(r"(?m)^\S+", block.code)
    assert folders
    assert [name for name in folders if not (ROOT / name).is_dir()] == []


def test_no_block_goes_untested():
    assert sum(page.read_text().count("```") for page in PAGES) == 2 * (len(BLOCKS) + 1)  # With NEW_KERNEL.
    assert [str(block) for block in BLOCKS if block.language not in tested_languages] == []


def test_the_c_page_shows_the_example_whose_output_is_checked():
    assert (ROOT / "examples/first_sum.c").read_text() in (ROOT / "docs/c.md").read_text()


def test_the_page_on_kernels_shows_the_one_that_is_tested():
    assert NEW_KERNEL in (ROOT / "docs/kernels.md").read_text()
