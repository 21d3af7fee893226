"""Starts from the ABC that Yosys holds: it merges equal nodes, and then rewrites in rounds.

ABC reads and writes files of its own, as Yosys would take longer to pass it a large circuit than it
takes to rewrite it. Each round leaves a file, so that those before a deadline still count.
"""

import math
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from semsynth.backends.writers import aiger
from semsynth.backends.yosys.abc import abc_job
from semsynth.hdl.networks import as_gates, as_luts
from semsynth.hdl.structure import in_basis
from semsynth.hdl.tools import NoCircuit, Run, Script
from semsynth.netlist import Netlist
from semsynth.netlist.parsing import parse_blif
from semsynth.options import Options

MIN_GATES = 100  # the annealer needs no help below this
MAX_GATES = 100_000
SWEPT_GATES_PER_SECOND, GATES_PER_SECOND = 8000, 1500  # for the sweep, and for a slow round
USUAL_ROUNDS, ROUNDS_PER_SECOND = 3, 2.5
GATES_IN_ALL_ROUNDS = 15_000
# Further rounds pay only by the dozen. On more gates, annealing makes better use of their time.
MAX_GATES_FOR_MORE_ROUNDS = 5000

_SWEEP = "&get -n; &fraig -x -C 100; &put; dc2"  # no window sees equal nodes that are far apart
_FOR_GATES = "dc2; resub -K 8 -N 2; dch; if -a -K 4; mfs2; strash; dc2"
_FOR_LUTS = "strash; dch; if -a -K {}; mfs2"
_FOR_FEWER_LUTS = "strash; dch -f; if -a -K {} -C 16; mfs2 -a -e -D 0 -L 1000 -W 4 -M 500"


def rewriting_run(given: Callable[[], Netlist], options: Options, seconds: float | None) -> Run:
    """Starts ABC on the gates once they are there, for more rounds than may fit into `seconds`."""
    return Run(
        lambda: _script(aiger.and_gates(given()), options, seconds),
        partial(_collect, options),
        may_be_cut_short=True,
    )


def _script(gates: Netlist, options: Options, seconds: float | None) -> Script:
    size = max(1, gates.size)
    num_rounds, most = min(USUAL_ROUNDS, math.ceil(GATES_IN_ALL_ROUNDS / size)), MAX_GATES
    if seconds is not None:
        most = min(MAX_GATES, int(SWEPT_GATES_PER_SECOND * seconds))
        if size > GATES_PER_SECOND * seconds:
            num_rounds = 0
        elif size <= MAX_GATES_FOR_MORE_ROUNDS:
            num_rounds = max(num_rounds, int(ROUNDS_PER_SECOND * seconds))
    if not MIN_GATES <= size <= most:
        raise NoCircuit("ABC is not run on a circuit of this size")
    scripts = [_FOR_LUTS] * USUAL_ROUNDS + [_FOR_FEWER_LUTS] * num_rounds
    rounds = (
        (it.format(options.lut_pins) for it in scripts) if options.lut_pins else cycle([_FOR_GATES])
    )
    steps = ["read given.aig"]
    for number, step in enumerate([_SWEEP, *islice(rounds, num_rounds)]):
        steps += step, f"write_blif {number}.blif", f"write_blif {number}.done"
    return abc_job(steps, {"given.aig": aiger.encoded(gates, [])})


def _collect(options: Options, folder: Path) -> list[Netlist]:
    """The swept circuit, and the best of the rounds."""
    paths = sorted((it.with_suffix(".blif") for it in folder.glob("*.done")), key=_number)
    best = sorted(paths[1:], key=lambda it: it.read_bytes().count(b".names"))[:1]
    starts = []
    for path in paths[:1] + best:
        network = parse_blif(path.read_bytes(), path.name)[0]
        places = range(len(network.inputs)), range(len(network.outputs))
        if _number(path) and options.lut_pins:
            starts.append(as_luts(network, places, options.lut_pins, path.name))
        else:
            gates = as_gates(network, places, options.basis, path.name)
            starts.append(in_basis(gates, options.basis))
    return starts


def _number(path: Path) -> int:
    return int(path.stem)
