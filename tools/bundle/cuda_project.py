"""Cuts out of a build tree a CMake project that compiles the library's CUDA files and links the rest.

Files and flags are read from what Ninja ran, so the project follows the main build.
"""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

ABSENT_ON_A_NODE = re.compile(r"/(boost|doctest|eigen3|fmt|nlohmann)/")
# The others name this machine's folders or architectures, or come from the project's own settings.
PORTABLE_FLAG = re.compile(
    r"-[DO].*|-Xptxas=.*|-lineinfo|--(extended-lambda|expt-.*|use_fast_math|ftz=.*|fmad=.*)"
)


def ask_ninja(build: Path, *question: str) -> list[str]:
    command = ["ninja", "-C", str(build), "-n", "-t", *question]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()


def own_files(build: Path, root: Path, cuda_objects: list[str]) -> set[Path]:
    """The project's files that nvcc read."""
    lines = ask_ninja(build, "deps", *cuda_objects)
    read = {(build / line.strip()).resolve() for line in lines if line.startswith(" ")}
    for file in read:
        if not file.is_relative_to(root) and ABSENT_ON_A_NODE.search(str(file)):
            raise ValueError(f"the CUDA files include {file}, which a GPU node may lack")
    return {file.relative_to(root) for file in read if file.is_relative_to(root)}


def write_cuda_project(build: Path, folder: Path) -> bool:
    """Writes nothing, and returns False, for a build without CUDA."""
    commands = [shlex.split(line) for line in ask_ninja(build, "commands", "farfield")]
    link = next(words for words in commands if "-shared" in words)
    objects = [word for word in link if word.endswith(".o")]
    cuda_objects = [name for name in objects if name.endswith(".cu.o")]
    if not cuda_objects:
        return False

    root = Path(re.findall("CMAKE_HOME_DIRECTORY:INTERNAL=(.*)", (build / "CMakeCache.txt").read_text())[0])
    for file in {*own_files(build, root.resolve(), cuda_objects), Path("cmake/exports.map")}:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(root / file, folder / file)
    (folder / "objects").mkdir()
    host_objects = []
    for index, name in enumerate(name for name in objects if name not in cuda_objects):
        host_objects.append(f"objects/{index:02}-{Path(name).name}")
        subprocess.run(["strip", "--strip-debug", "-o", folder / host_objects[-1], build / name], check=True)

    compiles = [words for words in commands if "-c" in words and set(words) & set(cuda_objects)]
    settings = {
        "cuda_sources": [str(Path(words[words.index("-c") + 1]).relative_to(root)) for words in compiles],
        "cuda_flags": [word for word in compiles[0] if PORTABLE_FLAG.fullmatch(word)],
        "host_objects": host_objects,
        "soversion": re.findall(r"-soname,libfarfield\.so\.(\S+)", " ".join(link)),
    }
    lines = [f"set({name} {' '.join(values)})\n" for name, values in settings.items()]
    (folder / "settings.cmake").write_text("".join(lines))
    shutil.copy(Path(__file__).with_name("cuda_project.cmake"), folder / "CMakeLists.txt")
    return True
