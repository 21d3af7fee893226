"""Proves anyone's netlist against a table, or against another netlist."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from semsynth.backends import verilog
from semsynth.backends.cells import cell_models
from semsynth.backends.circuit import Circuit
from semsynth.backends.counterexample import difference, digits_at
from semsynth.backends.equivalence import Budget, against_logic
from semsynth.backends.evaluate import Net, Value, evaluate
from semsynth.backends.files import StrPath, read_bytes
from semsynth.backends.matching import match
from semsynth.backends.network import PARSERS
from semsynth.backends.proof import Proof, blaming, hold_to_table, take_clocking, time_limit
from semsynth.backends.readback import READ_COMMANDS, Mismatch, Module, Source, read_back
from semsynth.errors import InputError
from semsynth.luts.devices import DEVICES
from semsynth.spec import Spec

Bits = list[tuple[str, Net]]  # (name, net), each bus from its most significant bit


@dataclass(frozen=True)
class Candidate:
    """A netlist to check. `renames` maps the table's port names to its own."""

    source: Source
    renames: Mapping[str, str] | None = None
    stages: int = 0


def load(path: StrPath, top: str | None = None, device: str | None = None) -> Source:
    """A netlist file, with the files that it includes or fills its memories from.

    With a `device`, it may hold that family's primitives.
    """
    suffix, label = Path(path).suffix.lower(), os.fspath(path)
    if suffix not in READ_COMMANDS:
        raise InputError(f"a netlist's name must end in one of {', '.join(READ_COMMANDS)}", label)
    if device and device not in DEVICES:
        raise InputError(f"--device must be one of {', '.join(DEVICES)}, not {device}")
    text, beside = read_bytes(path), dict[str, bytes]()
    if suffix in (".v", ".sv"):
        text = _with_local_names(text, Path(path).parent, beside)
    if device and not top and (first := re.search(rb"(?m)^\s*(?:module|\.model)\s+(\w+)", text)):
        top = first[1].decode()  # or Yosys might take one of the primitives for the top
    return Source(text, suffix, label, top, beside=beside, libraries=cell_models(device))


def check(spec: Spec, candidate: Candidate, budget: Budget) -> Proof:
    """Raises `Mismatch` unless the netlist meets the table on every input value."""
    circuit = Circuit(spec.num_inputs)
    with time_limit(budget):
        outputs, notes = _evaluated(candidate, spec, circuit, budget)
        with blaming(candidate.source.label, notes):
            return Proof(hold_to_table(spec, circuit, outputs, budget), budget.spent, notes)


def check_against(reference: Source, candidate: Candidate, budget: Budget) -> Proof:
    """The same against a netlist, whose `x` outputs are don't-cares."""
    with time_limit(budget):
        [module] = read_back([reference], budget.left)
        with blaming(reference.label):
            inputs, outputs = _port_bits(module["ports"], reference)
            circuit = Circuit(len(inputs))
            expected = evaluate(module, circuit, _nets(inputs), _nets(outputs))
        no_rows = (np.zeros((0, len(side)), np.uint8) for side in (inputs, outputs))
        ports = Spec(
            inputs=_names(inputs),
            outputs=_names(outputs),
            cubes=next(no_rows),
            values=next(no_rows),
        )
        actual, notes = _evaluated(candidate, ports, circuit, budget)
        wanted = [(possible ^ 1, certain) for certain, possible in expected]
        method, point = against_logic(wanted, circuit, actual, budget)
    if point is not None:
        want, got = (digits_at(circuit, values, point) for values in (expected, actual))
        lines = difference(ports.inputs, ports.outputs, point, want.replace("x", "-"), got)
        headline = f"{candidate.source.label}: it differs from {reference.label}"
        raise Mismatch("\n".join([headline, *lines, *notes]))
    return Proof(method, budget.spent, notes)


def _evaluated(
    candidate: Candidate, spec: Spec, circuit: Circuit, budget: Budget
) -> tuple[list[Value], tuple[str, ...]]:
    """Add the netlist to `circuit`. Returns its value for each column, and notes on the ports."""
    source = replace(candidate.source, clocked=candidate.stages > 0)
    [module] = read_back([source], budget.left)
    with blaming(source.label):
        ports = dict(module["ports"])
        clocking = take_clocking(ports, verilog.NAMING.interface(spec), candidate.stages)
        _refuse_state(module, clocking is not None)
        inputs, outputs = _port_bits(ports, source)
        places = match(spec, _names(inputs), _names(outputs), candidate.renames)
        input_nets = [inputs[place][1] for place in places.inputs]
        output_nets = [outputs[place][1] for place in places.outputs]
        return evaluate(module, circuit, input_nets, output_nets, clocking), tuple(places.notes)


def _refuse_state(module: Module, clocked: bool) -> None:
    """Say this before the ports are matched, where a clock would only show as one too many."""
    if not clocked and any("DFF" in cell["type"] for cell in module["cells"].values()):
        raise Mismatch("it has registers, so it is not combinational; for a pipeline give --stages")


def _port_bits(ports: dict[str, Any], source: Source) -> tuple[Bits, Bits]:
    sides: dict[str, Bits] = {"input": [], "output": []}
    for marked_name, port in ports.items():
        name, nets = marked_name.removeprefix("\\"), port["bits"]
        if port["direction"] not in sides:
            raise Mismatch(f"its port {name} is an inout")
        indices = range(port.get("offset", 0), port.get("offset", 0) + len(nets))
        bits = [f"{name}[{index}]" for index in (indices if port.get("upto") else indices[::-1])]
        sides[port["direction"]] += zip(bits if len(nets) != 1 else [name], nets[::-1], strict=True)
    if source.suffix in PARSERS:  # Yosys sorts the ports of these formats by name
        network = PARSERS[source.suffix](source.text, source.label)
        for bits_read, declared in zip(sides.values(), network.port_names, strict=True):
            order = {name: place for place, name in enumerate(declared)}
            bits_read.sort(key=lambda bit: order.get(bit[0], 0))
    return sides["input"], sides["output"]


def _names(bits: Bits) -> tuple[str, ...]:
    return tuple(name for name, _ in bits)


def _nets(bits: Bits) -> list[Net]:
    return [net for _, net in bits]


def _with_local_names(text: bytes, folder: Path, beside: dict[str, bytes]) -> bytes:
    """Yosys runs elsewhere, so copy each file that a string names to `beside`, and rename it."""

    def localise(string: re.Match[bytes]) -> bytes:
        name = os.fsdecode(string[2])
        path = next(filter(os.path.isfile, (folder / name, Path(name))), None)
        if path is None:
            return string[0]
        local = "file_" + re.sub(r"\W", "_", str(path.resolve()), flags=re.ASCII)[-200:]
        if local not in beside:
            beside[local] = read_bytes(path)  # first, in case it includes itself
            if string[1]:
                beside[local] = _with_local_names(beside[local], path.parent, beside)
        return (string[1] or b"") + f'"{local}"'.encode()

    return re.sub(rb'(`include\s*)?"([^"\n\0]+)"', localise, text)
