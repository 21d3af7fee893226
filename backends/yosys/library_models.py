"""What a cell of a Liberty file is, by the model that Yosys's `read_liberty` makes of it."""

import re
from collections.abc import Mapping
from itertools import permutations, product
from typing import Any

from semsynth.backends.yosys.module import Cell, Net
from semsynth.backends.yosys.primitives import LUT, Box, Gate, Level, Register, box_of, gates_of
from semsynth.netlist.truth import all_ones, composed, depends_on, pin_tables

MODELLED = "semsynth_library_cell"  # the attribute of every module that is such a cell
MAX_VARIABLES = 12


def has_model(module: Mapping[str, Any]) -> bool:
    """Other cells of the library are black boxes."""
    return {MODELLED, "whitebox"} <= module["attributes"].keys()


class Model:
    """Its nets have tables over its input pins, and then over what it stores."""

    def __init__(self, module: Mapping[str, Any]) -> None:
        ports, logic = (
            module["ports"].items(),
            {n: gates_of(n, it) for n, it in module["cells"].items()},
        )
        self._inputs = [name for name, it in ports if it["direction"] == "input"]
        self._outputs = {name: it["bits"][0] for name, it in ports if it["direction"] != "input"}
        self._gates = {gate.output: gate for gates in logic.values() for gate in gates or ()}
        self._stores = [module["cells"][name] for name, it in logic.items() if it is None]
        # Yosys has a second flip-flop for the inverse of the state.
        self._stores.sort(
            key=lambda it: {*it["connections"].get("Q", ())}.isdisjoint(self._outputs.values())
        )
        variables = [module["ports"][name]["bits"][0] for name in self._inputs]
        variables += [net for it in self._stores for net in it["connections"].get("Q", ())]
        self._count = min(len(variables), MAX_VARIABLES)
        self._ones, self._is_known = all_ones(self._count), len(variables) == self._count
        self._tables: dict[Net, int] = dict(zip(variables, pin_tables(self._count), strict=False))
        self._pins = dict(zip(self._inputs, pin_tables(self._count), strict=False))
        self._tables |= {"0": 0, "1": self._ones}

    def gates(self, name: str, cell: Cell) -> list[Gate] | None:
        """None unless the cell is logic."""
        if self._stores or not self._is_known:
            return None
        pins = cell["connections"]
        inputs = tuple((pins.get(it) or ["x"])[0] for it in self._inputs)
        return [
            Gate(name, LUT, net, inputs, self._table(own), 1)
            for pin, own in self._outputs.items()
            for net in pins.get(pin, ())
        ]

    def box(self, cell: Cell) -> Box:
        """A flip-flop is a `Register` too if it is plain enough, and an output is its state."""
        nets = {
            pin: (cell["connections"].get(pin) or ["x"])[0]
            for pin in [*self._inputs, *self._outputs]
        }
        forms = [re.match(r"\$_DFF(?:SR)?_([NP])", it["type"]) for it in self._stores]
        if not (self._is_known and forms and forms[0]):
            return Box()
        inner = self._stores[0]["connections"]
        if not (clock := self._level((inner["C"][0], int(forms[0][1] == "P")), nets)):
            return Box()
        data = self._table(inner["D"][0])
        read = [pin for at, pin in enumerate(self._inputs) if depends_on(data, at, self._count)]
        clocks = dict.fromkeys([*read, *self._outputs], clock)
        state, own = self._table(inner["Q"][0]), box_of("", self._stores[0], {}).register
        outputs = [nets[pin] for pin, it in self._outputs.items() if self._table(it) == state]
        clear = own and self._level(own.clear, nets)
        if own and clear and outputs and outputs[0] != "x":
            for pin, enable in self._choices(read, data, state, nets):
                register = Register(
                    clock, nets[pin], outputs[0], enable, clear=clear, reset_value=own.reset_value
                )
                return Box(clocks, {pin: (enable,)}, register=register)
        return Box(clocks)

    def _choices(
        self, read: list[str], data: int, state: int, nets: Mapping[str, Net]
    ) -> list[tuple[str, Level]]:
        """The data pin and the enable, if the next state is no more than those."""
        found: list[tuple[str, Level]] = [
            (pin, ("1", 1)) for pin in read if self._pins[pin] == data
        ]
        for (pin, enable), level in product(permutations(read, 2), (0, 1)):
            is_open = self._pins[enable] ^ self._ones * (not level)
            if data == is_open & self._pins[pin] | ~is_open & state:
                found.append((pin, (nets[enable], level)))
        return found

    def _level(self, inner: Level, nets: Mapping[str, Net]) -> Level | None:
        """The same in terms of the instance's nets, if it is a pin, its inverse, or never."""
        is_active = self._table(inner[0]) ^ self._ones * (not inner[1])
        levels: dict[int, Level] = {0: ("0", 1)}
        for pin, table in self._pins.items():
            levels |= {table: (nets[pin], 1), table ^ self._ones: (nets[pin], 0)}
        return levels.get(is_active)

    def _table(self, net: Net) -> int:
        if net not in self._tables:
            self._tables[net] = 0  # as it stays without a driver
            if gate := self._gates.get(net):
                operands = tuple(map(self._table, gate.inputs))
                self._tables[net] = composed(gate.table or 0, operands, self._ones)
        return self._tables[net]
