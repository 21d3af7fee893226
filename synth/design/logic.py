"""Builds some of a design's gates as a netlist, of two-input gates or of LUTs."""

from collections.abc import Mapping, Sequence

import numpy as np

from semsynth.backends.proof.designs.equivalence import Invariant
from semsynth.backends.yosys.module import Net
from semsynth.backends.yosys.primitives import Gate, Level
from semsynth.backends.yosys.wiring import Wiring
from semsynth.logic.formulas import function_of
from semsynth.netlist import FALSE, TRUE, Builder, Netlist
from semsynth.netlist.basis import XAIG, Basis
from semsynth.netlist.hashing import hashed_luts


class GateLogic:
    """Builds a net's cone when it is asked for. An `x` is 0, and so is a net with no driver."""

    def __init__(
        self, gates: Mapping[Net, Gate], inputs: Sequence[Net], basis: Basis = XAIG
    ) -> None:
        self.builder, self._gates = Builder(len(inputs), basis=basis), gates
        self._literals: dict[Net, int] = dict(zip(inputs, self.builder.inputs, strict=True))
        self._literals["1"] = TRUE

    def literal(self, net: Net) -> int:
        waiting, known = [net], self._literals
        while waiting:
            if (top := waiting[-1]) in known or top not in self._gates:
                known.setdefault(waiting.pop(), FALSE)
            elif missing := [it for it in self._gates[top].inputs if it not in known]:
                waiting += missing
            else:
                _, _, _, inputs, table, _ = self._gates[top]
                known[top] = function_of(self.builder, table or 0, [known[it] for it in inputs])
        return known[net]

    def is_active(self, level: Level) -> int:
        return self.literal(level[0]) ^ 1 ^ level[1]

    def holds(self, design: Wiring, invariant: Invariant) -> int:
        word = [self.literal(design.registers[name].output) for name in invariant.registers]
        return self.builder.any_of(
            self.builder.all_of(bit ^ 1 ^ code >> place & 1 for place, bit in enumerate(word))
            for code in sorted(invariant.codes)
        )


def as_luts(
    gates: Mapping[Net, Gate], inputs: Sequence[Net], outputs: Sequence[Net], num_pins: int
) -> Netlist:
    """The gates must be in order, and each must fit a LUT."""
    literals = {net: 2 * node for node, net in enumerate([*inputs, *gates], 1)} | {"1": TRUE}
    fanins = np.full((len(gates), num_pins), FALSE, np.int32)
    for row, gate in zip(fanins, gates.values(), strict=True):
        row[: len(gate.inputs)] = [literals.get(net, FALSE) for net in gate.inputs]
    tables = np.array([gate.table for gate in gates.values()], np.uint64)
    roots = np.array([literals[net] for net in outputs], np.int32)
    return hashed_luts(Netlist(len(inputs), fanins, tables, roots))
