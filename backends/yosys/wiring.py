"""A synthesised design, and one of its modules as gates between boxes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from semsynth.backends.yosys.library_models import Model, has_model
from semsynth.backends.yosys.module import Cell, Mismatch, Net, port_of
from semsynth.backends.yosys.primitives import Box, Gate, Level, Register, box_of, gates_of
from semsynth.backends.yosys.sources import NetlistSource

Json = dict[str, Any]  # a module, as Yosys's `write_json` gives it
# Attributes of ours, on the wires that the source declares as registers and gives initial values.
DECLARED, INITIALISED = "semsynth_declared", "semsynth_initialised"
SIGNED = "semsynth_signed"  # on a black box: the parameters that are given signed values


class Pin(NamedTuple):
    """A bit of a box's pin, or of a port if `cell` is empty. `clock` is None unless it has one.

    It is `is_direct` if even a glitch on it may have an effect, or its timing is unknown.
    """

    cell: str
    name: str
    bit: int
    net: Net
    clock: Level | None
    is_direct: bool

    @property
    def key(self) -> tuple[str, str, int]:
        return self.cell, self.name, self.bit


@dataclass(frozen=True, eq=False)
class Wiring:
    """The module `name` among the `modules` of a design, which include its black boxes."""

    source: NetlistSource
    name: str
    modules: Mapping[str, Json]
    parameters: Mapping[str, str] = field(default_factory=dict)  # as Verilog constants

    @property
    def module(self) -> Json:
        return self.modules[self.name]

    @property
    def cells(self) -> dict[str, Cell]:
        return self.module["cells"]

    @property
    def submodules(self) -> list["Wiring"]:
        """One for each instance of a module that was not flattened."""
        kinds = (self.cells[name]["type"] for name in self.boxes)
        return [self.part(it) for it in kinds if is_defined(self.modules.get(it))]

    def part(self, name: str) -> "Wiring":
        if not is_defined(self.modules.get(name)):
            raise Mismatch(f"it does not define the module {name}")
        return replace(self, name=name)

    def with_parts(self, **parts: Any) -> "Wiring":
        return replace(self, modules={**self.modules, self.name: self.module | parts})

    @cached_property
    def _logic(self) -> dict[str, list[Gate] | None]:
        return {name: self._gates_of(name, cell) for name, cell in self.cells.items()}

    @cached_property
    def _models(self) -> dict[str, Model]:
        """Of the library's cells that it uses."""
        modules = {it["type"]: self.modules.get(it["type"]) for it in self.cells.values()}
        return {kind: Model(it) for kind, it in modules.items() if it and has_model(it)}

    def _gates_of(self, name: str, cell: Cell) -> list[Gate] | None:
        if model := self._models.get(cell["type"]):
            return model.gates(name, cell)
        return None if is_defined(self.modules.get(cell["type"])) else gates_of(name, cell)

    def _box_of(self, name: str, cell: Cell) -> Box:
        if model := self._models.get(cell["type"]):
            return model.box(cell)
        is_module = is_defined(self.modules.get(cell["type"]))
        return Box() if is_module else box_of(name, cell, self.initial)

    @cached_property
    def initial(self) -> dict[Net, str]:
        """The nets that have an initial value of their own."""
        return {
            net: digit
            for wire in self.module["netnames"].values()
            for net, digit in zip(
                wire["bits"], wire.get("attributes", {}).get("init", "")[::-1], strict=False
            )
            if digit in "01"
        }

    @cached_property
    def boxes(self) -> dict[str, Box]:
        return {
            name: self._box_of(name, cell)
            for name, cell in self.cells.items()
            if self._logic[name] is None
        }

    @cached_property
    def registers(self) -> dict[str, Register]:
        return {name: box.register for name, box in self.boxes.items() if box.register}

    @cached_property
    def gates(self) -> dict[Net, Gate]:
        """By output, each after those that it reads. Raises `Mismatch` for a loop."""
        found = [gate for gates in self._logic.values() for gate in gates or ()]
        driven = {pin.net for pin in self.sources if self._is_only_output(pin)}
        for gate in found:
            if gate.output in driven:
                raise self._fault(gate, "has more than one driver")
            driven.add(gate.output)
        found += [gate for box in self.boxes.values() for gate in box.paths]
        gates = {gate.output: gate for gate in found}
        order = TopologicalSorter({net: gate.inputs for net, gate in gates.items()})
        try:
            return {net: gates[net] for net in order.static_order() if net in gates}
        except CycleError as error:
            net = next((it for it in error.args[1] if it in self.names), error.args[1][0])
            raise self._fault(gates[net], "depends on itself, in a combinational loop") from None

    @cached_property
    def sinks(self) -> list[Pin]:
        return list(self._pins("input", "output"))

    @cached_property
    def sources(self) -> list[Pin]:
        return list(self._pins("output", "input"))

    @cached_property
    def names(self) -> dict[Net, list[str]]:
        """The names of each net that has any; first that of a declared register, then a port's."""
        wires = [(name, it) for name, it in self.module["netnames"].items() if name[0] != "$"]
        ports, names = self.module["ports"], defaultdict[Net, list[str]](list)
        wires.sort(key=lambda it: (DECLARED not in it[1]["attributes"], it[0] not in ports))
        for wire in (port_of(*it) for it in wires):
            for net, name in zip(wire.nets[::-1], wire.bits, strict=True):
                if isinstance(net, int):
                    names[net].append(name)
        return dict(names)

    def place(self, net: Net) -> str:
        """Where the source declares a net, or else the source itself."""
        wires = self.module["netnames"].values()
        places = (it["attributes"].get("src", "") for it in wires if net in it["bits"])
        return self.source.place(next(filter(self.source.located, places), ""))

    def _fault(self, gate: Gate, what: str) -> Mismatch:
        name = self.names.get(gate.output, ["a signal"])[0]
        return Mismatch(f"{self.place(gate.output)}: {name} {what}")

    def _is_only_output(self, pin: Pin) -> bool:
        if not pin.cell:
            return self.module["ports"][pin.name]["direction"] == "input"
        return bool(self.boxes[pin.cell].register)

    def _pins(self, of_boxes: str, of_ports: str) -> Iterator[Pin]:
        for name, port in self.module["ports"].items():
            if port["direction"] in (of_ports, "inout"):
                yield from (Pin("", name, *it, None, False) for it in enumerate(port["bits"]))
        for name, box in self.boxes.items():
            cell = self.cells[name]
            for pin, nets in cell["connections"].items():
                if cell.get("port_directions", {}).get(pin, "inout") in (of_boxes, "inout"):
                    clock = box.clocks.get(pin)
                    is_stopped = clock is not None and isinstance(clock[0], str)
                    timing = None if is_stopped else clock, is_stopped or pin not in box.clocks
                    yield from (Pin(name, pin, *it, *timing) for it in enumerate(nets))


def is_defined(module: Json | None) -> bool:
    return module is not None and not {"blackbox", "whitebox"} & module["attributes"].keys()
