"""Times `semsynth batch` on many six-input tables, beside runs of their own, with default options.

A `neuron` is a weighted sum of six bits against a threshold. A `quantised` one has three two-bit
inputs and a two-bit output. A `random` table has one output. Memory is the peak resident size of
the batch's own process and of its largest worker: a tenth of the way through, and at the end.

Usage: python benchmarks/batch.py [--tables 1000] [--jobs 2] [--kinds neuron quantised random]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import storage

RESULTS = storage.FOLDER / "batch.csv"
SEMSYNTH = [sys.executable, "-m", "semsynth"]
ROWS = np.arange(64)[:, None]
NUM_ALONE = 5
SAMPLE_SECONDS = 0.5


def neuron(rng: np.random.Generator) -> np.ndarray:
    sums = (ROWS >> np.arange(6) & 1) @ rng.normal(size=6)
    return sums > np.quantile(sums, rng.uniform(0.25, 0.75))


def quantised(rng: np.random.Generator) -> np.ndarray:
    sums = (ROWS >> np.arange(0, 6, 2) & 3) @ rng.normal(size=3)
    return np.clip(np.floor(2 + (sums - sums.mean()) / sums.std() + rng.normal(0, 0.3)), 0, 3)


def random(rng: np.random.Generator) -> np.ndarray:
    return rng.integers(2, size=len(ROWS))


KINDS = {"neuron": (neuron, 1), "quantised": (quantised, 2), "random": (random, 1)}


def write_tables(folder: Path, kind: str, count: int) -> list[Path]:
    """All differ, as a batch would search equal tables only once."""
    (words_of, width), rng, texts = KINDS[kind], np.random.default_rng(0), {}
    while len(texts) < count:
        rows = "".join(f"{x:06b} {int(y):0{width}b}\n" for x, y in enumerate(words_of(rng)))
        texts[f".i 6\n.o {width}\n{rows}"] = None
    paths = [folder / f"{kind}{number}.pla" for number in range(count)]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    return paths


def timed(*arguments: object) -> tuple[float, float, list[tuple[int, int]]]:
    """Wall seconds, CPU seconds, and samples of the megabytes of the process and of a worker."""
    started, cpu, samples = time.perf_counter(), sum(os.times()[2:4]), []
    with subprocess.Popen([*SEMSYNTH, *map(str, arguments)], stdout=subprocess.DEVNULL) as child:
        process = psutil.Process(child.pid)
        while child.poll() is None:
            with suppress(psutil.Error):
                workers = [it.memory_info().rss for it in process.children()]
                samples.append((process.memory_info().rss >> 20, max(workers, default=0) >> 20))
            if arguments[0] != "batch":
                child.wait()
            with suppress(subprocess.TimeoutExpired):
                child.wait(SAMPLE_SECONDS)
    if child.returncode:
        sys.exit(child.returncode)
    return time.perf_counter() - started, sum(os.times()[2:4]) - cpu, samples


def measure(folder: Path, kind: str, count: int, jobs: int) -> dict[str, object]:
    paths, out = write_tables(folder, kind, count), folder / "out"
    runs = [timed(it, "-o", it.with_suffix(".v"), "--jobs", jobs) for it in paths[:NUM_ALONE]]
    alone = float(np.median([wall for wall, _, _ in runs]))
    command = "batch", folder, "--out-dir", out, "--jobs", jobs
    wall, cpu, samples = timed(*command)
    early, late = (np.max(it, axis=0) for it in (samples[: len(samples) // 10 + 1], samples))
    return {
        "kind": kind,
        "tables": count,
        "jobs": jobs,
        "seconds_alone": round(alone, 3),
        "seconds_each": round(wall / count, 4),
        "cpu_seconds_each": round(cpu / count, 4),
        "share_of_alone": round(wall / count / alone, 3),
        "seconds_to_resume": round(timed(*command)[0], 2),
        "same_bytes": all(
            it.read_bytes() == (out / it.name).read_bytes() for it in folder.glob("*.v")
        ),
        "early_mb": early[0],
        "peak_mb": late[0],
        "worker_early_mb": early[1],
        "worker_peak_mb": late[1],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=1000)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    options = parser.parse_args()
    rows: dict[object, dict] = {row["kind"]: row for row in storage.load(RESULTS)}
    for kind in options.kinds:
        with tempfile.TemporaryDirectory() as folder:
            rows[kind] = measure(Path(folder), kind, options.tables, options.jobs)
        print(*(f"{key}={value}" for key, value in rows[kind].items()))
        storage.save(RESULTS, list(rows.values()))


if __name__ == "__main__":
    main()
