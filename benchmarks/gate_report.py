"""Sums up the rows of gates.py as Markdown tables, and plots them.

Usage: python benchmarks/gate_report.py [RESULTS]
"""

import sys
from collections.abc import Iterable
from pathlib import Path
from statistics import fmean, geometric_mean

import matplotlib.pyplot as plt
import storage

PLOT = Path(__file__).parents[1] / "docs" / "plots" / "against_abc.png"
OURS, PEER = "#1f6fb2", "#d9822b"

Runs = dict[str, dict[str, str]]  # one table's row for each flow


def ratio(tables: Iterable[Runs], flow: str, over: str, column: str = "size") -> float:
    return geometric_mean(float(it[flow][column]) / float(it[over][column]) for it in tables)


def mean(tables: Iterable[Runs], flow: str, column: str) -> float:
    return geometric_mean(float(it[flow][column]) for it in tables)


def score(tables: list[Runs], flow: str) -> str:
    """The contest's: the mean of 100 * record / size."""
    rows = [it[flow] for it in tables]
    record = "xaig_record" if flow.startswith("xaig") else "aig_record"
    if not all(row[record] for row in rows):
        return ""
    return f"{fmean(100 * int(row[record]) / int(row['size']) for row in rows):.1f}"


def grouped(tables: list[Runs]) -> dict[str, list[Runs]]:
    """Each family of the contest, then all of it and its two parts, then the generated tables."""
    groups: dict[str, list[Runs]] = {}
    contest = [it for it in tables if it["abc-10"]["part"] != "generated"]
    for column in ("family", None, "part"):
        for table in contest:
            groups.setdefault(table["abc-10"][column] if column else "all", []).append(table)
    return groups | {"everyday": [it for it in tables if it not in contest]}


def print_table(headings: list[str], rows: Iterable[Iterable[object]]) -> None:
    for row in (headings, ["---"] * len(headings), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print()


def plot(groups: dict[str, list[Runs]]) -> None:
    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 3.6), layout="constrained")
    names = [name for name in groups if name not in ("all", "tuning", "held-out")]
    for place, name in enumerate(names):
        each = [ratio([table], "aig-10", "abc-10") for table in groups[name]]
        left.barh(place, ratio(groups[name], "aig-10", "abc-10"), color=OURS, alpha=0.35)
        left.plot(each, [place] * len(each), "|", color=OURS, markersize=9)
    left.axvline(1, color=PEER, zorder=0)
    left.set(yticks=range(len(names)), yticklabels=names, xlim=(0, 1.1))
    left.set(xlabel="our AND gates over ABC's, at 10 s (a mark for each table)")
    left.invert_yaxis()
    for label, color, flows in (
        ("ABC", PEER, ("dc2", "abc-1", "abc-10")),
        ("semsynth", OURS, ("aig-1", "aig-10")),
    ):
        points = [[mean(groups["all"], it, part) for it in flows] for part in ("seconds", "size")]
        right.semilogx(*points, "o-", color=color, label=label)
    right.set(xlabel="seconds on two cores", ylabel="AND gates (geometric mean)", ylim=0)
    right.legend(frameon=False)
    figure.savefig(PLOT, dpi=110)


def main() -> None:
    by_table: dict[str, Runs] = {}
    for row in storage.load(Path(sys.argv[1]) if sys.argv[1:] else storage.FOLDER / "gates.csv"):
        by_table.setdefault(row["table"], {})[row["flow"]] = row
    groups = grouped(list(by_table.values()))
    print_table(
        ["tables", "count", "ABC's score", "our score", "our XAIG score", "gates over ABC's",
         "worst table", "at 1 s", "depth, ours / ABC's", "seconds, ours / ABC's"],
        (
            [
                name,
                len(tables),
                *(score(tables, flow) for flow in ("abc-10", "aig-10", "xaig-10")),
                f"{ratio(tables, 'aig-10', 'abc-10'):.2f}",
                f"{max(ratio([table], 'aig-10', 'abc-10') for table in tables):.2f}",
                f"{ratio(tables, 'aig-1', 'abc-10'):.2f}",
                *(
                    f"{mean(tables, 'aig-10', column):.1f} / {mean(tables, 'abc-10', column):.1f}"
                    for column in ("depth", "seconds")
                ),
            ]
            for name, tables in groups.items()
        ),
    )  # fmt: skip
    print_table(
        ["tables", "flow", "gates over dc2's", "depth over dc2's", "seconds"],
        (
            [
                name,
                flow,
                *(f"{ratio(groups[name], flow, 'dc2', it):.2f}" for it in ("size", "depth")),
                f"{mean(groups[name], flow, 'seconds'):.1f}",
            ]
            for name in ("all", "held-out", "everyday")
            for flow in ("default", "default-aig")
            if all(flow in table for table in groups[name])
        ),
    )
    plot(groups)


if __name__ == "__main__":
    main()
