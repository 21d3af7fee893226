"""Starts in which operators that are never needed at once share one adder or shifter.

An ALU as people write it has a unit for each operation. No local move merges them, as the
multiplexers for the operands must all be there before any gate is saved.

The module is read again with a hole for each operator: its result is an input, and its operands are
outputs. The controls that gate a hole say when it is needed, and SAT shows which needs exclude one
another. The holes are then filled, those that feed others first.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, reduce
from itertools import islice
from operator import or_

from semsynth.backends.proof.cells.evaluate import evaluate
from semsynth.backends.proof.cells.function import nets_on
from semsynth.backends.proof.circuit import Circuit
from semsynth.backends.yosys.module import Cell, Mismatch, Module
from semsynth.hdl.operators import Operator, operator_cells, operator_of
from semsynth.hdl.structure import and_gates, in_basis
from semsynth.logic.enumeration import enumerating
from semsynth.logic.words.adders import Style, Word
from semsynth.netlist import FALSE, TRUE, Builder, Netlist
from semsynth.netlist.basis import AIG, Basis

MAX_OPERATORS, MAX_CASES = 200, 4096
MAX_COPIED_GATES = 500_000  # the logic around the holes is built once for each rank
MIN_CONTROL_FANOUTS = 3


@dataclass(frozen=True)
class _Hole:
    """Its result is these inputs of the logic around it, and its operands are these outputs."""

    cell: Cell
    inputs: list[int]
    operands: dict[str, list[int]]


def shared_starts(module: Module, basis: Basis) -> Iterator[Netlist]:
    """With small adders and with quick ones, if any operators can share."""
    cells = [*islice(operator_cells(module.cells), MAX_OPERATORS)]
    if len(cells) < 2:
        return
    try:
        frame = _Frame(module, cells)
    except Mismatch:  # an operand without a driver
        return
    if frame.has_rivals and frame.logic.size * len(frame.ranks) <= MAX_COPIED_GATES:
        for style in Style.CHAIN, Style.SHALLOW:
            yield in_basis(frame.filled(basis, style), basis)


class _Frame:
    """`logic` is a module's logic around its holes, and its last outputs say which are needed."""

    def __init__(self, module: Module, cells: Sequence[tuple[Cell, dict[str, list]]]) -> None:
        inputs, outputs = (nets_on(module.ports, it) for it in ("input", "output"))
        self._num_inputs, self._num_outputs = len(inputs), len(outputs)
        self._holes = [
            _Hole(
                cell,
                _appended(inputs, cell["connections"]["Y"]),
                {pin: _appended(outputs, nets) for pin, nets in operands.items()},
            )
            for cell, operands in cells
        ]
        cut = {id(cell) for cell, _ in cells}
        rest = replace(module, cells=[it for it in module.cells if id(it) not in cut])
        circuit = Circuit(len(inputs))
        values = evaluate(rest, circuit, inputs, outputs).outputs
        self._study(and_gates(circuit, [certain for certain, _ in values]))

    def _study(self, logic: Netlist) -> None:
        sources = self._sources(logic)
        builder = Builder(logic.num_inputs, basis=AIG)
        outputs = builder.include(logic)
        needs = _input_needs(logic, builder, [not it for it in sources])
        hole_needs = [builder.any_of({needs[it] for it in hole.inputs}) for hole in self._holes]
        self.logic = builder.finish(outputs + hole_needs)
        self._is_used = [need != FALSE for need in needs]

        @cache
        def rank(number: int) -> int:
            places = (it for word in self._holes[number].operands.values() for it in word)
            before = reduce(or_, (sources[logic.outputs[it] >> 1] for it in places))
            return max(
                (1 + rank(it) for it in range(len(hole_needs)) if before >> it & 1), default=0
            )

        self.ranks = defaultdict[int, list[int]](list)
        for number in (number for number, need in enumerate(hole_needs) if need != FALSE):
            self.ranks[rank(number)].append(number)
        with enumerating(builder.finish(hole_needs)) as solver:
            self._cases = solver.codes(solver.outputs, [], MAX_CASES)

    def _sources(self, logic: Netlist) -> list[int]:
        """For each node, a bit for each hole that it depends on."""
        sources = [0] * logic.first_gate
        for number, hole in enumerate(self._holes):
            for place in hole.inputs:
                sources[1 + place] = 1 << number
        for a, b in (logic.fanins >> 1).tolist():
            sources.append(sources[a] | sources[b])
        return sources

    def _excludes(self, one: int, other: int) -> bool:
        both = 1 << one | 1 << other
        return self._cases is not None and all(case & both != both for case in self._cases)

    @property
    def has_rivals(self) -> bool:
        return any(self._excludes(a, b) for it in self.ranks.values() for a in it for b in it)

    def filled(self, basis: Basis, style: Style) -> Netlist:
        builder = Builder(self._num_inputs, basis=basis)
        inputs = builder.inputs + [FALSE] * (self.logic.num_inputs - self._num_inputs)
        for _, numbers in sorted(self.ranks.items()):
            outputs = builder.include(self.logic, inputs)
            needs = outputs[-len(self._holes) :]
            operators = {it: self._operator(self._holes[it], outputs) for it in numbers}
            for group in self._groups({number: it.use for number, it in operators.items()}):
                uses = [*group.values()]
                words = uses[0].unit(builder, uses, [needs[it] for it in group], style)
                for number, word in zip(group, words, strict=True):
                    bits = zip(self._holes[number].inputs, operators[number].places, strict=True)
                    for place, source in bits:
                        inputs[place] = FALSE if source is None else word[source]
        return builder.finish(builder.include(self.logic, inputs)[: self._num_outputs])

    def _operator(self, hole: _Hole, outputs: Word) -> Operator:
        operands = {pin: [outputs[it] for it in places] for pin, places in hole.operands.items()}
        used = [bit for bit, place in enumerate(hole.inputs) if self._is_used[place]]
        return operator_of(hole.cell, operands, range(used[0], used[-1] + 1))

    def _groups(self, uses: dict) -> list[dict]:
        """The widest come first, and each other joins the group in which it saves most."""
        groups = list[dict]()
        for number, use in sorted(uses.items(), key=lambda it: -len(it[1][0])):
            offers = [
                (use.beside(first), group)
                for group in groups
                if type(first := next(iter(group.values()))) is type(use)
                and all(self._excludes(number, it) for it in group)
            ]
            (gain, form), group = max(offers, key=lambda it: it[0][0], default=((0, use), {}))
            if gain > 0:
                group[number] = form
            else:
                groups.append({number: use})
        return groups


def _appended(nets: list, more: Sequence) -> list[int]:
    """Returns their places."""
    nets += more
    return [*range(len(nets) - len(more), len(nets))]


def _input_needs(logic: Netlist, builder: Builder, is_fixed: Sequence[bool]) -> Word:
    """For each input, a literal that is true wherever it may reach an output past the controls.

    A control is a node that `is_fixed` and that many gates read.
    """
    fanouts, literals = (
        logic.fanout_counts(),
        builder.include(replace(logic, outputs=logic.literals)),
    )
    needs = defaultdict[int, set[int]](set, {it >> 1: {TRUE} for it in logic.outputs.tolist()})
    for node, pins in reversed([*enumerate(logic.fanins.tolist(), logic.first_gate)]):
        need = FALSE if is_fixed[node] else builder.any_of(needs[node])
        for own, other in (pins, pins[::-1]):
            is_control = is_fixed[other >> 1] and fanouts[other >> 1] >= MIN_CONTROL_FANOUTS
            guard = literals[other >> 1] ^ other & 1 if is_control else TRUE
            needs[own >> 1].add(builder.and_(need, guard))
    return [builder.any_of(needs[node]) for node in range(1, logic.first_gate)]
