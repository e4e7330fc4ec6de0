"""The step that times other leaf sizes and tile shapes, one change at a time, on the tuning suite.

A trial that does not compile, misses its tolerance or finds no time is a finding, and does not fail the step.
"""

from pathlib import Path

from process import PASSED
from results import Record
from step import Step
from studies import cases_of, read_suite, study
from variants import UNCHANGED, Variant, why_no_variants

LEAF_SIZES = [32, 48, 64, 96, 128, 256, 512]


async def trial(step: Step, name: str, keys: Record, library: Path | None, baseline: Record | None) -> Record:
    """Records, for each case, the time over the baseline's. Without a baseline, this run is one."""
    cases = [case | keys for case in cases_of(read_suite("tuning"))]
    run = await study(step, "bench", name, cases, library, optional=baseline is not None)
    if baseline and run["status"] == baseline["status"] == PASSED:
        pairs = zip(run["rows"], baseline["rows"], strict=True)
        run["ratios"] = [round(row["best_seconds"] / usual["best_seconds"], 3) for row, usual in pairs]
        step.results.save()
    return run


async def search(step: Step, variants: list[Variant]) -> None:
    packed = await trial(step, "the library as it is", {}, None, None)
    for size in LEAF_SIZES[:1] if step.node.quick else LEAF_SIZES:
        await trial(step, f"leaf_size = {size}", {"leaf_size": size}, None, packed)
    if not variants:
        step.skip("tile shapes", why_no_variants(step.node))

    # The variants share a compiler with the unchanged table, and perhaps not with the packed library.
    baseline = None
    for variant in variants:
        built = await variant.built
        if built.status != PASSED:
            step.record(f"compile {variant.name}", built, optional=variant.name != UNCHANGED)
            baseline = baseline or packed
            continue
        run = await trial(step, variant.name, {}, variant.library, baseline)
        baseline = baseline or run
