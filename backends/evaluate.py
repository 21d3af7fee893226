"""Rebuilds a module that Yosys has read as a `Circuit`, in three-valued logic.

A net is a pair of literals: where it is certainly 1, and where it may be 1. They differ only
downstream of an `x`, which is therefore harmless exactly where the table does not care.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Any

from semsynth.backends.circuit import Circuit
from semsynth.backends.readback import Mismatch, Module
from semsynth.netlist import FALSE, TRUE

Net = int | str  # a number, or a constant: "0", "1", "x" or "z"
Value = tuple[int, int]
Cell = dict[str, Any]

ZERO, ONE, UNKNOWN = (FALSE, FALSE), (TRUE, TRUE), (FALSE, TRUE)
_CONSTANTS: dict[Net, Value] = {"0": ZERO, "1": ONE, "x": UNKNOWN, "z": UNKNOWN}
MAX_SKIPPED_BITS = 1 << 24  # below a memory's first address
_REGISTER = "$_DFFE_PP_"  # rising edge, enable high


@dataclass(frozen=True)
class Clocking:
    """Every path from an input to an output must cross `latency` registers on these nets."""

    clock: Net
    enable: Net
    latency: int


def evaluate(
    module: Module,
    circuit: Circuit,
    inputs: Sequence[Net],
    outputs: Sequence[Net],
    clocking: Clocking | None = None,
) -> list[Value]:
    """The values of `outputs` when `inputs` carry the circuit's inputs. Registers become wires."""
    logic = _Logic(circuit)
    values = _CONSTANTS | {net: (bit, bit) for net, bit in zip(inputs, circuit.inputs, strict=True)}
    cells = _in_order(module)
    for cell in cells:
        pins = {
            pin: [values.get(net, UNKNOWN) for net in nets]
            for pin, nets in cell["connections"].items()
        }
        is_register = clocking and cell["type"] == _REGISTER
        results = pins["D"] if is_register else logic.cell(cell["type"], cell["parameters"], pins)
        values.update(zip(_nets(cell, "output"), results, strict=True))
    if clocking:
        _check_latency(cells, inputs, outputs, clocking)
    return [values.get(net, UNKNOWN) for net in outputs]


def _nets(cell: Cell, direction: str) -> list[Net]:
    directions = cell.get("port_directions", {})
    return [
        net
        for pin in directions
        if directions[pin] == direction
        for net in cell["connections"][pin]
    ]


def _in_order(module: Module) -> list[Cell]:
    cells = [cell for cell in module["cells"].values() if _nets(cell, "output")]
    driver = {net: index for index, cell in enumerate(cells) for net in _nets(cell, "output")}
    sources = {
        index: [driver[net] for net in _nets(cell, "input") if net in driver]
        for index, cell in enumerate(cells)
    }
    try:
        return [cells[index] for index in TopologicalSorter(sources).static_order()]
    except CycleError:
        raise Mismatch("it has feedback, so it is not combinational") from None


def _check_latency(
    cells: list[Cell], inputs: Sequence[Net], outputs: Sequence[Net], clocking: Clocking
) -> None:
    delays: dict[Net, set[int]] = {net: {0} for net in inputs}
    longest: dict[Net, int] = {}  # from constants too, whose registers take as long to fill
    for cell in cells:
        most = max((longest.get(net, 0) for net in _nets(cell, "input")), default=0)
        longest |= dict.fromkeys(_nets(cell, "output"), most + (cell["type"] == _REGISTER))
        crossed = {delay for net in _nets(cell, "input") for delay in delays.get(net, ())}
        if cell["type"] == _REGISTER:
            pins = cell["connections"]
            if (pins["C"], pins["E"]) != ([clocking.clock], [clocking.enable]):
                raise Mismatch("a register has another clock or enable")
            crossed = {delay + 1 for delay in crossed}
        delays |= dict.fromkeys(_nets(cell, "output"), crossed)
    found = {delay for net in outputs for delay in delays.get(net, ())}
    found |= {longest[net] for net in outputs if longest.get(net, 0) > clocking.latency}
    if wrong := found - {clocking.latency}:
        raise Mismatch(f"a path has {min(wrong)} registers instead of {clocking.latency}")


