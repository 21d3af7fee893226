"""Makes the circuits in records/, which are smaller than any of the IWLS contests' to 2025.

Usage: python benchmarks/records.py DATA

Each file's header has its command, which gives the same circuit on any number of cores.
"""

import argparse
import time
from pathlib import Path

import storage

import semsynth

FOLDER = Path(__file__).parent / "records"
# For each target and table, the --effort.
RUNS = {
    "aig": {"ex04": 2, "ex06": 2, "ex08": 2, "ex09": 2, "ex31": 2, "ex61": 1, "ex82": 2},
    "xaig": {
        "ex04": 1,
        "ex06": 1,
        "ex08": 1,
        "ex09": 1,
        "ex14": 4,
        "ex55": 1,
        "ex65": 1,
        "ex61": 1,
        "ex64": 1,
        "ex66": 1,
    },
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    tables, rows = parser.parse_args().data / "iwls2022", []
    records = {row["name"]: row for row in storage.load(tables / "records.csv")}
    for target, efforts in RUNS.items():
        for name, effort in efforts.items():
            started, spec = time.perf_counter(), semsynth.read(tables / f"{name}.truth")
            result = semsynth.synthesize(spec, target=target, effort=effort, max_depth=None)
            result.write(FOLDER / f"{name}_{target}.v")
            figures = {"record": records[name][f"best_{target}"], "size": result.size}
            seconds = round(time.perf_counter() - started, 1)
            rows.append({"table": name, "target": target, **figures, "seconds": seconds})
            print(*rows[-1].values(), sep="\t", flush=True)
    storage.save(storage.FOLDER / "records.csv", rows)


if __name__ == "__main__":
    main()
