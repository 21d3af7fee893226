"""Compares our cells with ABC's and Yosys's: area by Yosys's `stat`, and delay by OpenSTA.

Usage: YOSYS=yosys python benchmarks/cells.py DATA LIBERTY... [--parts ...] [--tables ...]

DATA holds iwls2022/ and mcnc/. Needs ABC and `sta`. Both sides have the same cells, and our default
driver and load. Each table has one core, and as many run at once as there are cores. Rows are added
to results/cells.csv as tables end, and rows already there are kept: --redo measures ours again.
"""

import argparse
import math
import multiprocessing
import os
import re
import sys
from concurrent.futures import ProcessPoolExecutor, as_completed
from functools import cache, cached_property
from itertools import product
from pathlib import Path
from typing import Any

import abc_peer
import storage
from cell_tools import Meter
from everyday import everyday_tables
from fpga import IWLS, MCNC
from fpga_tools import abc_starts, run_tool

from semsynth.anneal.budget import Monitor
from semsynth.backends.yosys import process as yosys
from semsynth.base.errors import LimitError
from semsynth.baselines.usual_flow import MAX_SECONDS
from semsynth.flow.search import search
from semsynth.hdl.usual import cell_mapping, reading_commands
from semsynth.options import Options
from semsynth.spec import Spec
from semsynth.spec.python.constructors import from_words
from semsynth.spec.readers.read import read

RESULTS = storage.FOLDER / "cells.csv"
EVERYDAY = dict(everyday_tables())

# The peers come first, as ours may take its bound from one of them.
PARTS = {
    "area": ("abc", "ours unbounded"),
    "usual": ("usual", "ours at usual"),
    "plain": ("plain", "ours at plain"),
    "speed": ("usual", "plain", "speed", "ours fastest"),
}
AREA_MAPPERS = "dch; amap -m", "dch; map -a", "&get -n; &dch; &nf -R 10000; &put", "emap -a"
# The steps of abc_speed.script in OpenROAD-flow-scripts.
SPEED_SCRIPT = "&get -n; &st; &dch; &nf; " + "&st; &syn2; &if -g -K 6; &synch2; &nf; " * 5
SPEED_SCRIPT += "&put; buffer -c; topo; stime -c; upsize -c; dnsize -c"

Row = dict[str, Any]
meter_for = cache(Meter)


class Flows:
    """Every way of building one table. What needs no library is done once for all."""

    def __init__(self, spec: Spec, seconds: float) -> None:
        self.spec, self.seconds = spec, seconds

    def measure(self, flow: str, meter: Meter, known: dict[str, Row]) -> Row:
        if flow.startswith("ours at "):
            peer = known[flow.removeprefix("ours at ")]
            return self._ours(meter, math.floor(1000 * float(peer["delay"])) / 1000)
        if flow.startswith("ours"):
            return self._ours(meter, "none" if flow == "ours unbounded" else "min")
        return counted(meter, self._abc(meter) if flow == "abc" else self._yosys(meter, flow))

    def _ours(self, meter: Meter, bound: float | str) -> Row:
        """A bound that is not met leaves the row without an area."""
        options = Options(
            liberty=meter.path, name="top", time=self.seconds, jobs=1, max_delay=bound
        )
        row = {"seconds": self.seconds, "cores": 1, "bound": bound}
        try:
            result = search(self.spec, options, Monitor())
        except LimitError:
            return row
        return row | counted(meter, result.prepare("top.v")[0].text) | {"claimed": result.delay}

    @cached_property
    def _synthesised(self) -> bytes:
        files = dict[str, bytes]()
        script = [*reading_commands(self.spec, files), "synth -flatten", "write_rtlil gates.il"]
        with yosys.run("\n".join(script), files, MAX_SECONDS) as folder:
            return (folder / "gates.il").read_bytes()

    def _yosys(self, meter: Meter, flow: str) -> bytes:
        files = {
            "speed.abc": SPEED_SCRIPT.replace("; ", "\n").encode(),
            "gates.il": self._synthesised,
        }
        usual = cell_mapping(meter.library, meter.conditions, files)
        flows = {
            "usual": usual,
            "plain": usual.replace(" -constr ports.txt", ""),
            "speed": f"{usual} -script speed.abc",
        }
        script = f"""read_rtlil gates.il; {flows[flow]}; rename -top top
            setundef -zero -undriven; splitnets; opt_clean -purge
            write_verilog -noattr -simple-lhs top.v"""
        with yosys.run(script, files, MAX_SECONDS) as folder:
            return (folder / "top.v").read_bytes()

    @cached_property
    def _abc_gates(self) -> list[bytes]:
        """Each start, before and after its share of the time in `&deepsyn`."""
        (circuit, starts), found = abc_starts(self.spec), []
        seconds = max(1, round(self.seconds / len(starts)))
        for start in starts:
            script = f"read cover.aig; {start}; &w a.aig; &deepsyn -T {seconds}; &w b.aig"
            _, files = run_tool([abc_peer.PROGRAM, "-c", script], {"cover.aig": circuit})
            found += files["a.aig"], files["b.aig"]
        return found

    def _abc(self, meter: Meter) -> bytes:
        """The least area of four mappers, each with and without `mfs3`, on any of those."""
        cells = meter.library.text([cell.name for cell in meter.library.cells])
        areas = {cell.name: cell.area for cell in meter.library.cells if not cell.is_twin}

        def mapped(gates: bytes, mapper: str) -> list[bytes]:
            """Steps can crash or take minutes, and the others' results then stand."""
            script = f"read_lib -w cells.lib; read gates.aig; {mapper}; topo; write_verilog a.v; "
            script += "mfs3 -a -e; topo; write_verilog b.v"
            given = {"gates.aig": gates, "cells.lib": cells}
            command = ["timeout", str(self.seconds), abc_peer.PROGRAM, "-c", script]
            _, files = run_tool(command, given, check=False)
            return [files[name] for name in ("a.v", "b.v") if b"endmodule" in files.get(name, b"")]

        texts = (it for pair in product(self._abc_gates, AREA_MAPPERS) for it in mapped(*pair))
        text = min(texts, key=lambda it: sum(areas.get(word, 0) for word in it.decode().split()))
        return re.sub(rb"_const(\d)_ +\w+\(\.z\((.*?)\)\);", rb"assign \2 = 1'b\1;", text)


