"""Decides whether a circuit meets a table, or other logic, on every input value.

Every value that matters is simulated if they can be listed: up to 20 inputs, for a table with many
rows, or for a sample. Else what is wanted becomes logic beside the circuit, and the two form a
miter.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain

from semsynth.backends.proof import loose_words, simulation
from semsynth.backends.proof.cells.ternary import Value
from semsynth.backends.proof.circuit import Circuit
from semsynth.backends.proof.limit import Progress, TimeLimit
from semsynth.backends.proof.loose_words import Sets
from semsynth.backends.proof.miter import SIMULATION, YOSYS_SAT, Miter
from semsynth.backends.proof.reference import is_sample, wanted_logic, wanted_on_rows, wanted_slices
from semsynth.backends.proof.simulation import Point
from semsynth.backends.proof.stones import holds_step_by_step
from semsynth.netlist import FALSE, TRUE, Netlist
from semsynth.spec import Spec
from semsynth.spec.loose_word import LooseWord

__all__ = ["Point", "Progress", "TimeLimit", "against_logic", "against_loose", "against_table"]

Pairs = Sequence[tuple[int, int]]

MAX_SIMULATED_INPUTS = 20
# Thousands of cubes share no nodes with a circuit, and SAT is then slower than simulation.
VALUES_PER_ROW, MAX_SIMULATED_TABLE_INPUTS = 4096, 30


def against_table(
    spec: Spec, circuit: Circuit, outputs: Sequence[Value], budget: TimeLimit
) -> tuple[str, Point | None]:
    """The method used, and an input value on which an output is wrong, if there is one."""
    wanted: Iterable[tuple[list[int], ...]]
    words, spec = spec.loose_words, spec.with_bounds
    inner = simulation.slice_inputs(circuit)
    dense = min((VALUES_PER_ROW * len(spec.cubes)).bit_length() - 1, MAX_SIMULATED_TABLE_INPUTS)
    if spec.num_inputs > MAX_SIMULATED_INPUTS and is_sample(spec):
        inputs = simulation.listed_values(spec.cubes, 1 << inner, budget)
        sets = (simulation.sliced(rows, 1 << inner) for rows in wanted_on_rows(spec))
        wanted = zip(*sets, strict=True)
    elif spec.num_inputs <= max(MAX_SIMULATED_INPUTS, dense):
        inputs = simulation.all_values(circuit, budget)
        wanted = wanted_slices(spec, inner)
    elif words:
        return against_loose(words, wanted_logic(spec, circuit), circuit, outputs, budget)
    else:
        return against_logic(wanted_logic(spec, circuit), circuit, outputs, budget)
    wrong_rows = _loose_judge(words, spec.num_outputs, len(outputs)) if words else _wrong_rows
    for (masks, whole), (offs, ons) in zip(inputs, wanted, strict=True):
        values = circuit.simulate(masks, whole)
        actual = [(values[certain], values[possible]) for certain, possible in outputs]
        if wrong := wrong_rows(list(zip(offs, ons, strict=True)), actual, whole):
            return SIMULATION, simulation.first_point(masks, wrong)
        del values  # or two slices would be held at once
    return SIMULATION, None


def _wrong_rows(wanted: Pairs, actual: Pairs, whole: int) -> int:
    """From masks of rows: where each output must be 0 and 1, and where it is and may be 1."""
    wrong = 0
    for (off, on), (certain, possible) in zip(wanted, actual, strict=True):
        wrong |= off & possible | on & (certain ^ whole)
    return wrong


def _loose_judge(
    words: Sequence[LooseWord], num_wanted: int, num_outputs: int
) -> Callable[[Pairs, Pairs, int], int]:
    """Like `_wrong_rows`, by way of a circuit whose inputs are the masks."""
    judge = Circuit(2 * (num_wanted + num_outputs))
    pairs = list(zip(judge.inputs[::2], judge.inputs[1::2], strict=True))
    fault = judge.any(loose_words.faults(words, judge, pairs[:num_wanted], pairs[num_wanted:]))
    return lambda wanted, actual, whole: judge.simulate([*chain(*wanted, *actual)], whole)[fault]


def against_loose(
    words: Sequence[LooseWord],
    wanted: Sequence[Sets],
    circuit: Circuit,
    outputs: Sequence[Value],
    budget: TimeLimit,
) -> tuple[str, Point | None]:
    """As `against_logic`, where some outputs form loose words."""
    faults = loose_words.faults(words, circuit, wanted, outputs)
    never = [(TRUE, FALSE)] * len(faults)
    return against_logic(never, circuit, [(fault, fault) for fault in faults], budget)


def against_logic(
    wanted: Sequence[Sets],
    circuit: Circuit,
    outputs: Sequence[Value],
    budget: TimeLimit,
    stones: Sequence[Netlist] = (),
) -> tuple[str, Point | None]:
    """The same, for each output's OFF-set and ON-set given as literals of the circuit.

    `stones` are netlists on the way from what is wanted to the outputs, with the same order of
    inputs and outputs. They are used if the two ends share too little.
    """
    faults = _faults(wanted, circuit, outputs)
    if len(circuit.inputs) <= MAX_SIMULATED_INPUTS:
        slices = simulation.all_values(circuit, budget)
        return SIMULATION, simulation.where_any(circuit, faults, slices)
    miter = Miter(circuit, faults, budget)
    shape = len(circuit.inputs), len(outputs)
    stones = [stone for stone in stones if (stone.num_inputs, len(stone.outputs)) == shape]
    needs_stones = stones and not miter.is_settled_soon()
    if needs_stones and holds_step_by_step(wanted, circuit, outputs, stones, budget):
        return YOSYS_SAT, None
    point = miter.counterexample()
    return miter.method, point


def _faults(wanted: Sequence[Sets], circuit: Circuit, outputs: Sequence[Value]) -> list[int]:
    return [
        fault
        for (off, on), (certain, possible) in zip(wanted, outputs, strict=True)
        for fault in (circuit.all([off, possible]), circuit.all([on, certain ^ 1]))
        if (off, on, certain) != (possible ^ 1, possible, possible)
    ]
