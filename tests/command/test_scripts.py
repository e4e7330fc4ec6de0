"""bench/plot.py and bench/peers.py."""

import importlib
import json
import subprocess
import sys
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pytest
from conftest import CHECKOUT, Command, direct_sum, relative_error


@pytest.fixture(autouse=True)
def scripts(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> None:
    monkeypatch.syspath_prepend(CHECKOUT / "bench")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def plot() -> Any:
    pytest.importorskip("matplotlib")
    return importlib.import_module("plot")


def drawn_text(plot: Any, kind: str) -> str:
    plot.main([kind, "rows.json", "--output", "plot.svg"])
    return " ".join(ElementTree.parse("plot.svg").getroot().itertext())


def test_the_crossover_is_where_two_power_laws_meet(plot: Any) -> None:
    laws = {"direct": lambda size: 1e-9 * size**2, "fmm": lambda size: 2.5e-6 * size}
    rows = [
        {"code": "farfield", "method": method, "size": size, "best_seconds": law(size)}
        for method, law in laws.items()
        for size in (100, 1000, 10_000)
    ]
    Path("rows.json").write_text(json.dumps({"rows": rows}))
    assert "2,500 points" in drawn_text(plot, "size")
    plot.main(["size", "rows.json", "--output", "plot.png"])
    assert Path("plot.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("kind", "subcommand", "keys", "words"),
    [
        ("phases", "bench", {"distribution": ["cube", "disc"], "repeats": 1}, ["disc", "near field"]),
        ("order", "sweep", {"degree": [2, 3]}, ["gradient", "single precision"]),
        ("tolerance", "sweep", {"tolerance": [0.1, 0.01], "seed": [1, 2]}, ["seed 2", "300 points"]),
        (
            "accumulation",
            "sweep",
            {"size": [30, 300], "method": ["plain", "compensated"]},
            ["compensated sum"],
        ),
    ],
)
def test_a_plot_names_what_the_job_varied(
    farfield: Command, plot: Any, kind: str, subcommand: str, keys: dict, words: list[str]
) -> None:
    farfield.rows(subcommand, {"size": 300, "threads": 1, "output": "rows.json"} | keys)
    text = drawn_text(plot, kind)
    assert all(word in text for word in words)


@pytest.mark.parametrize(
    ("content", "output", "message"),
    [
        ("{}", "a.pdf", ".svg or .png"),
        ("a,b", "a.svg", "not a .json result"),
        ('{"rows": []}', "a.svg", "no row"),
    ],
)
def test_a_bad_plot_is_refused(
    plot: Any, capsys: pytest.CaptureFixture[str], content: str, output: str, message: str
) -> None:
    Path("rows.json").write_text(content)
    with pytest.raises(SystemExit, match="2"):
        plot.main(["order", "rows.json", "--output", output])
    assert message in capsys.readouterr().err
    assert not Path(output).exists()


def test_a_peer_is_judged_on_the_same_points_and_drawn_beside_farfield(farfield: Command, plot: Any) -> None:
    fmm3dpy = pytest.importorskip("fmm3dpy")
    flags = [
        "--size",
        "1000",
        "--gradient",
        "--repeats",
        "1",
        "--peers",
        "fmm3dpy=1e-2",
        "--output",
        "rows.json",
    ]
    script = [sys.executable, CHECKOUT / "bench/peers.py", "--program", farfield.program]
    subprocess.run([*script, *flags], check=True, capture_output=True)
    *own, peer = json.loads(Path("rows.json").read_text())["rows"]

    farfield.rows("sweep", {"size": 1000, "method": "plain", "save": "."})
    sources, sample = np.load("1-sources.npy"), np.load("1-sample.npy").astype(int)
    found = fmm3dpy.lfmm3d(eps=1e-2, sources=sources[:, :3].T, charges=sources[:, 3], pg=2)
    exact = direct_sum(sources, sources[sample])
    assert peer["potential_error"] == pytest.approx(relative_error(found.pot[sample], exact[:, 0]), rel=1e-6)
    assert peer["gradient_error"] == pytest.approx(
        relative_error(found.grad.T[sample], exact[:, 1:]), rel=1e-6
    )

    def worst(row: Any) -> float:
        return max(row["potential_error"], row["gradient_error"])

    fastest = min(row["best_seconds"] for row in own if worst(row) <= worst(peer))
    assert peer["ratio"] == pytest.approx(peer["best_seconds"] / fastest)
    assert all(code in drawn_text(plot, "error") for code in ("farfield", "fmm3dpy"))


def test_a_peer_is_given_the_same_helmholtz_sum(farfield: Command) -> None:
    pytest.importorskip("fmm3dpy")
    flags = ["--k", "3+1i", "--size", "300", "--gradient", "--repeats", "1", "--output", "rows.json"]
    script = [sys.executable, CHECKOUT / "bench/peers.py", "--program", farfield.program]
    subprocess.run([*script, *flags, "--peers", "fmm3dpy=1e-2"], check=True, capture_output=True)
    *own, peer = json.loads(Path("rows.json").read_text())["rows"]
    assert (peer["k"], peer["k_imaginary"]) == (3, 1)
    assert max(peer["potential_error"], peer["gradient_error"]) < 1e-2
    assert all(row["with_setup"] for row in own)
