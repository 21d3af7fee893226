"""Whole designs in a library's cells at default settings, beside Yosys's usual flow.

Usage: python benchmarks/cell_designs.py FOLDER LIBERTY [--design NAME]...

FOLDER is as for designs.py. Needs `sta`. The rows hold no times, so the machine may be busy.
"""

import argparse
from pathlib import Path

import storage
from cell_tools import Meter
from designs import HELD_OUT, TOPS, sources

import semsynth
from semsynth.backends.writers import design_files

RESULTS = storage.FOLDER / "cell_designs.csv"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("liberty", type=Path)
    parser.add_argument("--design", action="append", choices=TOPS)
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    meter, _ = Meter(given.liberty), storage.commit()
    for name in given.design or TOPS:
        files = sources(given.folder, name)
        result = semsynth.shrink(files, top=TOPS[name], liberty=given.liberty, jobs=given.jobs)
        usual = design_files.rendered(result.timed_usual.design, ".v", [], None)
        sides = ("ours", result.prepare(".v"), result.counts), ("usual", usual, result.usual)
        rows = []
        for flow, verilog, counts in sides:
            ((clock, claimed),), (whole, flip_flops) = counts.periods.items(), meter.areas(verilog)
            row = {"library": meter.name, "table": name, "held_out": int(name in HELD_OUT)}
            row |= {"flow": flow, "area": round(whole - flip_flops, 2), "total_area": whole}
            rows.append(row | {"period": meter.period(verilog, clock), "claimed": claimed})
            print(*rows[-1].values(), flush=True)
        key = meter.name, name
        others = [it for it in storage.load(RESULTS) if (it["library"], it["table"]) != key]
        storage.save(RESULTS, others + rows)


if __name__ == "__main__":
    main()
