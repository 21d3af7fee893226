"""LUTs in a dictionary, where any of them can be given new fan-ins."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from semsynth.netlist import FALSE, Netlist
from semsynth.netlist.hashing import hashed_luts
from semsynth.netlist.truth import all_ones, composed, pin_tables

Net = int  # a node of the netlist that it began as, or a higher number. 0 is the constant.


class Gate(NamedTuple):
    output: Net
    inputs: tuple[Net, ...]
    table: int

    @property
    def delay(self) -> int:
        """An inverter ends up inside the LUTs that read it."""
        return int(len(self.inputs) > 1)


def gates_of(netlist: Netlist) -> dict[Net, Gate]:
    gates, rows = {}, zip(netlist.fanins.tolist(), netlist.tables.tolist(), strict=True)
    for net, (pins, table) in enumerate(rows, netlist.first_gate):
        pins = [it for it in pins if it != FALSE]
        ones, columns = all_ones(len(pins)), pin_tables(len(pins))
        operands = tuple(it ^ ones * (pin & 1) for it, pin in zip(columns, pins, strict=True))
        gates[net] = Gate(
            net, tuple(it >> 1 for it in pins), composed(table & ones, operands, ones)
        )
    return gates


def cone_of(gates: dict[Net, Gate], nets: Iterable[Net]) -> list[Gate]:
    """The gates that these nets need, in order."""
    needed, cone = set(nets), []
    for net, gate in reversed(gates.items()):
        if net in needed:
            needed.update(gate.inputs)
            cone.append(gate)
    return cone[::-1]


def as_luts(
    gates: Iterable[Gate], inputs: Sequence[Net], outputs: Iterable[int], num_pins: int
) -> Netlist:
    """The gates must be in order. An output is twice a net, plus 1 if inverted."""
    gates = list(gates)
    nets = [0, *inputs, *(it.output for it in gates)]
    literals = {net: 2 * node for node, net in enumerate(nets)}
    fanins = np.full((len(gates), num_pins), FALSE, np.int32)
    for row, gate in zip(fanins, gates, strict=True):
        row[: len(gate.inputs)] = [literals[net] for net in gate.inputs]
    tables = np.array([gate.table for gate in gates], np.uint64)
    roots = np.array([literals[it >> 1] ^ it & 1 for it in outputs], np.int32)
    return hashed_luts(Netlist(len(inputs), fanins, tables, roots))
