"""Times farfield and the peers that are installed, in turn, and compares them at equal achieved error.

`farfield bench` makes the points, the sample of targets and the exact field there, and times farfield itself.
"""

import argparse
import importlib.metadata
import importlib.util
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from peer_codes import PEERS, Array, Problem

Row = dict[str, Any]
PROBLEM_KEYS = ("kernel", "distribution", "charges", "seed", "precision", "gradient", "size", "threads")
WAVE_KEYS = ("k", "k_imaginary", "complex", "with_setup")
TOLERANCES = [float(f"{digit}e-{power}") for power in range(1, 13) for digit in (3, 1)][1:]


@dataclass
class Entry:
    """One code at one setting."""

    row: Row
    seconds: list[float] = field(default_factory=list)

    @property
    def error(self) -> float:
        return float(np.max([self.row["potential_error"], self.row.get("gradient_error", 0)]))

    def finished_row(self) -> Row:
        best, median = min(self.seconds), statistics.median(self.seconds)
        spread = (max(self.seconds) - best) / median
        times = {"best_seconds": best, "median_seconds": median, "spread": spread}
        return self.row | times | {"repeats": len(self.seconds)}


class Contest:
    def __init__(self, program: str, job: Row, folder: Path) -> None:
        self.program, self.job, self.folder = program, job, folder
        self.results = self.bench(tolerance=TOLERANCES[0], save=".")
        row = self.results["rows"][0]
        self.request = {key: row[key] for key in PROBLEM_KEYS + WAVE_KEYS if key in row}
        sources = np.load(folder / "1-sources.npy")
        k = complex(row["k"], row.get("k_imaginary", 0)) if "k" in row else None
        charges = sources[:, 3].copy() if k is None else np.load(folder / "1-charges.npy")
        self.problem = Problem(sources[:, :3].copy(), charges, job["gradient"], job["threads"], k)
        self.sample = np.load(folder / "1-sample.npy").astype(int)
        self.exact: Array = np.load(folder / "1-exact.npy").reshape(len(self.sample), -1)

    def bench(self, **keys: object) -> Any:
        job = self.folder / "job.json"
        job.write_text(json.dumps(self.job | {"device": "cpu", "repeats": 1} | keys))
        done = subprocess.run([self.program, "bench", job, "--json"], capture_output=True, text=True)
        if done.returncode != 0:
            print(done.stderr, end="", file=sys.stderr)
            sys.exit(done.returncode)
        return json.loads(done.stdout)

    def run_farfield(self, tolerance: float) -> Row:
        row: Row = self.bench(tolerance=tolerance)["rows"][0]
        return row

    def run_peer(self, code: str, setting: float) -> tuple[float, Array]:
        start = time.perf_counter()
        found = PEERS[code].field(self.problem, setting)
        return time.perf_counter() - start, found

    def enter_peer(self, code: str, setting: float) -> Entry:
        """Makes the first call, which may compile, and measures its error."""
        seconds, found = self.run_peer(code, setting)
        row = {"code": code, "version": importlib.metadata.version(code)} | self.request
        row |= {"knob": PEERS[code].knob, "setting": setting, "first_seconds": seconds}
        wrong = found[self.sample] - self.exact
        for name, part in (("potential_error", slice(0, 1)), ("gradient_error", slice(1, 4))):
            if wrong[:, part].size > 0:
                row[name] = float(np.linalg.norm(wrong[:, part]) / np.linalg.norm(self.exact[:, part]))
        return Entry(row)

    def enter_farfield(self, least_error: float) -> list[Entry]:
        """At each tolerance, down to the first that reaches `least_error`."""
        entries = []
        for tolerance in TOLERANCES:
            entries.append(Entry(self.run_farfield(tolerance)))
            if entries[-1].error <= least_error:
                break
        return entries

    def time_again(self, entry: Entry) -> None:
        if entry.row["code"] != "farfield":
            entry.seconds.append(self.run_peer(entry.row["code"], entry.row["setting"])[0])
            return
        row = self.run_farfield(entry.row["tolerance"])
        entry.seconds.append(row["best_seconds"])
        if entry.seconds[-1] == min(entry.seconds):
            entry.row = row


