"""From a netlist's sources to its ports and its function, with no table in sight."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from semsynth.backends.proof.cells.evaluate import Reading, evaluate
from semsynth.backends.proof.cells.meaning import STALE, Causes
from semsynth.backends.proof.cells.ternary import Ternary, Value
from semsynth.backends.proof.circuit import Circuit
from semsynth.backends.proof.equivalence import TimeLimit, against_logic
from semsynth.backends.proof.written import blaming, take_clocking
from semsynth.backends.writers.ports import Interface
from semsynth.backends.yosys import verilog_text
from semsynth.backends.yosys.module import Mismatch, Module, ModulePort, Net
from semsynth.backends.yosys.network_cells import REGISTERS
from semsynth.backends.yosys.readback import read_back
from semsynth.backends.yosys.sources import NetlistSource
from semsynth.netlist import FALSE, TRUE


@dataclass(frozen=True)
class Logic:
    """A combinational module, as synthesis reads it and as a simulator does.

    The circuit's inputs and both lists of outputs follow the ports, each from its most significant
    bit. `unknowns` explain the `x`s, and `disputes` why the two lists may differ. `notes` name what
    is read only as synthesis reads it.
    """

    module: Module
    inputs: list[ModulePort]
    outputs: list[ModulePort]
    circuit: Circuit
    synthesized: list[Value]
    simulated: list[Value]
    unknowns: Causes
    disputes: Causes
    notes: tuple[str, ...]

    def moved(self, circuit: Circuit, inputs: Sequence[int], outputs: Sequence[int]) -> "Logic":
        """A copy in another circuit, on these literals, with the output bits at these places."""
        copy = circuit.include(self.circuit, inputs)
        synthesized, simulated = (
            [(copy[values[place][0]], copy[values[place][1]]) for place in outputs]
            for values in (self.synthesized, self.simulated)
        )
        return replace(
            self,
            circuit=circuit,
            synthesized=synthesized,
            simulated=simulated,
            unknowns={cause: copy[where] for cause, where in self.unknowns.items()},
            disputes={cause: copy[where] for cause, where in self.disputes.items()},
        )


def read_logic(
    source: NetlistSource, budget: TimeLimit, *, stages: int = 0, controls: Interface | None = None
) -> Logic:
    """Raises `Mismatch` for a loop, a latch or the like, and `Unreadable` for what is not read.

    A pipeline's registers count as wires; `controls` has the names of its clock and enable.
    """
    source = replace(source, clocked=stages > 0)
    sources = [source, *filter(None, [source.as_simulated()])]
    module, *others = read_back(sources, budget.left)
    with blaming(source.label, [f"  module    {module.name}"]):
        if not stages and any("DFF" in cell["type"] for cell in module.cells):
            raise Mismatch(REGISTERS)
        controls = controls or Interface([], [])
        ports = list(module.ports)
        take_clocking(ports, controls, stages)
        inputs, outputs = (_side(ports, direction) for direction in ("input", "output"))
        circuit = Circuit(len(nets_on(ports, "input")))

        def reading(module: Module, is_simulated: bool) -> Reading:
            ports = list(module.ports)
            clocking = take_clocking(ports, controls, stages)
            given, wanted = (nets_on(ports, direction) for direction in ("input", "output"))
            return evaluate(module, circuit, given, wanted, clocking, is_simulated=is_simulated)

        synthesized = simulated = reading(module, False)
        if synthesized.latched != FALSE:  # `if (a) ... else if (!a) ...` is one that never closes
            latched = synthesized.latched, synthesized.latched
            if against_logic([(TRUE, FALSE)], circuit, [latched], budget)[1] is not None:
                raise Mismatch("it has a latch: a path through a process leaves a value unassigned")
        if others or synthesized.disputes:
            simulated = reading([module, *others][-1], True)
        if STALE in synthesized.disputes:  # only the first module tells this `x` from others
            kept = reading(module, True)
            triples = zip(synthesized.outputs, simulated.outputs, kept.outputs, strict=True)
            simulated = replace(simulated, outputs=[_filled(circuit, *it) for it in triples])
    texts = [(source.labels[name], text) for name, text in source.verilog()]
    macros = verilog_text.macros_of(text for _, text in texts)
    written = {
        f"{construct} at {label}:{line}, {why}": TRUE
        for label, text in texts
        for construct, line, why in verilog_text.disputed(text, macros)
    }
    notes = tuple(
        f"{label}:{line}: {construct} was read as synthesis reads it; a simulator may differ."
        for label, text in texts
        for construct, line in verilog_text.synthesis_only(text)
    )
    unknowns, disputes = synthesized.unknowns, synthesized.disputes | simulated.disputes | written
    values = synthesized.outputs, simulated.outputs
    return Logic(module, inputs, outputs, circuit, *values, unknowns, disputes, notes)


def bit_names(ports: Sequence[ModulePort]) -> list[str]:
    return [bit for port in ports for bit in port.bits]


def _filled(circuit: Circuit, synthesized: Value, simulated: Value, kept: Value) -> Value:
    """The simulated value, or the kept one where both readings are `x`."""
    logic = Ternary(circuit)
    both = circuit.all(logic.unknown([value]) for value in (synthesized, simulated))
    return logic.mux((both, both), kept, simulated)


def _side(ports: list[ModulePort], direction: str) -> list[ModulePort]:
    for port in ports:
        if port.direction == "inout":
            raise Mismatch(f"its port {port.name} is an inout")
    return [port for port in ports if port.direction == direction]


def nets_on(ports: list[ModulePort], direction: str) -> list[Net]:
    """In the order of a table's columns."""
    return [net for port in _side(ports, direction) for net in reversed(port.nets)]