def counted(meter: Meter, verilog: bytes) -> Row:
    return {"area": meter.areas(verilog)[0], "delay": meter.delay(verilog)}


def table_named(name: str, data: Path) -> tuple[str, Spec]:
    """Its suite, and the table."""
    if name in EVERYDAY:
        words = EVERYDAY[name].astype(int).tolist()
        return "everyday", from_words(words, max(words).bit_length())
    if name in MCNC or not (path := data / "iwls2022" / f"{name}.truth").exists():
        return "mcnc", read(data / "mcnc" / f"{name}.pla")
    return "iwls", read(path)


def measured(name: str, options: argparse.Namespace, stored: list[Row]) -> list[Row]:
    """The rows that a table lacks."""
    suite, spec = table_named(name, options.data)
    flows, rows = Flows(spec, options.time), []
    for meter in map(meter_for, options.liberty):
        known = {
            it["flow"]: it for it in stored if (it["library"], it["table"]) == (meter.name, name)
        }
        for flow in dict.fromkeys(flow for part in options.parts for flow in PARTS[part]):
            if flow not in known or (options.redo and flow.startswith("ours")):
                row = {"library": meter.name, "suite": suite, "table": name, "flow": flow}
                known[flow] = row | flows.measure(flow, meter, known)
                rows.append(known[flow])
                print(*known[flow].values(), file=sys.stderr)
    return rows


def take_core(cores: "multiprocessing.Queue[int]") -> None:
    os.sched_setaffinity(0, {cores.get()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("liberty", type=Path, nargs="+")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=["area", "usual", "speed"])
    parser.add_argument("--tables", nargs="+", default=[*EVERYDAY, *IWLS, *MCNC])
    parser.add_argument("--time", type=float, default=10, help="seconds for us and for ABC")
    parser.add_argument("--cores", type=int, help="how many tables run at once")
    parser.add_argument("--results", type=Path, default=RESULTS)
    parser.add_argument("--redo", action="store_true")
    options = parser.parse_args()

    stored, cores = storage.load(options.results), sorted(os.sched_getaffinity(0))[: options.cores]
    rows, free = (
        {(it["library"], it["table"], it["flow"]): it for it in stored},
        multiprocessing.Queue(),
    )
    for core in cores:
        free.put(core)
    storage.commit()
    with ProcessPoolExecutor(len(cores), initializer=take_core, initargs=(free,)) as pool:
        tasks = {pool.submit(measured, name, options, stored): name for name in options.tables}
        for task in as_completed(tasks):
            if error := task.exception():
                print(f"{tasks[task]} failed: {error!r}", file=sys.stderr)
            else:
                rows |= {(it["library"], it["table"], it["flow"]): it for it in task.result()}
                storage.save(options.results, (rows[key] for key in sorted(rows)))


if __name__ == "__main__":
    main()