def _not(value: Value) -> Value:
    return value[1] ^ 1, value[0] ^ 1


class _Logic:
    """The meaning of Yosys's cells."""

    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit
        self.gates: dict[str, Callable[..., Value]] = {
            "$_BUF_": lambda A: A,
            "$_NOT_": lambda A: _not(A),
            "$_AND_": lambda A, B: self.all([A, B]),
            "$_OR_": lambda A, B: self.any([A, B]),
            "$_XOR_": lambda A, B: self.mux(A, _not(B), B),
            "$_XNOR_": lambda A, B: self.mux(A, B, _not(B)),
            "$_MUX_": lambda A, B, S: self.mux(S, B, A),
        }

    def cell(
        self, kind: str, parameters: Mapping[str, str], pins: dict[str, list[Value]]
    ) -> list[Value]:
        def constants(name: str) -> list[Value]:
            return [_CONSTANTS.get(digit, UNKNOWN) for digit in reversed(parameters[name])]

        if kind in self.gates:
            return [self.gates[kind](**{pin: bits[0] for pin, bits in pins.items() if pin != "Y"})]
        if kind == "$lut":
            return self.shifted(constants("LUT"), pins["A"], 1, UNKNOWN)
        if kind == "$sop":
            return [self.cover(constants("TABLE"), pins["A"], int(parameters["DEPTH"], 2))]
        if kind in ("$shiftx", "$shift", "$shr"):
            fill = UNKNOWN if kind == "$shiftx" else ZERO
            return self.shifted(pins["A"], pins["B"], len(pins["Y"]), fill)
        if kind == "$mem_v2" and not pins["WR_EN"] and ONE not in constants("RD_CLK_ENABLE"):
            width, address_bits, offset = (
                int(parameters[name], 2) for name in ("WIDTH", "ABITS", "OFFSET")
            )
            if width * offset > MAX_SKIPPED_BITS:
                raise Mismatch("it has a memory whose first address is negative or too large")
            bits, addresses = [UNKNOWN] * width * offset + constants("INIT"), pins["RD_ADDR"]
            return [
                self.shifted(bits[bit::width], addresses[start:][:address_bits], 1, UNKNOWN)[0]
                for start in range(0, len(addresses), address_bits)
                for bit in range(width)
            ]
        if "LATCH" in kind:
            raise Mismatch("it has a latch: some path through a process leaves a value unassigned")
        raise Mismatch(f"it has a cell of type {kind}, which the proof does not support")

    def all(self, values: Iterable[Value]) -> Value:
        pairs = list(values)
        certain, possible = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
        low = self.circuit.all(certain)
        return low, low if certain == possible else self.circuit.all(possible)

    def any(self, values: Iterable[Value]) -> Value:
        return _not(self.all(map(_not, values)))

    def mux(self, select: Value, if_one: Value, if_zero: Value) -> Value:
        if if_one == if_zero:
            return if_one
        terms = [self.all([select, if_one]), self.all([_not(select), if_zero])]
        if select[0] != select[1]:  # an unknown select does not matter where both sides agree
            terms.append(self.all([if_one, if_zero]))
        return self.any(terms)

    def shifted(self, bits: list[Value], by: list[Value], width: int, fill: Value) -> list[Value]:
        """`width` of `bits`, starting at the position that `by` spells."""
        if width == 1:
            for select in by:
                pairs = zip([*bits[1::2], fill], bits[::2], strict=False)
                bits = [self.mux(select, if_one, if_zero) for if_one, if_zero in pairs]
        else:
            for place, select in reversed(list(enumerate(by))):
                needed = bits[: width + (1 << place) - 1]
                moved = bits[1 << place :] + [fill] * len(needed)
                bits = [self.mux(select, *pair) for pair in zip(moved, needed, strict=False)]
        return (bits + [fill] * width)[:width]

    def cover(self, table: list[Value], inputs: list[Value], num_products: int) -> Value:
        """For each product and input, `table` has two flags: it must be 0, and it must be 1."""
        literals = [literal for value in inputs for literal in (_not(value), value)]
        return self.any(
            self.all(
                literal
                for place, literal in enumerate(literals, product * len(literals))
                if table[place] == ONE
            )
            for product in range(num_products)
        )
