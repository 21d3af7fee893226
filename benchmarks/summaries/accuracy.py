"""What `learn` achieves."""

from pathlib import Path
from statistics import fmean

import storage
from storage import Row

from summaries.rows import (
    Runs,
    all_rows,
    by_table,
    fact,
    grouped,
    mean,
    ratios,
    stored,
    table,
    values,
)

THESIS = Path(__file__).parents[1] / "published" / "miller-2013-uci.csv"
GROUPS = {
    "IWLS 2020": {"suite": "iwls2020"},
    "those not used to tune the annealer": {"suite": "iwls2020", "group": "held out"},
    "generated rules and counters": {"suite": "generated"},
    "100,000 rows of 200 attributes": {"suite": "large"},
}


def uci() -> str:
    def line(thesis: Row) -> list[object]:
        default, alike = (
            stored("uci", problem=thesis["problem"], setting=setting)
            for setting in ("default", "like for like")
        )
        tests = (f"{fmean(_column(rows, 'test')):.3f}" for rows in (default, alike))
        gates = int(max(_column(alike, "gates")))
        return [thesis["problem"], *tests, thesis["test"], gates, thesis["nodes"]]

    return table(
        ["problem", "accuracy, defaults", "accuracy, like for like", "accuracy of SDPS",
         "AND gates, like for like", "gates of SDPS"],
        (line(row) for row in storage.load(THESIS) if row["method"] == "sdps"),
        stored("uci"),
    )  # fmt: skip


def learning() -> str:
    def line(name: str) -> list[object]:
        flows = [stored("learning", flow=it, **GROUPS[name]) for it in ("ours", "tree", "forest")]
        tests = [f"{fmean(_column(rows, 'test')):.1%}" if rows else "" for rows in flows]
        ours = flows[0]
        gates, seconds = fmean(_column(ours, "gates")), max(_column(ours, "seconds"))
        return [name, len(ours), *tests, round(gates), round(seconds), ours[0]["peak_mb"]]

    header = ["problems", "count", "our test accuracy", "the tree's", "the forest's"]
    header += "mean gates", "most seconds", "megabytes"
    return table(header, map(line, GROUPS), stored("learning"))


def tabular() -> str:
    def line(name: str, sets: list[Runs]) -> list[object]:
        ours, theirs = (fmean(values(sets, flow, "test")) for flow in ("ours", "boosting"))
        cells: list[object] = [
            name,
            f"{ours:.1%}",
            f"{theirs:.1%}",
            f"{100 * (ours - theirs):+.1f}",
        ]
        cells += [round(fmean(values(sets, "ours", "luts")))]
        for peer in "ensemble", "validated":
            cells += (
                round(fmean(values(sets, peer, "luts"))),
                mean(ratios(sets, "ours", peer, "luts")),
            )
        return [*cells, round(fmean(values(sets, "ours", "cpu_seconds")))]

    sets = by_table(stored("tabular"))
    lines = [line(f"**{name}**", group) for name, group in grouped(sets, "group").items()]
    lines += [
        line(fact(it, "table") + " (held out)" * (fact(it, "group") != "tuning"), [it])
        for it in sets
    ]
    header = ["set", "our test accuracy", "boosting's", "points ahead", "our LUT4s"]
    header += "picked on test rows", "ratio", "validated", "ratio", "our CPU seconds"
    return table(header, lines, all_rows(sets))


def rare_classes() -> str:
    def line(runs: Runs) -> list[object]:
        flows = (runs[it] for it in ("ours", "balanced", "boosting"))
        pairs = (f"{float(it['test']):.1%} / {float(it['least_recall']):.1%}" for it in flows)
        return [fact(runs, "table"), *pairs]

    sets = [it for it in by_table(stored("tabular")) if "balanced" in it]
    header = ["set", "accuracy / least recall, defaults", "balanced", "boosting"]
    return table(header, map(line, sets), all_rows(sets))


def _column(rows: list[Row], name: str) -> list[float]:
    return [float(row[name]) for row in rows]


BLOCKS = uci, tabular, rare_classes, learning
