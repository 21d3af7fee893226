"""Compares our files with the usual flow and ABC, by the vendor flows' own statistics.

Usage: YOSYS=yosys python benchmarks/fpga.py DATA [--liberty FILE] [--parts ...] [--tables ...]

DATA holds iwls2022/ and mcnc/. Needs yosys-abc and nextpnr-ice40. Rows are added to
results/fpga.csv as they are measured, and rows already there are kept: --redo measures ours again.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from statistics import geometric_mean

import storage
from fpga_tools import abc_usage, cell_area, placed

from semsynth.baselines.usual_flow import usual_forms, vendor_usage
from semsynth.luts.devices import DEVICES
from semsynth.spec.read import read

RESULTS = storage.FOLDER / "fpga.csv"
COLUMNS = ("table", "flow", "size", "levels", "mhz", "seconds")

# Every fifth IWLS table, and every fifth by name of the 104 MCNC tables of at most 16 inputs.
IWLS = [f"ex{number:02}" for number in range(0, 100, 5)]
MCNC = """al2 alu4 b11 br2 clip dekoder ex1010 gary lin.rom m4 misex1 mytest newapla1 newcpla2
    newtpla1 pope.rom rd84 sex t3 test2""".split()  # noqa: SIM905
PLACED = [*IWLS[::3], *MCNC[::3]]

# For each part: our flow, the flow that it is held against, and the ratio of sizes aimed at.
PARTS = {
    "ice40": ("ours ice40", "usual ice40", 0.40),
    "abc": ("ours ice40", "abc", 0.65),
    "speed": ("ours placed", "usual placed", None),
    "depth": ("ours at usual depth", "usual ice40", 0.55),
    "xilinx": ("ours xilinx", "usual xilinx", 0.55),
    "ecp5": ("ours ecp5", "usual ecp5", None),
    "gowin": ("ours gowin", "usual gowin", None),
    "gates": ("ours gates ice40", "rom ice40", 0.75),
    "cells": ("ours gates cells", "rom cells", 0.75),
}

Row = dict[str, float]
Rows = dict[tuple[str, str], Row]


class Flows:
    """Every way of building one table. Each tool runs once for each distinct input."""

    def __init__(self, path: Path, rows: Rows, options: argparse.Namespace) -> None:
        self.path, self.rows, self.options = path, rows, options
        self.spec = read(path)
        self.forms = usual_forms(self.spec)
        self.ours, self.usage = cache(self._ours), cache(vendor_usage)

    def row(self, flow: str) -> Row:
        if (self.path.stem, flow) not in self.rows:
            row = self.rows[self.path.stem, flow] = self._measures()[flow]()
            if flow.startswith(("ours", "abc")):
                row["seconds"] = self.options.time
            print(self.path.stem, flow, row, file=sys.stderr)
            save(self.rows, self.options.results)
        return self.rows[self.path.stem, flow]

    def _measures(self) -> dict[str, Callable[[], Row]]:
        rom, liberty = self.forms["rom"], self.options.liberty
        measures: dict[str, Callable[..., Row]] = {
            "abc": lambda: _sized(*abc_usage(self.spec, self.options.time)),
            "ours at usual depth": self._at_usual_depth,
            "ours placed": lambda: self._placed(self.ours("--device", "ice40"), "ours"),
            "usual placed": lambda: self._placed(self._best_form("ice40"), "usual"),
            "ours gates ice40": lambda: self._luts(self.ours(), "ours", "ice40"),
            "rom ice40": lambda: self._luts(rom, "usual", "ice40"),
            "ours gates cells": lambda: {"size": cell_area(self.ours(), "ours", liberty)},
            "rom cells": lambda: {"size": cell_area(rom, "usual", liberty)},
        }
        for name in DEVICES:
            measures |= {
                f"ours {name}": lambda d=name: self._luts(self.ours("--device", d), "ours", d),
                f"usual {name}": lambda d=name: self._luts(self._best_form(d), "usual", d),
            }
        return measures

    def _ours(self, *arguments: str) -> str:
        """The proven Verilog, or nothing if the command finds none within its limits."""
        with tempfile.TemporaryDirectory() as folder:
            target = Path(folder, "ours.v")
            fixed = ["--name", "ours", "--time", str(self.options.time), "-o", target]
            done = subprocess.run(["semsynth", self.path, *fixed, *arguments], capture_output=True)
            if done.returncode == 3 and "--max-depth" in arguments:
                return ""
            if done.returncode:
                sys.exit(done.stderr.decode())
            return target.read_text()

    def _at_usual_depth(self) -> Row:
        """Where we do not reach that depth, the row has no levels and counts as no gain."""
        usual = self.row("usual ice40")
        text = self.ours("--device", "ice40", "--max-depth", f"{max(1, usual['levels']):g}")
        return self._luts(text, "ours", "ice40") if text else {"size": usual["size"]}

    def _best_form(self, device: str) -> str:
        return min(self.forms.values(), key=lambda text: self.usage(text, "usual", device))

    def _luts(self, text: str, top: str, device: str) -> Row:
        return _sized(*self.usage(text, top, device))

    def _placed(self, text: str, top: str) -> Row:
        return dict(zip(("size", "mhz"), placed(text, top, self.spec), strict=True))


def _sized(luts: int, levels: int) -> Row:
    return {"size": luts, "levels": levels}


def load(path: Path) -> Rows:
    return {
        (row["table"], row["flow"]): {key: float(row[key]) for key in COLUMNS[2:] if row[key]}
        for row in storage.load(path)
    }


def save(rows: Rows, path: Path) -> None:
    lines = [
        {"table": table, "flow": flow}
        | {key: f"{row[key]:g}" if key in row else "" for key in COLUMNS[2:]}
        for (table, flow), row in sorted(rows.items())
    ]
    storage.save(path, lines)


def summary(part: str, pairs: dict[str, tuple[Row, Row]]) -> str:
    def ratio(key: str, tables: list[str]) -> str:
        ratios = [max(1, pairs[name][0][key]) / max(1, pairs[name][1][key]) for name in tables]
        return f"{geometric_mean(ratios):.3f}" if ratios else "-"

    ours, theirs, aim = PARTS[part]
    names = list(pairs)
    text = f"{ours} / {theirs}, {len(names)} tables: size {ratio('size', names)}"
    text += f" (IWLS {ratio('size', [name for name in names if name in IWLS])}"
    text += f", MCNC {ratio('size', [name for name in names if name in MCNC])}"
    text += f", aim {aim})" if aim else ")"
    for key in ("levels", "mhz"):
        if measured := [name for name in names if key in pairs[name][1]]:
            text += f", {key} {ratio(key, [name for name in measured if key in pairs[name][0]])}"
            if missed := [name for name in measured if key not in pairs[name][0]]:
                text += f", depth not reached on {', '.join(missed)}"
    larger = [name for name, (a, b) in pairs.items() if a["size"] > b["size"]]
    return f"{text}, larger on {', '.join(larger) or 'none'}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--tables", nargs="+", help="instead of the sample")
    parser.add_argument("--time", type=float, default=10, help="seconds for us and for ABC")
    parser.add_argument("--liberty", type=Path, help="the cell library of the part `cells`")
    parser.add_argument("--results", type=Path, default=RESULTS)
    parser.add_argument("--redo", action="store_true")
    options = parser.parse_args()
    if "cells" in options.parts and not options.liberty:
        parser.error("the part `cells` needs --liberty")

    rows = load(options.results)
    pairs: dict[str, dict[str, tuple[Row, Row]]] = {part: {} for part in options.parts}
    for name in options.tables or IWLS + MCNC:
        path = options.data / "iwls2022" / f"{name}.truth"
        flows = Flows(path if path.exists() else options.data / f"mcnc/{name}.pla", rows, options)
        for part in options.parts if options.redo else ():
            rows.pop((name, PARTS[part][0]), None)
        for part in options.parts:
            if part != "speed" or options.tables or name in PLACED:
                pairs[part][name] = flows.row(PARTS[part][0]), flows.row(PARTS[part][1])
    for part in options.parts:
        print(summary(part, pairs[part]))


if __name__ == "__main__":
    main()
