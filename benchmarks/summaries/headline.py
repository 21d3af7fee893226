"""The README's table and chart. Those of the default settings come first."""

from pathlib import Path
from statistics import geometric_mean

from pages import markdown

from summaries.cell_areas import shares
from summaries.design_sizes import nine_designs
from summaries.gate_sizes import wide_tables
from summaries.lut_sizes import epfl_circuits, everyday_modules, fpga_tables
from summaries.rows import beside_abc, by_table, mean, num_above, ratios, stored

AHEAD, LEVEL, BEHIND = "#1f6fb2", "#8a8a8a", "#d1401f"
LEAST_SHOWN = 1 / 32
UNBOUNDED = "`--max-depth none`"


def comparisons() -> list[tuple[str, str, str, list[float]]]:
    """What is counted, our options, the peer, and each table's ratio."""
    iwls2022, iwls2025, large = (
        beside_abc("gates", name, "aig") for name in ("iwls2022", "iwls2025", "large")
    )
    iwls, mcnc = fpga_tables()
    modules, designs = everyday_modules(), nine_designs()
    cell_tables, cell_designs = (
        by_table(stored(name, library="sky130")) for name in ("cells", "cell_designs")
    )
    design_luts = ratios(designs, "ours ice40", "usual ice40")
    design_areas = shares(cell_designs, "area", "ours", "usual")
    timed_areas = shares(cell_tables, "area", "ours at usual", "usual")
    least_areas = shares(cell_tables, "area", "ours unbounded", "abc")
    contest, roms = "AND gates of IWLS 2022 tables", "AND gates of ROMs of 12 to 16 inputs"
    luts, best, yosys = "LUT4s of Verilog modules", "ABC's best", "Yosys"
    timed, better = "`--device ice40 --time 10`", "the better of Yosys and ABC"
    found = [
        (contest, "`--target aig`", "ABC's quick `dc2`", ratios(iwls2022, "default-aig", "dc2")),
        (contest, "`--target aig`", best, ratios(iwls2022, "default-aig", "abc")),
        (roms, "`--target aig`", best, ratios(large, "command-aig", "abc")),
        (luts, "`--target lut4`", better, ratios(modules, "default", "peer")),
        ("LUT4s of whole designs", "`--device ice40`", yosys, design_luts),
        ("sky130 area of those designs' logic", "`--liberty`", yosys, design_areas),
        ("sky130 area of tables, at equal delay", "`--liberty --time 10`", yosys, timed_areas),
        ("LUT4s of IWLS 2022 tables", timed, yosys, ratios(iwls, "ours ice40", "usual ice40")),
        ("LUT4s of MCNC tables", timed, yosys, ratios(mcnc, "ours ice40", "usual ice40")),
        (contest, UNBOUNDED, best, ratios(iwls2022, "aig", "abc")),
        ("levels of those circuits", UNBOUNDED, best, ratios(iwls2022, "aig", "abc", "depth")),
        ("AND gates of IWLS 2025 tables", UNBOUNDED, best, ratios(iwls2025, "aig", "abc")),
        ("AND gates of wide tables", UNBOUNDED, best, ratios(wide_tables(), "ours", "abc")),
        ("LUT6s of EPFL circuits", UNBOUNDED, best, ratios(epfl_circuits(), "lut", "abc")),
        ("sky130 area of tables", "`--max-delay none`", best, least_areas),
    ]  # fmt: skip
    return [it for it in found if it[-1]]


def headline() -> str:
    return markdown(
        ["what is counted", "our options", "beside", "ours over theirs", "we are behind on"],
        ([*words, mean(it), f"{num_above(it)} of {len(it)}"] for *words, it in comparisons()),
    )


def plot(path: Path) -> None:
    import matplotlib.pyplot as plt
    import numpy as np

    found, jitter = comparisons(), np.random.default_rng(0)
    figure, axes = plt.subplots(figsize=(10, 0.7 + 0.45 * len(found)), layout="constrained")
    for place, (*_, each) in enumerate(found):
        colors = np.select([np.less(each, 1), np.greater(each, 1)], [AHEAD, BEHIND], LEVEL)
        heights = place + jitter.uniform(-0.25, 0.25, len(each))
        shown = np.maximum(each, LEAST_SHOWN)
        axes.scatter(shown, heights, s=14, c=colors, alpha=0.6, linewidths=0)
        axes.plot(geometric_mean(each), place, "|", color="black", markersize=20, markeredgewidth=2)
    axes.axvline(1, color=LEVEL, zorder=0)
    axes.set_xscale("log", base=2)
    ticks = {LEAST_SHOWN: "1/32 or less", 1 / 8: "1/8", 1 / 4: "1/4", 1 / 2: "1/2", 1: "1", 2: "2"}
    axes.set_xticks([*ticks, 4], [*ticks.values(), "4"])
    labels = [f"{what}\noptions: {options}; beside {peer}" for what, options, peer, _ in found]
    axes.set_yticks(range(len(found)), [it.replace("`", "") for it in labels], fontsize=9)
    axes.set_xlabel("ours over theirs: a dot for each table, and the geometric mean")
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


BLOCKS = (headline,)
