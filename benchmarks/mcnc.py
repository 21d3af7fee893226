"""The default command on every MCNC table of at most 16 inputs, beside its baselines.

Usage: python benchmarks/mcnc.py DATA
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

import storage

import semsynth

BASELINES = ("espresso", "dnf", "cnf")


def measure(path: Path) -> dict:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "semsynth", path.resolve(), "-o", "out.v"]
        subprocess.run(
            [*command, "--report", "r.json"], cwd=folder, capture_output=True, check=True
        )
        report = json.loads(Path(folder, "r.json").read_text())
    figures = {key: report[key] for key in ("inputs", "size", "depth", "proven", "seconds")}
    return {
        "table": path.stem,
        **figures,
        **{it: report["baselines"][it]["size"] for it in BASELINES},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    rows = []
    for path in sorted(parser.parse_args().data.glob("mcnc/*.pla")):
        if semsynth.read(path).num_inputs <= 16:
            rows.append(measure(path))
            print(*rows[-1].values(), sep="\t", flush=True)
    storage.save(storage.FOLDER / "mcnc.csv", rows)
    lost = [
        row["table"]
        for row in rows
        if any(row[it] is not None and row["size"] > row[it] for it in BASELINES)
    ]
    ratios = [row["size"] / row["espresso"] for row in rows if row["size"] and row["espresso"]]
    print(f"{sum(row['proven'] for row in rows)} of {len(rows)} proven; above a baseline: {lost}")
    print(f"gates over Espresso's on {len(ratios)} tables: {geometric_mean(ratios):.3f}")


if __name__ == "__main__":
    main()
