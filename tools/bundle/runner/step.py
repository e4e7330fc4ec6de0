"""What a step works with: the machine, its own deadline, and its part of the result file."""

import asyncio
import os
import time
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from process import SKIPPED, Outcome, execute
from results import Record, Results

BUNDLE = Path(__file__).resolve().parents[1]
COMMAND = BUNDLE / "bin/farfield"
CORES = len(os.sched_getaffinity(0))

Item = TypeVar("Item")


@dataclass
class Node:
    device: str
    quick: bool
    library: Path
    scratch: Path

    @property
    def on_gpu(self) -> bool:
        return self.device != "cpu"

    def variables(self, library: Path | None = None) -> dict[str, str]:
        folders = [str(library or self.library), os.environ.get("LD_LIBRARY_PATH")]
        # Threads that spin while they wait would take the cores from the programs beside them.
        return {"LD_LIBRARY_PATH": ":".join(filter(None, folders)), "OMP_WAIT_POLICY": "passive"}


@dataclass
class Step:
    name: str
    node: Node
    results: Results
    deadline: float

    async def execute(
        self, command: Sequence[object], share: float = 1, library: Path | None = None, **variables: str
    ) -> Outcome:
        """A hang costs at most `share` of the time that the step has left."""
        now = time.monotonic()
        deadline = now + share * (self.deadline - now)
        return await execute(command, deadline, self.node.variables(library) | variables)

    def record(self, name: str, outcome: Outcome, **fields: object) -> Record:
        return self.results.add(self.name, name, outcome, **fields)

    def skip(self, name: str, reason: str) -> None:
        self.record(name, Outcome(SKIPPED, output=reason))


async def side_by_side(work: Callable[[Item], Awaitable[object]], items: Iterable[Item], width: int) -> None:
    """Starts the items in order, `width` at a time."""
    waiting = iter(items)

    async def worker() -> None:
        for item in waiting:
            await work(item)

    await asyncio.gather(*(worker() for _ in range(width)))
