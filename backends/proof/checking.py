"""Proves anyone's netlist against a table, or against another netlist.

A netlist is wrong where it differs from the reference to synthesis and to a simulator alike. It is
proven if it differs nowhere to either. In between it cannot be judged.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from semsynth.backends.module_spec import ModuleSpec
from semsynth.backends.proof.cells.function import Logic, bit_names, read_logic
from semsynth.backends.proof.cells.word_cells import ARITHMETIC, SHIFTS
from semsynth.backends.proof.circuit import Circuit
from semsynth.backends.proof.counterexample import (
    causes_at,
    digits_at,
    shown,
)
from semsynth.backends.proof.demands import Reference
from semsynth.backends.proof.equivalence import Point, TimeLimit, against_logic
from semsynth.backends.proof.matching import match
from semsynth.backends.proof.written import Proof, as_read, time_limit
from semsynth.backends.writers import verilog
from semsynth.backends.yosys.module import Mismatch, ModulePort, Unreadable
from semsynth.backends.yosys.sources import NetlistSource
from semsynth.spec import Cell, Spec
from semsynth.spec.spec import DeclaredPort

_UNNAMED_DISPUTE = "an index out of range, or a variable that is read before it is assigned"


@dataclass(frozen=True)
class Candidate:
    """A netlist to check. `renames` maps the table's ports, bits or slices to its own."""

    source: NetlistSource
    renames: Mapping[str, str] | None = None
    stages: int = 0


def check(spec: Spec, candidate: Candidate, budget: TimeLimit) -> Proof:
    """Raises `Mismatch` if the netlist is wrong, and `Unreadable` if it cannot be judged."""
    with time_limit(budget):
        spec, logic = _on_columns(spec, candidate, budget)
        return _verdict(spec, logic, Reference.of(spec, logic.circuit, budget), budget)


def check_against(
    reference: NetlistSource,
    candidate: Candidate,
    budget: TimeLimit,
    loosened: Callable[[Spec], Spec] = lambda spec: spec,
) -> Proof:
    """The same against a netlist, whose `x` outputs are don't-cares."""
    with time_limit(budget):
        spec = module_spec(read_logic(reference, budget), budget)
    proof = check(loosened(spec), candidate, budget)
    return replace(proof, notes=spec.notes + proof.notes)


def module_spec(logic: Logic, budget: TimeLimit) -> ModuleSpec:
    """Raises `Unreadable` if simulation and synthesis differ on any input value."""
    module, source = logic.module, logic.module.source
    inputs, outputs = tuple(bit_names(logic.inputs)), tuple(bit_names(logic.outputs))
    ports = [port for port in module.ports if port.nets and not source.has_only_bits]
    has_words = not {cell["type"] for cell in module.cells}.isdisjoint(ARITHMETIC + SHIFTS)
    spec = ModuleSpec(
        inputs=inputs,
        outputs=outputs,
        cubes=np.zeros((0, len(inputs)), np.uint8),
        values=np.zeros((0, len(outputs)), np.uint8),
        source=source.label,
        notes=logic.notes,
        shapes={**_signed_shapes(ports), **source.shapes},
        ascending=frozenset(port.name for port in ports if port.is_ascending),
        name=module.name,
        origin=replace(source, shapes={}),
        ports=[*map(_declared, ports)],
        parameters=module.parameters,
        circuit=logic.circuit,
        results=logic.synthesized,
        word_level=module if has_words else None,
    )
    if logic.simulated != logic.synthesized:
        rails = [rail for value in logic.synthesized for rail in value]
        others = [(rail, rail) for value in logic.simulated for rail in value]
        _, point = against_logic([(on ^ 1, on) for on in rails], logic.circuit, others, budget)
        if point is not None:
            raise _disputed(spec, logic, point)
    return spec


def _declared(port: ModulePort) -> DeclaredPort:
    low = port.low if port.is_vector else None
    return DeclaredPort(
        port.name, port.direction == "input", len(port.nets), low, port.is_ascending
    )


