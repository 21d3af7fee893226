"""Tables, and ways to run and watch a batch."""

import sys
import time
from pathlib import Path

import numpy as np

import semsynth

EFFORT = 0.05
COMMAND = [sys.executable, "-m", "semsynth", "batch", "--effort", str(EFFORT)]


def write_tables(folder, count, *, num_inputs=4, seed=0):
    """Random tables of two outputs, `t0.pla` and on."""
    Path(folder).mkdir(exist_ok=True)
    paths, rng = [Path(folder, f"t{k}.pla") for k in range(count)], np.random.default_rng(seed)
    for path in paths:
        words = enumerate(rng.integers(4, size=1 << num_inputs))
        rows = "".join(f"{x:0{num_inputs}b} {y:02b}\n" for x, y in words)
        path.write_text(f".i {num_inputs}\n.o 2\n{rows}")
    return paths


def alone(path, **options):
    """The Verilog of a run of its own."""
    result = semsynth.synthesize(semsynth.read(path), effort=EFFORT, prove=False, **options)
    return result.prepare("-")[0].text


def verilog_in(folder):
    return {path.stem: path.read_bytes() for path in Path(folder).glob("*.v")}


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
