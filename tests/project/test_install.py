"""The library as another project gets it: installed, or as a subdirectory."""

import math
import os
import re
import subprocess

import pytest
from installation import COMPILERS, ROOT, configuration, install_and_move, library_folder, run

CONSUMER = ROOT / "tests/consumer"
HEADERS = sorted(path.name for path in (ROOT / "fmm/include/farfield").iterdir())

# Unit charges at x = 0, 1 and 10. The C++ example prints the first one's potential and gradient.
POTENTIALS = [1 + 1 / 10, 1 + 1 / 9, 1 / 10 + 1 / 9]
PRINTED = {"C": POTENTIALS, "CXX": [POTENTIALS[0], 1 + 1 / 100], "Fortran": POTENTIALS}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    return install_and_move(tmp_path_factory.mktemp("farfield"))


def times_4_pi(output):
    return [4 * math.pi * float(number) for number in re.findall(r"\d*\.\d+", output)]


@pytest.mark.parametrize("language", PRINTED)
def test_a_project_in_one_language_runs_its_example_on_the_moved_library(language, prefix, tmp_path):
    run(*configuration(CONSUMER, tmp_path, LANGUAGE=language, CMAKE_PREFIX_PATH=prefix, WANTED_VERSION=0.1))
    commands = run("cmake", "--build", tmp_path, "--verbose")
    assert str(prefix) in commands
    assert not re.search(r"openmp|gomp|cudart|eigen|fmt", commands.replace(str(ROOT), ""))
    assert times_4_pi(run(tmp_path / "first_sum")) == pytest.approx(PRINTED[language], abs=1e-5)


def test_another_minor_version_is_not_accepted(prefix, tmp_path):
    command = configuration(CONSUMER, tmp_path, LANGUAGE="C", CMAKE_PREFIX_PATH=prefix, WANTED_VERSION=0.0)
    assert "considered but not accepted" in subprocess.run(command, capture_output=True, text=True).stderr


@pytest.mark.parametrize("language", PRINTED)
def test_a_project_in_one_language_takes_the_source_as_a_subdirectory(language, tmp_path):
    run(*configuration(CONSUMER, tmp_path, LANGUAGE=language, FARFIELD_SOURCE=ROOT, FARFIELD_CUDA="OFF"))
    # Building the engine again would take minutes, so only the example is compiled.
    commands = run("ninja", "-C", tmp_path, "-t", "commands", "first_sum").splitlines()
    for command in commands:
        if "first_sum.dir" in command and "libfarfield" not in command:
            run(command, shell=True, cwd=tmp_path)
    assert list(tmp_path.rglob("first_sum.*.o"))
    assert "libfarfield.so" in commands[-1]
    assert all("-O3" in command for command in commands if command.endswith("engine.cpp"))


def test_the_moved_command_runs_on_the_moved_library(prefix):
    command = prefix / "bin/farfield"
    assert str(prefix) in re.search(r"libfarfield\S* => (\S+)", run("ldd", command))[1]
    table = run(command, "sum", "-", input="0 0 0 1\n1 0 0 1\n10 0 0 1\n")
    assert times_4_pi(table) == pytest.approx(POTENTIALS)


def test_the_library_exports_each_c_function_and_no_foreign_name(prefix):
    symbols = run("nm", "-DC", "--defined-only", library_folder(prefix) / "libfarfield.so").splitlines()
    names = {symbol.split(maxsplit=2)[2] for symbol in symbols}
    declared = re.findall(r"FARFIELD_API .*?(\w+)\(", (prefix / "include/farfield/farfield.h").read_text())
    assert {name for name in names if "farfield::" not in name} == set(declared)


@pytest.mark.parametrize("header", HEADERS)
def test_a_public_header_compiles_alone_and_includes_nothing_third_party(header, prefix):
    path = prefix / "include/farfield" / header
    for included in re.findall(r"^\s*#\s*include\s*(\S+)", path.read_text(), re.MULTILINE):
        assert re.fullmatch(r'<[a-z_]+>|<std(int|def)\.h>|"farfield/\w+\.h(pp)?"', included)
    for extension, language in [("cpp", "c++"), ("c", "c")] if path.suffix == ".h" else [("cpp", "c++")]:
        command = [*COMPILERS[extension], "-fsyntax-only", "-I", prefix / "include", "-x", language, "-"]
        run(*command, input=f"#include <farfield/{header}>\n")


def test_an_nvcc_that_cannot_compile_leaves_a_warning_and_a_build_for_the_cpu(tmp_path):
    nvcc = tmp_path / "nvcc"
    nvcc.write_text("#!/bin/sh\necho unsupported GNU version >&2\nexit 1\n")
    nvcc.chmod(0o755)
    command = configuration(ROOT, tmp_path / "build", FARFIELD_COMMAND="OFF")
    environment = os.environ | {"CUDACXX": str(nvcc)}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert "(CUDA: OFF)" in done.stdout
    assert "for the CPU alone" in done.stderr
    assert "unsupported GNU version" in done.stderr


def test_a_missing_header_library_is_named_with_its_package(tmp_path):
    command = configuration(ROOT, tmp_path, FARFIELD_CUDA="OFF", CMAKE_DISABLE_FIND_PACKAGE_Eigen3="ON")
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode != 0
    assert "libeigen3-dev" in done.stderr
