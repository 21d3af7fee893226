"""Draws the README's chart from the rows of gates.py, wide.py and fpga.py: a mark for each table.

Usage: python benchmarks/overview.py
"""

from pathlib import Path
from statistics import geometric_mean

import matplotlib.pyplot as plt
import numpy as np
import storage

PLOT = Path(__file__).parents[1] / "docs" / "plots" / "overview.png"
AHEAD, LEVEL, BEHIND = "#1f6fb2", "#8a8a8a", "#d1401f"
LEAST_SHOWN = 1 / 32

# A label, then the file of rows, our flow, theirs, and the column that is compared.
COMPARISONS = [
    ("AND gates, against ABC", "gates", "aig-10", "abc-10", "size"),
    ("AND gates of wide tables, against ABC", "wide", "ours", "abc", "size"),
    ("LUT4s, against ABC", "fpga", "ours ice40", "abc", "size"),
    ("iCE40 LUTs, against Yosys", "fpga", "ours ice40", "usual ice40", "size"),
    ("Xilinx LUTs, against Yosys", "fpga", "ours xilinx", "usual xilinx", "size"),
    (
        "Cell area at default settings, against Yosys",
        "fpga",
        "ours gates cells",
        "rom cells",
        "size",
    ),
    ("iCE40 levels, against Yosys", "fpga", "ours ice40", "usual ice40", "levels"),
    ("AND levels with no bound, against ABC", "gates", "aig-10", "abc-10", "depth"),
]


def ratios(name: str, ours: str, theirs: str, column: str) -> list[float]:
    rows = {
        (row["table"], row["flow"]): row for row in storage.load(storage.FOLDER / f"{name}.csv")
    }
    return [
        max(1, float(row[column])) / max(1, float(rows[table, theirs][column]))
        for (table, flow), row in rows.items()
        if flow == ours
    ]


def main() -> None:
    figure, axes = plt.subplots(figsize=(10, 3.9), layout="constrained")
    jitter = np.random.default_rng(0)
    for place, (_, *comparison) in enumerate(COMPARISONS):
        each = np.array(ratios(*comparison))
        colors = np.select([each < 1, each > 1], [AHEAD, BEHIND], LEVEL)
        heights = place + jitter.uniform(-0.25, 0.25, len(each))
        axes.scatter(each.clip(LEAST_SHOWN), heights, s=14, c=colors, alpha=0.6, linewidths=0)
        mean = geometric_mean(each)
        axes.plot(mean, place, "|", color="black", markersize=20, markeredgewidth=2)
        verdict = f"{mean:.2f}, behind on {(each > 1).sum()} of {len(each)}"
        axes.text(1.01, place, verdict, transform=axes.get_yaxis_transform(), va="center")
    axes.axvline(1, color=LEVEL, zorder=0)
    axes.set_xscale("log", base=2)
    ticks = {LEAST_SHOWN: "1/32 or less", 1 / 8: "1/8", 1 / 4: "1/4", 1 / 2: "1/2", 1: "1", 2: "2"}
    axes.set_xticks([*ticks, 4], [*ticks.values(), "4"])
    axes.set_yticks(range(len(COMPARISONS)), [label for label, *_ in COMPARISONS])
    axes.set_xlabel("ours over theirs: a dot for each table, and the geometric mean")
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(PLOT, dpi=110)


if __name__ == "__main__":
    main()
