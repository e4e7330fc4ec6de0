"""Draws the .json results of `farfield bench`, `farfield sweep` and peers.py."""

import argparse
import json
import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator, NullFormatter

Row = dict[str, Any]
Rows = list[Row]

# The keys that tell cases apart, and how a label says each.
WORDING: dict[str, Callable[[Any], str]] = {
    "code": str,
    "kernel": str,
    "k": "k = {:g}".format,
    "k_imaginary": "Im k = {:g}".format,
    "k_diameter": "k D = {:g}".format,
    "k_diameter_imaginary": "Im k D = {:g}".format,
    "kappa": "kappa = {:g}".format,
    "kappa_diameter": "kappa D = {:g}".format,
    "distribution": str,
    "file": lambda name: str(name).replace("$", r"\$"),
    "size": "{:,} points".format,
    "targets": "{:,} targets".format,
    "shift": "{:g} apart".format,
    "charges": "{} charges".format,
    "source_type": lambda kind: "charges and dipoles" if kind == "both" else kind,
    "complex": lambda _: "complex",
    "sets": "{} sets".format,
    "seed": "seed {}".format,
    "precision": "{}-precision input".format,
    "gradient": lambda wanted: "with gradient" if wanted else "potential",
    "hessian": lambda _: "with Hessian",
    "tolerance": lambda tolerance: f"tolerance {tolerance:.0e}".replace("e-0", "e-"),
    "degree": "degree {}".format,
    "leaf_size": "leaves of {}".format,
    "method": "method {}".format,
    "device": "device {}".format,
    "step": lambda _: "in one step",
    "with_setup": lambda _: "with set-up",
    "threads": lambda count: {0: "all threads", 1: "1 thread"}.get(count, f"{count} threads"),
}
PLAIN_ERRORS = ("potential_error", "gradient_error", "hessian_error")
PHASES = {
    "tree": ("tree",),
    "upward (P2M, M2M)": ("p2m", "m2m"),
    "far field (M2L)": ("m2l",),
    "downward (L2L, L2P)": ("l2l", "l2p"),
    "near field (P2P)": ("p2p", "proxies"),
    "guard": ("guard",),
}


def label(row: Row, keys: Sequence[str]) -> str:
    return ", ".join(WORDING[key](row[key]) for key in keys if key in row)


def varying(rows: Rows, besides: Sequence[str] = ()) -> list[str]:
    return [key for key in WORDING if key not in besides and len({row.get(key) for row in rows}) > 1]


def split(rows: Rows, keys: Sequence[str]) -> dict[str, Rows]:
    """By label, in the rows' order."""
    groups: dict[str, Rows] = {}
    for row in rows:
        groups.setdefault(label(row, keys), []).append(row)
    return groups


def by_method(rows: Rows) -> dict[str, Rows]:
    return {series[0]["method"]: series for series in split(rows, ["method"]).values()}


def having(rows: Rows, *keys: str) -> Rows:
    kept = [row for row in rows if all(row.get(key) is not None for key in keys)]
    if not kept:
        raise ValueError(
            f"no row has {' and '.join(keys)}; is this the right kind of plot for these results?"
        )
    return kept


def in_seconds(seconds: float) -> str:
    return EngFormatter(unit="s")(float(f"{seconds:.3g}"))


def curve(rows: Rows, x: str, y: str) -> tuple[list[float], list[float]]:
    ordered = sorted(rows, key=lambda row: row[x])
    return [row[x] for row in ordered], [row[y] for row in ordered]


def panels(figure: Figure, titles: Sequence[str], x_label: str, y_label: str) -> list[Axes]:
    """With both axes logarithmic and shared."""
    columns = 2 if len(titles) == 4 else min(len(titles), 3)
    lines = math.ceil(len(titles) / columns)
    figure.set_size_inches(max(7.5, 4 * columns), 1.6 + 3 * lines)
    made: list[Axes] = []
    for index, title in enumerate(titles):
        first = made[0] if made else None
        axes = figure.add_subplot(lines, columns, index + 1, sharex=first, sharey=first)
        axes.set(xscale="log", yscale="log", title=title, xlabel=x_label)
        axes.set_ylabel(y_label if index % columns == 0 else "")
        axes.grid(alpha=0.3)
        made.append(axes)
    return made


