"""The default command on every MCNC table, real table and tricky case: size, time and memory.

Usage: python benchmarks/mcnc.py DATA [--tables NAME ...] [--redo] [--results FILE]

DATA holds mcnc/ and real/; the cases are those of the tests. Memory is the most that the command
and its children hold together, sampled ten times a second. Rows are stored as they are measured,
and are not measured again without --redo. The exit status is 1 if any table fails.
"""

import argparse
from pathlib import Path

import storage
from command import main_job

CASES = Path(__file__).resolve().parents[1] / "tests" / "cases"
BASELINES = ("espresso", "dnf", "cnf")
FIGURES = ("inputs", "size", "depth", "proven")
MAX_SECONDS, MAX_MEGABYTES = 60, 2048
READING = {  # what a file leaves open
    "csv-seven-segment.csv": ["--ignore", "#", "--inputs", "4"],
    "condensed-cover.csv": ["--overlap", "or"],
}
REFUSED = {  # cases that are wrong, or ambiguous without an option
    "cases/after-eof.hex",
    "cases/fsm.kiss2",
    "cases/high-base.hex",
    "cases/on-off-conflict.pla",
    "cases/signed.hex",
    "cases/typo.memb",
    "cases/word-addressed.hex",
}
BAD_INPUT = "2"  # the exit status

Row = dict[str, str]


def measure(path: Path) -> Row:
    run = main_job(path, *READING.get(path.name, []))
    report = run.report
    row = {
        "table": label(path),
        "status": run.status,
        **{key: report.get(key) for key in FIGURES},
        "seconds": round(run.seconds, 2),
        "megabytes": run.megabytes,
        **{name: report["baselines"][name]["size"] if report else None for name in BASELINES},
    }
    return {key: "" if value is None else str(value) for key, value in row.items()}


def label(path: Path) -> str:
    return f"{path.parent.name}/{path.name}"


def passes(row: Row) -> bool:
    is_right = row["status"] == BAD_INPUT if row["table"] in REFUSED else row["proven"] == "True"
    fits = float(row["seconds"]) <= MAX_SECONDS and int(row["megabytes"]) <= MAX_MEGABYTES
    return is_right and fits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--tables", nargs="+")
    parser.add_argument("--redo", action="store_true")
    parser.add_argument("--results", type=Path, default=storage.FOLDER / "mcnc.csv")
    options = parser.parse_args()

    patterns = "mcnc/*.pla", "real/*.pla", "real/*.csv", "real/*.mem"
    paths = [path for pattern in patterns for path in sorted(options.data.glob(pattern))]
    paths += sorted(filter(Path.is_file, CASES.iterdir()))
    rows = {row["table"]: row for row in storage.load(options.results)}

    def measured() -> list[Row]:
        return [rows[name] for name in map(label, paths) if name in rows]

    for path in paths:
        is_wanted = not options.tables or path.stem in options.tables
        if is_wanted and (options.redo or label(path) not in rows):
            rows[label(path)] = row = measure(path)
            print(*row.values(), sep="\t", flush=True)
            storage.save(options.results, measured())
    if failed := [row["table"] for row in measured() if not passes(row)]:
        raise SystemExit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
