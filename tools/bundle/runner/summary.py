"""The results on one screen."""

from collections import Counter

from process import NOT_RUN, PASSED
from results import Record, Results

MOST_CHARACTERS = 7500
MOST_FAULTS_OF_A_STEP = 5


def timing(row: Record) -> str:
    phases = [f"{key[6:]} {1e3 * value:.3g}" for key, value in row.items() if key.startswith("phase_")]
    text = f"{1e3 * row['best_seconds']:.4g} ms ({', '.join(phases)})"
    fields = {"gradient_error": "gradient error", "pairs_per_second": "pairs/s"}
    return text + "".join(f", {name} {row[key]:.2e}" for key, name in fields.items() if row.get(key))


def figures(step: str, run: Record) -> str:
    rows = [row for row in run.get("rows", []) if "failure" not in row]
    if step == "machine" and run["name"] == "nvidia-smi":
        return str(run["output"]).strip().rpartition("\n")[2]
    if step == "bench" and rows:
        return timing(rows[0])
    if step == "sweep" and rows:
        worst = max(row.get("error_over_tolerance") or 0 for row in rows)
        return f"{len(rows)} rows, error over tolerance up to {worst:.2g}"
    if "ratios" in run:
        return " ".join(f"x{ratio:.2f}" for ratio in run["ratios"])
    return " ".join(f"{1e3 * row['best_seconds']:.4g} ms" for row in rows)


def details(step: str, runs: list[Record]) -> list[str]:
    lines = [f"{run['name']}: {text}" for run in runs if (text := figures(step, run))]
    for run in [run for run in runs if run["status"] not in (PASSED, NOT_RUN)][:MOST_FAULTS_OF_A_STEP]:
        printed = run["output"].splitlines()
        errors = [line for line in printed if "error" in line.lower()]
        lines.append(f"{run['status']}: {run['name'][:90]}: {(errors or printed or [''])[0][-130:]}")
    return lines


def summary(results: Results) -> str:
    """The steps' verdicts come last, and are never cut."""
    body, verdicts = "", ""
    for name, step in results.steps.items():
        if lines := details(name, step["runs"]):
            body += "".join([f"{name}\n", *(f"  {line}\n" for line in lines)])
        counts = ", ".join(
            f"{n} {status}" for status, n in Counter(r["status"] for r in step["runs"]).items()
        )
        verdicts += f"{name:10}{step['status']:12}{step.get('seconds', 0):4.0f} s  {counts}".rstrip() + "\n"
    verdicts += f"Results: {results.path}"
    room = MOST_CHARACTERS - len(verdicts)
    return f"{body if len(body) <= room else body[:room] + '...'}\n{verdicts}"