def enter_peers(contest: Contest, chosen: list[tuple[str, list[float]]]) -> list[Entry]:
    entries = []
    for code, settings in chosen:
        if importlib.util.find_spec(code) is None:
            print(f"{code} is left out: it is not installed", file=sys.stderr)
        elif contest.problem.k is not None and not PEERS[code].takes_waves:
            print(f"{code} is left out: it has no Helmholtz kernel", file=sys.stderr)
        elif contest.job["charges"] == "mixed" and not PEERS[code].takes_mixed_signs:
            print(f"{code} is left out: it needs --charges equal", file=sys.stderr)
        else:
            entries += [contest.enter_peer(code, setting) for setting in settings]
    for entry in entries:
        if not np.isfinite(entry.error):
            print(f"{describe(entry)} is left out: its field is not finite", file=sys.stderr)
    return [entry for entry in entries if np.isfinite(entry.error)]


def describe(peer: Entry) -> str:
    return "{code} {version}, {knob} {setting:g}".format(**peer.row)


def compare(peers: list[Entry], own: list[Entry]) -> None:
    """Sets each peer's `ratio`: its time over that of farfield's fastest run with no larger an error."""
    print("| Peer | Error | Seconds | farfield's tolerance | Error | Seconds | Ratio |")
    print("|---|---|---|---|---|---|---|")
    for peer in peers:
        cells = [describe(peer), f"{peer.error:.1e}", f"{min(peer.seconds):.3g}"]
        if matches := [entry for entry in own if entry.error <= peer.error]:
            match = min(matches, key=lambda entry: min(entry.seconds))
            peer.row["ratio"] = min(peer.seconds) / min(match.seconds)
            cells += [f"{match.row['tolerance']:.0e}", f"{match.error:.1e}", f"{min(match.seconds):.3g}"]
            cells += [f"{peer.row['ratio']:.1f}"]
        else:
            cells += ["none is as accurate", "", "", ""]
        print("|", " | ".join(cells), "|")


def peer_with_settings(word: str) -> tuple[str, list[float]]:
    code, _, settings = word.partition("=")
    if code not in PEERS:
        raise argparse.ArgumentTypeError(f'unknown peer "{code}"; the choices are: {", ".join(PEERS)}')
    return code, [float(setting) for setting in settings.split(",")] if settings else [*PEERS[code].settings]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="farfield", help="the command (default: from PATH)")
    parser.add_argument("--k", help="a wavenumber such as 5 or 5+2i, for Helmholtz in place of Laplace")
    parser.add_argument("--distribution", default="cube")
    parser.add_argument("--size", type=float, default=1e6)
    parser.add_argument("--charges", choices=["mixed", "equal"], default="mixed")
    parser.add_argument("--gradient", action="store_true")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument(
        "--peers",
        nargs="+",
        type=peer_with_settings,
        default=[peer_with_settings(code) for code in PEERS],
        metavar="NAME[=SETTING,...]",
        help=f"such as fmm3dpy=1e-3,1e-6 (default: {' '.join(PEERS)})",
    )
    parser.add_argument("--output", type=Path, help="a .json result file")
    arguments = parser.parse_args()
    if min(arguments.threads, arguments.repeats) < 1:
        parser.error("--threads and --repeats must be at least 1")
    if shutil.which(arguments.program) is None:
        parser.error(f"{arguments.program} was not found; name the built command with --program")
    if arguments.output and (
        arguments.output.suffix != ".json" or not os.access(arguments.output.parent, os.W_OK)
    ):
        parser.error("--output must be a .json file in a folder that can be written")
    return arguments


def write_whole(path: Path, text: str) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".farfield-") as folder:
        draft = Path(folder) / path.name
        draft.write_text(text)
        draft.replace(path)


def main() -> None:
    arguments = parse_arguments()
    for library in ("OMP", "OPENBLAS", "NUMBA", "RAYON"):
        os.environ[f"{library}_NUM_THREADS"] = str(arguments.threads)
    job = {key: getattr(arguments, key) for key in ("distribution", "size", "charges", "gradient", "threads")}
    if arguments.k is not None:
        # FMM3D takes complex charges, and sets up its operators in every call.
        job |= {"kernel": {"name": "helmholtz", "k": arguments.k}, "complex": True, "with_setup": True}
    with tempfile.TemporaryDirectory() as folder:
        contest = Contest(arguments.program, job, Path(folder))
        peers = enter_peers(contest, arguments.peers)
        if not peers:
            sys.exit(f"No peer can run; pip installs each of: {', '.join(PEERS)}")
        own = contest.enter_farfield(min(peer.error for peer in peers))
        # In turn, so that a machine's slow spells fall on every code.
        for _ in range(arguments.repeats):
            for entry in own + peers:
                contest.time_again(entry)
    compare(peers, own)
    if arguments.output:
        rows = [entry.finished_row() for entry in own + peers]
        write_whole(arguments.output, json.dumps(contest.results | {"rows": rows}) + "\n")


if __name__ == "__main__":
    main()
