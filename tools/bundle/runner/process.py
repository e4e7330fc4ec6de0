"""Runs a program until a deadline. It ends with all its children, even if this process is killed first."""

import asyncio
import os
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from subprocess import DEVNULL, STDOUT, Popen

PASSED, FAILED, TIMED_OUT, NOT_RUN, SKIPPED = "passed", "failed", "timed out", "not run", "skipped"

# Between the request to end and the kill.
GRACE_SECONDS = 2


@dataclass
class Outcome:
    status: str
    seconds: float = 0
    output: str = ""


async def status_of(process: Popen[bytes]) -> int:
    while process.poll() is None:
        await asyncio.sleep(0.02)
    return process.returncode


async def execute(command: Sequence[object], deadline: float, variables: Mapping[str, str]) -> Outcome:
    """`deadline` is on the monotonic clock. Cancelling the call ends the program."""
    start = time.monotonic()
    if start + 0.01 >= deadline:
        return Outcome(NOT_RUN)
    # `timeout` gives the program a process group, and passes every signal on to the whole of it.
    words = ["timeout", f"--kill-after={GRACE_SECONDS}", f"{deadline - start:.3f}", *map(str, command)]
    with tempfile.TemporaryFile() as log:
        process = Popen(words, stdin=DEVNULL, stdout=log, stderr=STDOUT, env={**os.environ, **variables})
        try:
            code = await status_of(process)
        except asyncio.CancelledError:
            process.terminate()
            await status_of(process)
            raise
        log.seek(0)
        output = log.read().decode(errors="replace")
    end = time.monotonic()
    if code == 0:
        return Outcome(PASSED, end - start, output)
    return Outcome(TIMED_OUT if end >= deadline - 0.001 else FAILED, end - start, f"{output}(status {code})")
