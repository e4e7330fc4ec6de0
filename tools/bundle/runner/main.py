"""Tests, times and tunes farfield on this machine's GPU, most important first, into one result file."""

import argparse
import asyncio
import contextlib
import functools
import json
import os
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Awaitable, Callable
from pathlib import Path

import checks
import studies
from process import FAILED, GRACE_SECONDS, PASSED, Outcome, execute
from results import Results
from search import search
from step import BUNDLE, COMMAND, Node, Step
from summary import summary
from variants import build_variants, list_variants

# In order. A step may take its weight's share of the time that is left for it and the later ones.
WEIGHTS = {"machine": 1, "tests": 6, "bench": 6, "sanitizer": 5, "python": 2, "sweep": 3, "search": 2}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="run", description=__doc__)
    parser.add_argument("--output", "-o", type=Path, default="results.json", help="default: results.json")
    parser.add_argument("--minutes", type=float, default=8, help="for all steps together; default: 8")
    parser.add_argument("--steps", default=",".join(WEIGHTS), help="default: %(default)s")
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda", help="cpu stands in for a GPU")
    parser.add_argument(
        "--library", type=Path, default=BUNDLE / "lib", help="the folder of a rebuilt library"
    )
    parser.add_argument("--quick", action="store_true", help="tiny sizes, few tests, and no compiling")
    arguments = parser.parse_args()
    chosen = arguments.steps.split(",")
    if unknown := [name for name in chosen if name not in WEIGHTS]:
        parser.error(f'unknown step "{unknown[0]}"; the steps are {", ".join(WEIGHTS)}')
    arguments.steps = [name for name in WEIGHTS if name in chosen]
    if not 0 < arguments.minutes < float("inf"):
        parser.error("--minutes must be a positive number")
    if not any(arguments.library.glob("libfarfield.so.*")):
        parser.error(f"{arguments.library} holds no libfarfield.so")
    return arguments


async def why_unusable(node: Node, deadline: float) -> str:
    info = await execute([COMMAND, "info", "--json"], deadline, node.variables())
    if info.status != PASSED:
        return f"farfield info {info.status}: {info.output}"
    reason = json.loads(info.output).get("why_no_gpu") if node.on_gpu else None
    return f"no GPU: {reason}; --device cpu lets the CPU stand in" if reason else ""


async def run_step(step: Step, work: Callable[[Step], Awaitable[None]]) -> None:
    start = time.monotonic()
    step.results.update(step.name, status="cut short")
    print(f"{step.name}: up to {max(0, step.deadline - start):.0f} s", flush=True)
    try:
        await work(step)
    except Exception:
        step.record("the runner", Outcome(FAILED, output=traceback.format_exc()))
    seconds = round(time.monotonic() - start, 1)
    step.results.update(step.name, status=step.results.verdict(step.name), seconds=seconds)


async def run_steps(node: Node, results: Results, deadline: float) -> None:
    if reason := await why_unusable(node, deadline):
        results.top["error"] = reason
        return results.finish()
    names = list(results.steps)
    variants = list_variants(node) if "search" in names else []
    work: dict[str, Callable[[Step], Awaitable[None]]] = {
        "machine": checks.machine,
        "tests": checks.tests,
        "bench": studies.bench,
        "sanitizer": checks.sanitizer,
        "python": checks.python,
        "sweep": studies.sweep,
        "search": functools.partial(search, variants=variants),
    }

    async def in_turn() -> None:
        for index, name in enumerate(names):
            share = WEIGHTS[name] / sum(WEIGHTS[later] for later in names[index:])
            now = time.monotonic()
            await run_step(Step(name, node, results, now + share * (deadline - now)), work[name])

    await asyncio.gather(in_turn(), build_variants(variants, node, deadline))
    results.finish()


async def until_signalled(work: Awaitable[None]) -> None:
    task = asyncio.ensure_future(work)
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, task.cancel)
    with contextlib.suppress(asyncio.CancelledError):
        await task
    # Each of the others is ending a program.
    if others := asyncio.all_tasks() - {asyncio.current_task()}:
        await asyncio.wait(others)


def main() -> None:
    arguments = parse_arguments()
    deadline = time.monotonic() + 60 * arguments.minutes - GRACE_SECONDS - 1
    # The toolkit's usual place is often missing from the PATH.
    os.environ["PATH"] += ":/usr/local/cuda/bin"
    try:
        results = Results(arguments.output, arguments.device, arguments.steps)
    except OSError as error:
        sys.exit(f"run: {arguments.output} cannot be written: {error.strerror}")
    with tempfile.TemporaryDirectory(prefix="farfield-", ignore_cleanup_errors=True) as scratch:
        node = Node(arguments.device, arguments.quick, arguments.library.resolve(), Path(scratch))
        asyncio.run(until_signalled(run_steps(node, results, deadline)))
    if "error" in results.top:
        sys.exit(f"run: {results.top['error']}")
    print(f"\n{summary(results)}")
    sys.exit(0 if results.top["passed"] else 1)


if __name__ == "__main__":
    main()
