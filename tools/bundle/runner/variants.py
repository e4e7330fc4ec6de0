"""Builds of the library that each differ from the table of tile shapes in one entry."""

import asyncio
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from process import PASSED, Outcome, execute
from step import BUNDLE, CORES, Node, side_by_side

SOURCE = BUNDLE / "source"
TABLE = "kernels/cuda/tiles.cuh"
ENTRY = re.compile(r"(?m)^\s*\.(?P<name>\w+) *= *(?P<value>[^,\s]+),? *// *try (?P<others>.*)$")
UNCHANGED = "the table as it is"

# The rest keep the tests and the timed calls moving.
COMPILING_CORES = max(1, 3 * CORES // 4)


def tables_to_try(table: str) -> dict[str, str]:
    """By name, the unchanged table first."""
    tables = {UNCHANGED: table}
    for entry in ENTRY.finditer(table):
        before, after = table[: entry.start("value")], table[entry.end("value") :]
        for value in entry["others"].split():
            tables[f"{entry['name']} = {value}"] = before + value + after
    return tables


def why_no_variants(node: Node) -> str:
    if node.quick:
        return "--quick compiles nothing"
    if not (SOURCE / TABLE).exists():
        return f"the bundle has no source/{TABLE}"
    return "" if shutil.which("nvcc") and shutil.which("cmake") else "needs nvcc and cmake on the PATH"


@dataclass
class Variant:
    name: str
    table: str
    library: Path
    built: "asyncio.Future[Outcome]"


def list_variants(node: Node) -> list[Variant]:
    if why_no_variants(node):
        return []
    tables = tables_to_try((SOURCE / TABLE).read_text())
    return [
        Variant(name, table, node.scratch / f"variant-{index}/build", asyncio.Future())
        for index, (name, table) in enumerate(tables.items())
    ]


async def architecture(node: Node, deadline: float) -> str:
    """CMake's own answer, `native`, runs a program on the card while it may be timed."""
    if not node.on_gpu:
        return "90"
    query = await execute(["nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"], deadline, {})
    found = re.match(r"(\d+)\.(\d)", query.output)
    return found[1] + found[2] if found else "native"


async def build_variants(variants: list[Variant], node: Node, deadline: float) -> None:
    flags = [f"-DCMAKE_CUDA_ARCHITECTURES={await architecture(node, deadline)}"]
    flags += ["-GNinja"] if shutil.which("ninja") else []

    async def build(variant: Variant) -> None:
        source = shutil.copytree(SOURCE, variant.library.parent)
        (source / TABLE).write_text(variant.table)
        cmake = ["nice", "-n19", "cmake"]
        # nvcc leaves its temporary files behind when it is stopped.
        variables = {"TMPDIR": str(source)}
        outcome = await execute([*cmake, "-S", source, "-B", variant.library, *flags], deadline, variables)
        if outcome.status == PASSED:
            outcome = await execute([*cmake, "--build", variant.library], deadline, variables)
        variant.built.set_result(outcome)

    await side_by_side(build, variants, COMPILING_CORES)
