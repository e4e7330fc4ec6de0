"""Packs a build of farfield, with all that tests, times and tunes it on a GPU node with no network."""

import argparse
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from cuda_project import write_cuda_project

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
NAME = "farfield-bundle"
MOST_BYTES = 40_000_000
NO_CACHES = shutil.ignore_patterns("__pycache__")


def bring_up_to_date(build: Path) -> None:
    """The objects and the sources that travel together must match."""
    if not (build / "CMakeCache.txt").exists():
        subprocess.run(["cmake", "--preset", "develop", "-B", build], cwd=ROOT, check=True)
    if not (build / "build.ninja").exists() or not (build / "tests").exists():
        raise ValueError(f"{build} needs Ninja and the tests; configure it with the develop preset")
    subprocess.run(["cmake", "--build", build], stdout=sys.stderr, check=True)


def copy_binaries(build: Path, folder: Path) -> None:
    """Each keeps its place, since it finds the library by a relative path."""
    sonames = [path for path in build.glob("lib/libfarfield.so.*") if path.is_symlink()]
    modules = list(build.glob("python/farfield/*.so"))
    for binary in [build / "bin/farfield", build / "bin/farfield_tests", *sonames, *modules]:
        stripped = folder / binary.relative_to(build)
        stripped.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(["strip", "-o", stripped, binary], check=True)
    if modules:
        for package in ("python/farfield", "tests/python"):
            shutil.copytree(ROOT / package, folder / package, ignore=NO_CACHES, dirs_exist_ok=True)


def gather(build: Path, folder: Path) -> None:
    copy_binaries(build, folder)
    shutil.copytree(HERE / "runner", folder / "runner", ignore=NO_CACHES)
    shutil.copytree(ROOT / "bench/suites", folder / "suites")
    shutil.copy(HERE / "run", folder)
    shutil.copy(ROOT / "LICENSE", folder)
    shutil.copy(ROOT / "docs/bundle.md", folder / "README.md")
    if not write_cuda_project(build, folder / "source"):
        print(f"gpu-bundle: {build} has no CUDA, so the bundle runs only with --device cpu", file=sys.stderr)


def pack(build: Path, output: Path) -> int:
    """Returns the archive's size. It appears whole or not at all."""
    bring_up_to_date(build)
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output.parent) as scratch:
        folder, archive = Path(scratch, NAME), Path(scratch, "archive")
        gather(build, folder)
        with tarfile.open(archive, "w:gz", compresslevel=3) as tar:
            tar.add(folder, NAME)
        size = archive.stat().st_size
        if size >= MOST_BYTES:
            raise ValueError(
                f"the archive has {size} bytes, over {MOST_BYTES}; build fewer CUDA architectures"
            )
        archive.replace(output)
    return size


def main() -> None:
    parser = argparse.ArgumentParser(prog="gpu-bundle", description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build/develop", help="default: build/develop")
    parser.add_argument(
        "--output",
        "-o",
        type=Path,
        default=ROOT / f"build/{NAME}.tar.gz",
        help=f"default: build/{NAME}.tar.gz",
    )
    arguments = parser.parse_args()
    try:
        size = pack(arguments.build.resolve(), arguments.output)
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(f"gpu-bundle: {error}")
    print(f"{arguments.output}: {size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
