"""Decides whether a circuit meets a table on every input value.

Up to 20 inputs, every value is simulated. Past that, the table becomes two-level logic beside the
circuit and Yosys's SAT solver is asked for a value on which they differ. If that one query is too
hard, it is split by output and then by case, in a solver that keeps what it has learnt.
"""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from semsynth.backends import yosys
from semsynth.backends.circuit import Circuit
from semsynth.backends.evaluate import Value
from semsynth.backends.reference import wanted_logic, wanted_slices
from semsynth.netlist import FALSE
from semsynth.spec import Spec

Point = NDArray[np.bool_]  # one input value
Progress = Callable[[float], None]  # told the fraction that is done

SIMULATION = "exhaustive simulation of the netlist that Yosys read back"
YOSYS_SAT = "Yosys SAT"
SPLIT_SAT = "SAT, split by output and case, on the netlist that Yosys read back"

MAX_SIMULATED_INPUTS = 20
SLICE_INPUTS = 14  # 2 kB a value: long enough to hide Python's overhead, and memory stays small
ONE_QUERY_SECONDS = 5.0
CONFLICTS_PER_CASE = 20_000
DEFAULT_SECONDS = 600.0


@dataclass(frozen=True)
class Budget:
    """A time limit that starts now, and someone to tell about progress."""

    seconds: float = DEFAULT_SECONDS
    progress: Progress | None = None
    start: float = field(default_factory=time.monotonic)

    @property
    def spent(self) -> float:
        return time.monotonic() - self.start

    @property
    def left(self) -> float:
        return self.seconds - self.spent

    def report(self, fraction: float) -> None:
        if self.left < 0:
            raise TimeoutError
        if self.progress:
            self.progress(fraction)


def against_table(
    spec: Spec, circuit: Circuit, outputs: Sequence[Value], budget: Budget
) -> tuple[str, Point | None]:
    """The method used, and an input value on which an output is wrong, if there is one."""
    if spec.num_inputs > MAX_SIMULATED_INPUTS:
        return against_logic(wanted_logic(spec, circuit), circuit, outputs, budget)
    slices = wanted_slices(spec, min(spec.num_inputs, SLICE_INPUTS))

    def wrong_rows(values: list[int]) -> int:
        wrong = 0
        for off, on, (certain, possible) in zip(*next(slices), outputs, strict=True):
            wrong |= off & values[possible] | on & values[certain ^ 1]
        return wrong

    return SIMULATION, _simulate(circuit, wrong_rows, budget)


def against_logic(
    wanted: Sequence[tuple[int, int]], circuit: Circuit, outputs: Sequence[Value], budget: Budget
) -> tuple[str, Point | None]:
    """The same, for each output's OFF-set and ON-set given as literals of the circuit."""
    faults = [
        fault
        for (off, on), (certain, possible) in zip(wanted, outputs, strict=True)
        for fault in (circuit.all([off, possible]), circuit.all([on, certain ^ 1]))
    ]
    any_fault = circuit.any(faults)
    if len(circuit.inputs) <= MAX_SIMULATED_INPUTS:
        return SIMULATION, _simulate(circuit, lambda values: values[any_fault], budget)
    budget.report(0)
    if _yosys_proves_false(circuit, any_fault, min(budget.left, ONE_QUERY_SECONDS)):
        return YOSYS_SAT, None
    return SPLIT_SAT, _solve_in_parts(circuit, faults, budget)


def _simulate(
    circuit: Circuit, wrong_rows: Callable[[list[int]], int], budget: Budget
) -> Point | None:
    """Hand `wrong_rows` every literal's value on one slice of the input values after another."""
    num_inputs = len(circuit.inputs)
    inner = min(num_inputs, SLICE_INPUTS)
    whole = (1 << (1 << inner)) - 1
    # Dividing 0b1111 by 0b11 gives 0b0101: runs of zeros and ones, here of length 2**place.
    patterns = [whole ^ whole // ((1 << (1 << place)) + 1) for place in reversed(range(inner))]
    for index in range(1 << num_inputs - inner):
        budget.report(index / (1 << num_inputs - inner))
        outer = [whole * (index >> place & 1) for place in reversed(range(num_inputs - inner))]
        if wrong := wrong_rows(circuit.simulate(outer + patterns, whole)):
            row = index << inner | (wrong & -wrong).bit_length() - 1
            return np.array([row >> place & 1 for place in reversed(range(num_inputs))], np.bool_)
    return None


def _yosys_proves_false(circuit: Circuit, fault: int, seconds: float) -> bool:
    lines = [".model miter", ".inputs " + " ".join(f"n{bit >> 1}" for bit in circuit.inputs)]
    lines += [".outputs fault", ".names n0", f".names n{fault >> 1} fault", f"{~fault & 1} 1"]
    for fanins, literal in circuit.gates.items():
        lines.append(".names " + " ".join(f"n{pin >> 1}" for pin in (*fanins, literal)))
        lines.append("".join("10"[pin & 1] for pin in fanins) + " 1")
    files = {"miter.blif": "\n".join([*lines, ".end", ""]).encode()}
    script = "read_blif -sop miter.blif\ntee -q -o verdict.txt sat -prove fault 0"
    try:
        with yosys.run(script, files, seconds) as folder:
            return "no model found: SUCCESS!" in (folder / "verdict.txt").read_text()
    except (TimeoutError, yosys.ScriptError):
        return False


def _solve_in_parts(circuit: Circuit, faults: list[int], budget: Budget) -> Point | None:
    from pysat.solvers import Cadical195

    with Cadical195() as solver:
        solver.add_clause([-_variable(FALSE)])
        for fanins, literal in circuit.gates.items():
            gate, pins = _variable(literal), [_variable(pin) for pin in fanins]
            solver.append_formula([[gate, *(-pin for pin in pins)], *([-gate, p] for p in pins)])
        readers = Counter(pin & ~1 for fanins in circuit.gates for pin in fanins)
        splits = sorted(circuit.inputs, key=lambda bit: -readers[bit])
        done, cases = 0.0, [[_variable(fault)] for fault in reversed(faults)]
        while cases:
            budget.report(done / len(faults))
            case = cases.pop()
            solver.conf_budget(CONFLICTS_PER_CASE)
            verdict = solver.solve_limited(assumptions=case)
            if verdict:
                model = set(solver.get_model())
                return np.array([_variable(bit) in model for bit in circuit.inputs], np.bool_)
            if verdict is None:
                split = _variable(splits[len(case) - 1])
                cases += [*case, split], [*case, -split]
            else:
                solver.add_clause([-assumption for assumption in case])
                done += 0.5 ** (len(case) - 1)
    return None


def _variable(literal: int) -> int:
    """A literal as SAT solvers write it: variables count from 1, and a sign inverts."""
    return -(literal // 2 + 1) if literal & 1 else literal // 2 + 1
