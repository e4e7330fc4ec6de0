"""The steps that run `farfield bench` and `farfield sweep`, in pieces, so that a hang loses one piece."""

import itertools
import json
import re
import tempfile
from pathlib import Path

from results import Record
from step import BUNDLE, COMMAND, CORES, Node, Step, side_by_side

# The most points in a case, where the CPU stands in and with --quick.
CPU_SIZE, QUICK_SIZE = 20_000, 1_000


def read_suite(name: str) -> Record:
    job: Record = json.loads(re.sub("//.*", "", (BUNDLE / f"suites/{name}.json").read_text()))
    return job


def cases_of(job: Record) -> list[Record]:
    """The product of a job's lists, as the command forms it."""
    cases = []
    for entry in job.get("cases", [{}]):
        keys = {key: value for key, value in job.items() if key != "cases" and key not in entry} | entry
        lists = [value if isinstance(value, list) else [value] for value in keys.values()]
        cases += [dict(zip(keys, values, strict=True)) for values in itertools.product(*lists)]
    return cases


def fitted(case: Record, node: Node) -> Record:
    if node.on_gpu and not node.quick:
        return case
    most = QUICK_SIZE if node.quick else CPU_SIZE
    limits = {"size": most, "targets": most, "repeats": 1 if node.quick else 3}
    return case | {key: min(case[key], limit) for key, limit in limits.items() if key in case}


async def study(
    step: Step, kind: str, name: str, cases: list[Record], library: Path | None = None, **fields: object
) -> Record:
    """Runs the cases as one job, and records their rows."""
    folder = Path(tempfile.mkdtemp(dir=step.node.scratch))
    job, output = folder / "job.json", folder / "rows.json"
    job.write_text(json.dumps([fitted(case, step.node) for case in cases]))
    command = [COMMAND, kind, job, "--device", step.node.device, "--output", output]
    outcome = await step.execute(command, share=0.7, library=library)
    if not output.exists():
        return step.record(name, outcome, rows=[], **fields)
    outcome.output = "\n".join(re.findall("(?m)^farfield: .*", outcome.output))
    return step.record(name, outcome, rows=json.loads(output.read_text())["rows"], **fields)


def label(case: Record) -> str:
    targets = f" at {case['targets']:.0f} targets" if "targets" in case else ""
    points = f"{case.get('distribution', 'cube')} {case['size']:.0f}{targets}"
    return f"{points}, {case['method']} {case['tolerance']:g}"


async def bench(step: Step) -> None:
    for case in cases_of(read_suite("h100")):
        await study(step, "bench", label(fitted(case, step.node)), [case])


async def sweep(step: Step) -> None:
    suite = read_suite("tolerance")
    single = {"precision": "single", "arrays": "device", "tolerance": [1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6]}
    if step.node.quick:
        suite |= {"distribution": ["plummer"], "gradient": True, "samples": 100, "tolerance": 1e-3}
        single["tolerance"] = [1e-2]

    async def run(distribution: str) -> None:
        job = suite | {"distribution": distribution}
        await study(step, "sweep", distribution, [job, job | single])

    await side_by_side(run, suite["distribution"], CORES)
