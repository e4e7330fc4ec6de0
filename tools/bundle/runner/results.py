"""The result file. It is replaced after every change, so it is whole whenever the run ends."""

import json
import time
from pathlib import Path
from typing import Any

from process import FAILED, NOT_RUN, PASSED, SKIPPED, TIMED_OUT, Outcome

Record = dict[str, Any]

# Of each end of a program's output.
KEPT_CHARACTERS = 3000


class Results:
    def __init__(self, path: Path, device: str, steps: list[str]) -> None:
        self.path = path
        self.steps: dict[str, Record] = {name: {"status": NOT_RUN, "runs": []} for name in steps}
        self.top: Record = {
            "started": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
            "device": device,
            "finished": False,
            "passed": False,
        }
        self.save()

    def save(self) -> None:
        draft = self.path.with_name(f".{self.path.name}.part")
        draft.write_text(json.dumps(self.top | {"steps": self.steps}, indent=1) + "\n")
        draft.replace(self.path)

    def update(self, step: str, **fields: object) -> None:
        self.steps[step].update(fields)
        self.save()

    def add(self, step: str, name: str, outcome: Outcome, **fields: object) -> Record:
        output = outcome.output
        if len(output) > 2 * KEPT_CHARACTERS:
            output = f"{output[:KEPT_CHARACTERS]}\n...\n{output[-KEPT_CHARACTERS:]}"
        run = {"name": name, "status": outcome.status, "seconds": round(outcome.seconds, 2), "output": output}
        run |= fields
        self.steps[step]["runs"].append(run)
        self.save()
        return run

    def verdict(self, step: str) -> str:
        """The worst status among the runs on which the step depends."""
        found = {run["status"] for run in self.steps[step]["runs"] if not run.get("optional")}
        return next((status for status in (FAILED, TIMED_OUT, NOT_RUN, PASSED) if status in found), SKIPPED)

    def finish(self) -> None:
        passed = all(step["status"] in (PASSED, SKIPPED) for step in self.steps.values())
        self.top |= {"finished": True, "passed": passed}
        self.save()
