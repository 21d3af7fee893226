"""Whole designs beside the usual flow, ABC and nextpnr."""

from summaries.rows import Runs, all_rows, by_table, cell, fact, mean, ratios, stored, table

DEVICES = "ice40", "ecp5", "xilinx"
# Each column's heading, our flow, theirs, and what is compared.
RATIOS = [
    *((f"{it}: ratio", f"ours {it}", f"usual {it}", "size") for it in DEVICES),
    ("ice40: ratio to ABC", "ours ice40", "abc", "size"),
    ("logic cells", "placed ours", "placed usual", "size"),
    ("clock rate", "placed ours", "placed usual", "mhz"),
]


def shrunk_designs() -> list[Runs]:
    """Without ABC's limits, which differ from one design to the next."""
    return by_table({**row, "limit": ""} for row in stored("designs"))


def nine_designs() -> list[Runs]:
    return [it for it in shrunk_designs() if fact(it, "table") != "cpus"]


def _ratios(group: list[Runs]) -> list[str]:
    return [mean(ratios(group, ours, theirs, column)) for _, ours, theirs, column in RATIOS]


def _line(runs: Runs) -> list[str]:
    name = fact(runs, "table") + " (held out)" * (fact(runs, "held_out") == "1")
    sizes = [cell(runs, flow) for flow in ("usual ice40", "ours ice40")]
    return [name, *sizes, *_ratios([runs])]


def designs() -> str:
    nine = nine_designs()
    groups = {
        "geometric mean": nine,
        "without aes": [it for it in nine if fact(it, "table") != "aes"],
        "held out": [it for it in nine if fact(it, "held_out") == "1"],
    }
    lines = [
        *map(_line, nine),
        *([name, "", "", *_ratios(it)] for name, it in groups.items() if it),
    ]
    header = ["design", "`synth_ice40`'s LUTs", "ours", *(it[0] for it in RATIOS)]
    return table(header, lines, all_rows(nine))


def design_runs() -> str:
    runs = shrunk_designs()
    ours = [("ours ice40", it) for it in ("size", "seconds", "megabytes")]
    simulation = [("simulated", it) for it in ("cycles", "differences", "program")]
    lines = [
        [
            fact(it, "table"),
            *(it.get(flow, {}).get(column, "") for flow, column in ours + simulation),
        ]
        for it in runs
    ]
    header = (
        "design",
        "LUTs",
        "seconds",
        "MB",
        "cycles simulated",
        "differences",
        "program's result",
    )
    return table(header, lines, all_rows(runs))


BLOCKS = designs, design_runs