def finish(figure: Figure, heading: str, rows: Rows) -> None:
    """Adds one legend for all the panels, and a title that says what all the rows share."""
    shared = [key for key in WORDING if key not in [*varying(rows), "code", "seed", "precision", "device"]]
    figure.suptitle(f"{heading}\n{label(rows[0], shared)}")
    entries: dict[str, Artist] = {}
    for axes in figure.axes:
        handles, names = axes.get_legend_handles_labels()
        entries |= dict(zip(names, handles, strict=True))
    if entries:
        columns = max(1, int(13 * figure.get_figwidth()) // (8 + max(map(len, entries))))
        figure.legend(
            entries.values(), entries.keys(), loc="outside lower center", ncols=columns, frameon=False
        )


def colours(names: Sequence[str]) -> dict[str, str]:
    return {name: f"C{index}" for index, name in enumerate(names)}


def crossover(direct: Rows, fmm: Rows) -> tuple[float, float] | None:
    """The size beyond which the multipole method stays the faster, and the seconds there."""
    slow, fast = (dict(zip(*curve(rows, "size", "best_seconds"), strict=True)) for rows in (direct, fmm))
    lead = {size: math.log(slow[size] / fast[size]) for size in slow if size in fast}
    for below, above in reversed(list(pairwise(lead))):
        if lead[below] <= 0 < lead[above]:
            share = lead[below] / (lead[below] - lead[above])
            return below * (above / below) ** share, slow[below] * (slow[above] / slow[below]) ** share
    return None


def plot_size(figure: Figure, rows: Rows) -> None:
    rows = having(rows, "best_seconds", "method")
    groups = split(rows, varying(rows, ("size", "method")))
    styles: dict[str, Row] = {
        "direct": {"color": "C1", "label": "direct sum", "marker": "."},
        "fmm": {"color": "C0", "label": "multipole method", "marker": "."},
        "auto": {"color": "black", "label": "automatic choice", "marker": "o", "fillstyle": "none", "ls": ""},
    }
    for axes, group in zip(panels(figure, list(groups), "Points", "Seconds"), groups.values(), strict=True):
        methods = by_method(group)
        for method, series in methods.items():
            axes.plot(*curve(series, "size", "best_seconds"), **styles[method])
        if crossing := crossover(methods.get("direct", []), methods.get("fmm", [])):
            text = f"crossover at\n{float(f'{crossing[0]:.2g}'):,.0f} points"
            arrow = {"arrowstyle": "->", "shrinkB": 4}
            axes.annotate(
                text, crossing, (0.95, 0.06), textcoords="axes fraction", ha="right", arrowprops=arrow
            )
    finish(figure, "Time from points to results", rows)


def plot_error(figure: Figure, rows: Rows) -> None:
    rows = having(rows, "best_seconds", "potential_error")
    rows = [row | {"worst": max(row.get(key) or 0 for key in PLAIN_ERRORS)} for row in rows]
    groups = split(rows, varying(rows, ("code", "tolerance", "degree", "method", "device")))
    made = panels(figure, list(groups), "Relative L2 error of the worst output", "Seconds")
    own_keys = varying([row for row in rows if row["code"] == "farfield"])
    series_keys = ["code", *(key for key in ("method", "device") if key in own_keys)]
    colour = colours(list(split(rows, series_keys)))
    for axes, group in zip(made, groups.values(), strict=True):
        for name, series in split(group, series_keys).items():
            axes.plot(*curve(series, "worst", "best_seconds"), "o-", color=colour[name], label=name)
    made[0].invert_xaxis()
    made[0].yaxis.set_major_locator(LogLocator(subs=(1, 3)))
    made[0].yaxis.set_major_formatter("{x:g}")
    made[0].yaxis.set_minor_formatter(NullFormatter())
    finish(figure, "Time against achieved error", rows)


def plot_order(figure: Figure, rows: Rows) -> None:
    rows = having(rows, "degree", "potential_error")
    outputs = [name for name in ("potential", "gradient") if any(f"{name}_error" in row for row in rows)]
    made = panels(figure, outputs, "Degree of the expansions", "Relative L2 error")
    groups = split(rows, varying(rows, ("degree", "tolerance")))
    for axes, output in zip(made, outputs, strict=True):
        axes.set_xscale("linear")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        for precision, style in (("double", ".-"), ("single", "--")):
            for name, colour in colours(list(groups)).items():
                key = f"{output}_error"
                series = [row for row in groups[name] if row["working_precision"] == precision and key in row]
                axes.plot(
                    *curve(series, "degree", key), style, color=colour, label=name if style == ".-" else ""
                )
            axes.plot([], [], style, color="black", label=f"{precision} precision")
    finish(figure, "Error against the order of the expansions", rows)


def plot_tolerance(figure: Figure, rows: Rows) -> None:
    rows = having(rows, "error_over_tolerance")
    panel_keys = [key for key in ("charges", "gradient") if key in varying(rows)]
    series_keys = varying(rows, ("tolerance", *panel_keys))
    groups, colour = split(rows, panel_keys), colours(list(split(rows, series_keys)))
    made = panels(figure, list(groups), "Tolerance", "Error / tolerance")
    for axes, group in zip(made, groups.values(), strict=True):
        for name, series in split(group, series_keys).items():
            axes.plot(
                *curve(series, "tolerance", "error_over_tolerance"), ".-", color=colour[name], label=name
            )
        axes.axhline(1, color="black", linestyle="--", label="the most allowed")
    made[0].invert_xaxis()
    finish(figure, "Error as a share of the tolerance", rows)


def plot_phases(figure: Figure, rows: Rows) -> None:
    rows = having(rows, "phase_tree")
    names = [label(row, varying(rows)) for row in rows]
    figure.set_size_inches(7 + max(map(len, names)) / 14, 2 + 0.27 * len(rows))
    axes = figure.add_subplot()
    phases = [
        {key.removeprefix("phase_"): row[key] for key in row if key.startswith("phase_")} for row in rows
    ]
    # The phases are those of one call, and the best time may be the mean of a loop.
    totals = [
        max(sum(seconds.values()), row["best_seconds"]) for seconds, row in zip(phases, rows, strict=True)
    ]
    places, done = range(len(rows)), [0.0] * len(rows)
    for name, parts in PHASES.items():
        shares = [100 * sum(phases[at].get(part, 0) for part in parts) / totals[at] for at in places]
        axes.barh(places, shares, left=done, label=name)
        done = [before + share for before, share in zip(done, shares, strict=True)]
    axes.barh(places, [100 - before for before in done], left=done, label="the rest", color="lightgrey")
    axes.set_yticks(places, names)
    axes.set(xlim=(0, 100), ylim=(len(rows) - 0.5, -0.5), xlabel="Share of the time, %")
    axes.secondary_yaxis("right").set_ticks(places, [in_seconds(row["best_seconds"]) for row in rows])
    finish(figure, "Time by phase", rows)


def plot_accumulation(figure: Figure, rows: Rows) -> None:
    names = {"plain": "plain sum", "compensated": "compensated sum", "direct": "farfield's direct sum"}
    rows = having([row for row in rows if row.get("method") in names], "method", "potential_error")
    rows = [{key: row[key] for key in row if key != "tolerance"} for row in rows]
    groups = split(rows, varying(rows, ("size", "method")))
    made = panels(figure, list(groups), "Sources", "Relative L2 error of the potential")
    for axes, group in zip(made, groups.values(), strict=True):
        for method, series in by_method(group).items():
            name = f"{names[method]}, {series[0]['working_precision']} precision"
            colour = colours(list(names))[method]
            axes.plot(*curve(series, "size", "potential_error"), ".-", color=colour, label=name)
        axes.axhline(2.0**-24, color="black", linestyle=":", label="a float's rounding, $2^{-24}$")
    finish(figure, "Rounding error of a direct sum", rows)


PLOTS = {
    "size": plot_size,
    "error": plot_error,
    "order": plot_order,
    "tolerance": plot_tolerance,
    "phases": plot_phases,
    "accumulation": plot_accumulation,
}


def read_rows(file: Path) -> Rows:
    try:
        return list(json.loads(file.read_bytes())["rows"])
    except (ValueError, KeyError, TypeError):
        raise ValueError(f"{file} is not a .json result file of bench, sweep or peers.py") from None


def main(words: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=PLOTS)
    parser.add_argument("results", type=Path, nargs="+", help="their rows are drawn together")
    parser.add_argument("-o", "--output", type=Path, required=True, help="an .svg or .png file")
    arguments = parser.parse_args(words)
    if arguments.output.suffix.lower() not in (".svg", ".png"):
        parser.error("--output must end in .svg or .png")
    # Text as text keeps an SVG small. With a fixed salt and no date, the same rows give the same file.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "farfield", "axes.titlesize": 10}):
        figure = Figure(layout="constrained")
        try:
            PLOTS[arguments.kind](figure, [row for file in arguments.results for row in read_rows(file)])
            figure.savefig(arguments.output, dpi=100, metadata={"Date": None})
        except (OSError, ValueError) as error:
            parser.error(str(error))


if __name__ == "__main__":
    main()
