"""AND gates on the tables wider than 16 inputs, beside ABC given the same time.

Usage: python benchmarks/wide.py DATA [--seconds 10] [--tables NAME ...] [--flows ours abc] [--redo]

DATA holds mcnc/ and real/. ABC (yosys-abc) gets Espresso's cover, factored, and runs `&deepsyn`
and `&rrr` side by side, so both flows have two cores. Rows are added to results/wide.csv as they
are measured, and rows already there are kept: --redo measures ours again.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean

import storage

from semsynth.baselines.espresso import Espresso, NoCover
from semsynth.spec.export import to_pla
from semsynth.spec.read import read

RESULTS = storage.FOLDER / "wide.csv"
COLUMNS = ("table", "flow", "limit_sec", "size", "depth", "seconds")
DECODER = "veer-eh1-decode"


def ours(path: Path, seconds: int) -> tuple[int, int]:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        options = f"--target aig --max-depth none --time {seconds} --jobs 2 --report".split()
        command = [sys.executable, "-m", "semsynth", path, "-o", Path(folder, "top.aig")]
        subprocess.run([*command, *options, report], capture_output=True, check=True)
        result = json.loads(report.read_text())
    assert result["proven"]
    return result["size"], result["depth"]


def abc(path: Path, seconds: int) -> tuple[int, int]:
    cover = read(path)
    try:
        cover = Espresso(cover, limit_sec=20).cover()
    except NoCover as reason:
        print(f"{path.stem}: ABC gets the table's own cubes, as {reason}")

    def search(command: str) -> tuple[int, int]:
        script = f"read cover.pla; fx; strash; dc2; &get; {command}; &put; print_stats"
        log = subprocess.check_output(["yosys-abc", "-c", script], cwd=folder, text=True)
        size, depth = re.findall(r"and =\s*(\d+)\s+lev =\s*(\d+)", log)[-1]
        return int(size), int(depth)

    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
        Path(folder, "cover.pla").write_bytes(to_pla(cover))
        return min(pool.map(search, (f"&deepsyn -T {seconds}", f"&rrr -Y 2 -T {seconds}")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--seconds", type=int, default=10)
    parser.add_argument("--tables", nargs="+")
    parser.add_argument("--flows", nargs="+", choices=FLOWS, default=list(FLOWS))
    parser.add_argument("--redo", action="store_true")
    options = parser.parse_args()

    paths = [*sorted(options.data.glob("mcnc/*.pla")), options.data / "real" / f"{DECODER}.pla"]
    paths = [path for path in paths if not options.tables or path.stem in options.tables]
    paths = [path for path in paths if read(path).num_inputs > 16]
    rows = {
        (row["table"], row["flow"], int(row["limit_sec"])): row for row in storage.load(RESULTS)
    }
    ratios = []
    for path in paths:
        for flow in options.flows:
            key = path.stem, flow, options.seconds
            if key not in rows or (options.redo and flow == "ours"):
                started = time.perf_counter()
                values = *FLOWS[flow](path, options.seconds), f"{time.perf_counter() - started:.1f}"
                rows[key] = dict(zip(COLUMNS, (*key, *values), strict=True))
                storage.save(RESULTS, [rows[key] for key in sorted(rows)])
        sizes = {it: int(row["size"]) for it in FLOWS if (row := rows.get((path.stem, it, key[2])))}
        print(path.stem, *(f"{flow} {size}" for flow, size in sizes.items()), sep="\t", flush=True)
        if len(sizes) == len(FLOWS) and path.stem != DECODER:
            ratios.append(sizes["ours"] / sizes["abc"])
    if ratios:
        print(f"ours / abc on {len(ratios)} MCNC tables: {geometric_mean(ratios):.3f}")


FLOWS = {"ours": ours, "abc": abc}

if __name__ == "__main__":
    main()
