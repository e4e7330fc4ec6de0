"""What the tests of the installed library share."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("FARFIELD_BUILD", ROOT / "build/develop")).resolve()

STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror"]
COMPILERS = {
    "c": ["cc", "-std=c99", *STRICT],
    "cpp": ["c++", "-std=c++20", *STRICT],
    "f90": ["gfortran", "-std=f2018", *STRICT],
}


def run(*command, **options):
    """Returns the standard output of a command that must succeed."""
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout


def configuration(source, build, **variables):
    """The command that configures a CMake project."""
    definitions = [f"-D{name}={value}" for name, value in variables.items()]
    return ["cmake", "-S", source, "-B", build, "-G", "Ninja", *definitions]


def library_folder(prefix):
    """It is lib64 on some systems."""
    return next(prefix.rglob("libfarfield.so")).parent


def install_and_move(folder):
    """Returns the prefix. After the move, no absolute path in the installed files can work."""
    run("cmake", "--install", BUILD, "--prefix", folder / "installed")
    return (folder / "installed").rename(folder / "moved")
