"""Proves that two designs give their ports and boxes the same values, whatever the boxes hold.

The outputs of paired boxes are shared variables, so equal next states give equal behaviour by
induction. Logic, carries included, may be anything. An `x` in the reference is a don't-care.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from semsynth.backends.proof.cells.ternary import (
    CONSTANTS,
    ONE,
    UNKNOWN,
    ZERO,
    Ternary,
    Value,
    inverse,
)
from semsynth.backends.proof.circuit import Circuit
from semsynth.backends.proof.designs.crossings import require_no_new_paths
from semsynth.backends.proof.designs.matching import matched_boxes
from semsynth.backends.proof.limit import TimeLimit
from semsynth.backends.proof.miter import Miter
from semsynth.backends.yosys.module import Mismatch, Net, port_of
from semsynth.backends.yosys.primitives import Level, Register
from semsynth.backends.yosys.wiring import Pin, Wiring
from semsynth.netlist import FALSE, TRUE

MAX_SHOWN = 12  # signals of a counterexample

Fault = tuple[str, int]  # in words, and the literal that is true where it occurs


@dataclass(frozen=True)
class Invariant:
    """The flip-flops, low bit first, hold one of the codes: from the start, or after a reset.

    `reset` is an input port, and the value at which it is active. Until the first edge
    with it, the word may hold anything, and that must not disturb the boxes that are `spared`.
    """

    registers: tuple[str, ...]
    codes: frozenset[int]
    reset: tuple[str, int] | None = None
    spared: frozenset[str] = frozenset()

    def applies_to(self, box: str) -> bool:
        """Not to the word itself, so that a machine recovers from an illegal code as before."""
        return box not in self.registers and box not in self.spared


def prove_equal(
    reference: Wiring,
    candidate: Wiring,
    budget: TimeLimit,
    invariants: Sequence[Invariant] = (),
    paths_like: Wiring | None = None,
) -> None:
    """Raises `Mismatch`, or `TimeoutError`. The invariants are proven too.

    Paths on which a glitch matters are compared with those of `paths_like`, or of the reference.
    """
    pairs = matched_boxes(reference, candidate)
    keys = [pin.key for pin in reference.sources]
    own_keys = [
        (pairs.get(it.cell, it.cell and f" {it.cell}"), it.name, it.bit) for it in candidate.sources
    ]
    circuit = Circuit(len(places := dict.fromkeys(keys + own_keys)))
    variables = dict(zip(places, circuit.inputs, strict=True))
    old = _Values(reference, circuit, [variables[key] for key in keys])
    new = _Values(candidate, circuit, [variables[key] for key in own_keys])
    faults = [fault for it in invariants for fault in _induction(old, it)]
    faults += _differences(old, new, pairs, invariants)
    point = Miter(circuit, [where for _, where in faults], budget).counterexample()
    if point is not None:
        values = circuit.simulate([int(bit) for bit in point], 1)
        what, where = next(fault for fault in faults if values[fault[1]])
        raise Mismatch(what + _example(old, where, values) + _unpaired(reference, candidate, pairs))
    like = paths_like or reference
    like_pairs = matched_boxes(like, candidate) if paths_like else pairs
    require_no_new_paths(like, candidate, like_pairs, is_mapped_alike=paths_like is not None)
    for name in dict.fromkeys(it.name for it in reference.submodules):
        parts = [it.part(name) for it in (reference, candidate, like)]
        prove_equal(parts[0], parts[1], budget, (), paths_like and parts[2])


class _Values(Ternary):
    """The nets of a design, where its sources carry these literals."""

    def __init__(self, design: Wiring, circuit: Circuit, sources: Sequence[int]) -> None:
        super().__init__(circuit)
        self.design, self._nets = design, dict(CONSTANTS)
        self._nets |= {pin.net: (it, it) for pin, it in zip(design.sources, sources, strict=True)}
        for net, gate in design.gates.items():
            if gate.table is not None:
                rows = _rows(gate.table, len(gate.inputs))
                self._nets[net] = self.selected(rows, [*map(self.of, gate.inputs)], ZERO)

    def of(self, net: Net) -> Value:
        return self._nets.get(net, UNKNOWN)

    def is_active(self, level: Level) -> Value:
        return self.of(level[0]) if level[1] else inverse(self.of(level[0]))

    def next_state(self, register: Register) -> Value:
        enable, reset = self.is_active(register.enable), self.is_active(register.reset)
        data, held = self.of(register.data), self.of(register.output)
        value = ONE if register.reset_value else ZERO
        if register.reset_needs_enable:
            return self.mux(enable, self.mux(reset, value, data), held)
        return self.mux(reset, value, self.mux(enable, data, held))

    def cleared(self, register: Register, state: Value) -> Value:
        return self.mux(
            self.is_active(register.clear), ONE if register.reset_value else ZERO, state
        )

    def is_among(self, word: Sequence[Value], codes: frozenset[int]) -> int:
        return self.selected(dict.fromkeys(codes, ONE), list(word), ZERO)[0]

    def is_reset(self, invariant: Invariant) -> int:
        if not invariant.reset:
            return FALSE
        port, level = invariant.reset
        return self.is_active((self.design.module["ports"][port]["bits"][0], level))[0]

    def holds(self, invariant: Invariant) -> int:
        word = [self.of(self.design.registers[name].output) for name in invariant.registers]
        return self.is_among(word, invariant.codes)


@cache
def _rows(table: int, num_inputs: int) -> dict[int, Value]:
    return {row: ONE for row in range(1 << num_inputs) if table >> row & 1}


def _induction(values: _Values, invariant: Invariant) -> Iterator[Fault]:
    registers = [values.design.registers[name] for name in invariant.registers]
    circuit, what = values.circuit, f"{invariant.registers[0]} and its word"
    if len({it.clock for it in registers}) > 1:
        yield f"{what} have several clocks", TRUE
    if not invariant.reset:
        start = [CONSTANTS[it.initial] for it in registers]
        yield f"{what} may start outside their codes", values.is_among(start, invariant.codes) ^ 1
    holds = values.holds(invariant)
    for before, word in (
        (circuit.any([holds, values.is_reset(invariant)]), map(values.next_state, registers)),
        (holds, (values.of(it.output) for it in registers)),
    ):
        after = [values.cleared(*it) for it in zip(registers, word, strict=True)]
        leaves = values.is_among(after, invariant.codes) ^ 1
        yield f"{what} can leave their codes", circuit.all([before, leaves])


def _differences(
    old: _Values, new: _Values, pairs: Mapping[str, str], invariants: Sequence[Invariant]
) -> Iterator[Fault]:
    circuit = old.circuit
    holding = [(it, old.holds(it)) for it in invariants]

    def assumed(box: str) -> int:
        return circuit.all(holds for it, holds in holding if it.applies_to(box))

    def differ(wanted: Value, found: Value, *conditions: int) -> int:
        if wanted == found:
            return FALSE
        too_low, too_high = [wanted[0], found[0] ^ 1], [wanted[1] ^ 1, found[1]]
        return circuit.all([circuit.any(map(circuit.all, (too_low, too_high))), *conditions])

    for own, name in pairs.items():
        if (wanted := old.design.registers.get(name)) and (found := new.design.registers.get(own)):
            yield (
                f"the clock of {name} differs",
                differ(old.of(wanted.clock[0]), new.of(found.clock[0])),
            )
            for state in ZERO, ONE:
                cleared = old.cleared(wanted, state), new.cleared(found, state)
                yield f"the asynchronous reset of {name} differs", differ(*cleared)
            states = old.next_state(wanted), new.next_state(found)
            yield f"the next value of {name} differs", differ(*states, assumed(name))
    nets = {(pairs.get(it.cell, it.cell), it.name, it.bit): it.net for it in new.design.sinks}
    for pin in (it for it in old.design.sinks if it.cell not in old.design.registers):
        guards = old.design.boxes[pin.cell].guards.get(pin.name, ()) if pin.cell else ()
        conditions = [
            TRUE if pin.is_direct else assumed(pin.cell),
            *(old.is_active(it)[1] for it in guards),
        ]
        values = old.of(pin.net), new.of(nets.get(pin.key, "x"))
        yield f"{_described(old.design, pin)} differs", differ(*values, *conditions)


def _described(design: Wiring, pin: Pin) -> str:
    if pin.cell in design.registers:
        return design.names.get(pin.net, [pin.cell])[0]
    if pin.cell:
        return f"the pin {pin.name}[{pin.bit}] of {pin.cell}"
    return port_of(pin.name, design.module["ports"][pin.name]).bits[-1 - pin.bit]


def _example(old: _Values, fault: int, values: Sequence[int]) -> str:
    """The values of the first few signals on which the fault depends."""
    cone, _ = old.circuit.cone([fault])
    read = {literal & ~1 for fanins in cone.gates for literal in fanins} | {fault & ~1}
    shown = [
        f"{_described(old.design, pin)} = {values[literal]}"
        for pin, literal in zip(old.design.sources, old.circuit.inputs, strict=False)
        if literal in read
    ]
    more = f", and {len(shown) - MAX_SHOWN} more" * (len(shown) > MAX_SHOWN)
    return f"\n  where     {', '.join(shown[:MAX_SHOWN])}{more}" * bool(shown)


def _unpaired(reference: Wiring, candidate: Wiring, pairs: Mapping[str, str]) -> str:
    lone = [
        *reference.registers.keys() - pairs.values(),
        *candidate.registers.keys() - pairs.keys(),
    ]
    if not lone:
        return ""
    names = ", ".join(sorted(lone)[:MAX_SHOWN])
    return f"\n  The two need the same registers, but only one has {names}."
