"""Builds some of a design's gates as a netlist, of two-input gates or of LUTs."""

from collections.abc import Mapping, Sequence

from semsynth.backends.proof.designs.equivalence import Invariant
from semsynth.backends.yosys.module import Net
from semsynth.backends.yosys.primitives import Gate, Level
from semsynth.backends.yosys.wiring import Wiring
from semsynth.logic.formulas import function_of
from semsynth.netlist import FALSE, TRUE, Builder, Netlist
from semsynth.netlist.basis import XAIG, Basis
from semsynth.targets.luts.datapath import network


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
    numbers = {net: number for number, net in enumerate(["1", *inputs, *gates], 1)}
    numbered = [
        network.Gate(numbers[net], tuple(numbers.get(it, 0) for it in gate.inputs), gate.table or 0)
        for net, gate in gates.items()
    ]
    one, leaves = network.Gate(numbers["1"], (), 1), [numbers[net] for net in inputs]
    return network.as_luts([one, *numbered], leaves, [2 * numbers[it] for it in outputs], num_pins)