def _signed_shapes(ports: Sequence[ModulePort]) -> dict[str, object]:
    if not any(port.is_signed for port in ports):
        return {}
    from amaranth.hdl import signed

    return {port.name: signed(len(port.nets)) for port in ports if port.is_signed}


def _on_columns(spec: Spec, candidate: Candidate, budget: TimeLimit) -> tuple[Spec, Logic]:
    """The netlist on the table's columns. Inputs that a slice leaves over join the table."""
    source, controls = candidate.source, verilog.NAMING.interface(spec)
    logic = read_logic(source, budget, stages=candidate.stages, controls=controls)
    names = bit_names(logic.inputs)
    ascending = {it.name: it.is_ascending for it in logic.inputs + logic.outputs if it.nets[1:]}
    try:
        places = match(spec, names, bit_names(logic.outputs), candidate.renames, ascending)
    except Mismatch as error:
        raise Mismatch(_about(logic, str(error))) from None
    spare = sorted(set(range(len(names))) - set(places.inputs))
    if spare:
        cubes = np.pad(spec.cubes, [(0, 0), (0, len(spare))], constant_values=Cell.FREE)
        inputs = (*spec.inputs, *(names[at] for at in spare))
        spec = replace(spec, inputs=inputs, cubes=cubes, ports=())
    circuit = Circuit(spec.num_inputs)
    literals = dict(zip(places.inputs + spare, circuit.inputs, strict=True))
    logic = logic.moved(circuit, [literals[at] for at in range(len(names))], places.outputs)
    spec = replace(spec, shapes={**source.shapes, **spec.shapes})
    return spec, replace(logic, notes=(*places.notes, *logic.notes))


def _verdict(
    ports: Spec,
    logic: Logic,
    reference: Reference,
    budget: TimeLimit,
) -> Proof:
    circuit, pairs = logic.circuit, list(zip(logic.synthesized, logic.simulated, strict=True))
    either = [(circuit.all([a[0], b[0]]), circuit.any([a[1], b[1]])) for a, b in pairs]
    method, point = reference.compare(either)
    if point is None:
        return Proof(as_read(method, logic.module), budget.spent, logic.notes, logic.module.name)
    if logic.synthesized != logic.simulated:
        # Both readings are wrong where this is. Where they differ it may be neither 0 nor 1.
        both = []
        for a, b in pairs:
            differ = circuit.any(circuit.parity(rails) for rails in zip(a, b, strict=True))
            both.append((circuit.any([a[0], differ]), circuit.all([a[1], differ ^ 1])))
        if (agreed := reference.compare(both)[1]) is None:
            raise _disputed(ports, logic, point)
        point = agreed
    actual = digits_at(circuit, logic.synthesized, point)
    causes = causes_at(circuit, logic.unknowns, point) if "x" in actual else []
    raise Mismatch(
        _about(logic, reference.describe(point, actual), *(f"  x         {it}" for it in causes))
    )


def _disputed(ports: Spec, logic: Logic, point: Point) -> Unreadable:
    causes = causes_at(logic.circuit, logic.disputes, point) or [_UNNAMED_DISPUTE]
    synthesized, simulated = (
        shown(ports, ports.outputs, digits_at(logic.circuit, values, point))
        for values in (logic.synthesized, logic.simulated)
    )
    lines = [
        "it cannot be judged, because simulation and synthesis may differ",
        f"  input     {shown(ports, ports.inputs, point)}",
        f"  synthesis {synthesized}",
        f"  simulator {simulated}",
        *(f"  cause     {cause}" for cause in causes),
    ]
    return Unreadable(_about(logic, *lines))


def _about(logic: Logic, *lines: str) -> str:
    module = logic.module
    return f"{module.source.label}: " + "\n".join(
        [*lines, f"  module    {module.name}", *logic.notes]
    )
