"""The steps that describe the machine and run tests on it."""

import importlib.machinery
import importlib.util
import itertools
import shutil
import sys

from process import PASSED, SKIPPED
from step import BUNDLE, COMMAND, CORES, Step, side_by_side

TESTS = BUNDLE / "bin/farfield_tests"
SMALL_JOBS = ["--test-suite=small jobs"]
SANITIZER_TOOLS = ["memcheck", "racecheck", "initcheck", "synccheck"]
CARD_FIELDS = (
    "name,compute_cap,driver_version,memory.total,memory.used,clocks.max.sm,power.limit,utilization.gpu"
)


async def machine(step: Step) -> None:
    step.record("farfield", await step.execute([COMMAND, "info"]))
    for program, *flags in (
        ["nvidia-smi", f"--query-gpu={CARD_FIELDS}", "--format=csv"],
        ["nvcc", "--version"],
        ["uname", "-srm"],
        ["lscpu"],
    ):
        if shutil.which(program):
            step.record(program, await step.execute([program, *flags]), optional=True)


async def test_cases(step: Step, filters: list[str]) -> list[tuple[str, list[object]]]:
    """The name of each, and the command that runs it alone."""
    listing = await step.execute([TESTS, *filters, "--list-test-cases", "--no-colors"])
    names = [line for line in listing.output.splitlines() if not line.startswith(("[doctest]", "====="))]
    if listing.status != PASSED:
        step.record("list the tests", listing)
        return []
    return [(name, [TESTS, *filters, f"--first={at}", f"--last={at}"]) for at, name in enumerate(names, 1)]


async def tests(step: Step) -> None:
    """A process for each test, so that a fault on the GPU fails no other."""

    async def run(case: tuple[str, list[object]]) -> None:
        name, command = case
        outcome = await step.execute(command, share=0.9, FARFIELD_TEST_DEVICE=step.node.device)
        if outcome.status == PASSED:
            outcome.output = ""
        step.record(name, outcome)

    await side_by_side(run, await test_cases(step, SMALL_JOBS if step.node.quick else []), CORES)


async def sanitizer(step: Step) -> None:
    if not step.node.on_gpu or not shutil.which("compute-sanitizer"):
        return step.skip("compute-sanitizer", "needs a GPU, and compute-sanitizer on the PATH")

    async def run(job: tuple[str, tuple[str, list[object]]]) -> None:
        tool, (name, command) = job
        flags = ["--tool", tool, "--error-exitcode", "9", "--print-limit", "5"]
        outcome = await step.execute(["compute-sanitizer", *flags, *command], FARFIELD_TEST_DEVICE="cuda")
        if "Device not supported" in outcome.output:
            outcome.status = SKIPPED
            outcome.output = "compute-sanitizer says: Device not supported"
        step.record(f"{tool}: {name}", outcome)

    await side_by_side(run, itertools.product(SANITIZER_TOOLS, await test_cases(step, SMALL_JOBS)), CORES)


async def python(step: Step) -> None:
    name = "test_gpu_arrays.py"
    modules = [BUNDLE / f"python/farfield/_core{suffix}" for suffix in importlib.machinery.EXTENSION_SUFFIXES]
    if not any(module.exists() for module in modules):
        return step.skip(name, f"the bundle has no module for Python {sys.version.split()[0]}")
    if not step.node.on_gpu or not all(map(importlib.util.find_spec, ("numpy", "pytest"))):
        return step.skip(name, "needs a GPU, NumPy and pytest")
    folder = BUNDLE / "tests/python"
    command = [sys.executable, "-B", "-m", "pytest", "-q", "-rsf", "--tb=short", "-pno:cacheprovider"]
    outcome = await step.execute(
        [*command, f"--rootdir={folder}", folder / name],
        PYTHONPATH=str(BUNDLE / "python"),
        XLA_PYTHON_CLIENT_PREALLOCATE="false",  # Or JAX takes most of the card from the other libraries.
    )
    step.record(name, outcome)
