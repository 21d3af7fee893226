"""A circuit of library cells as Verilog instances, or of one kind of gate as its primitives."""

import re

from semsynth.backends.writers.equations import Lut
from semsynth.targets.cells.cell_netlist import CellNetlist

_HIDING = "SEMSYNTH_CELLS_ONLY"


class LibraryCells:
    """Has the methods for Verilog of `instances.Cells`. The gates must be asked for in order."""

    def __init__(self, netlist: CellNetlist) -> None:
        self._cells, self._is_gates = netlist.cells, netlist.library.is_gates
        self._outputs: list[tuple[str, str]] = []  # of a cell whose twins are still to come

    def verilog(self, name: str, lut: Lut) -> list[str]:
        cell, wire = self._cells[lut.gate], f"wire {name};"
        if not cell.name:
            return [wire, f"assign {name} = 1'b{cell.table};"]
        if self._is_gates:
            return [wire, f"{cell.name} {name}_gate ({name}, {lut.pins[0]}, {lut.pins[-1]});"]
        self._outputs.append((cell.output, name))
        if any(it.is_twin for it in self._cells[lut.gate + 1 : lut.gate + 2]):
            return [wire]
        ports, self._outputs = [*zip(cell.inputs, lut.pins, strict=False), *self._outputs], []
        return [wire, f"{cell.name} {name}_cell ({', '.join(f'.{a}({b})' for a, b in ports)});"]

    def verilog_support(self) -> list[str]:
        return []


def hidden_from_timers(lines: list[str]) -> list[str]:
    """OpenSTA and OpenROAD read nothing but instances, and skip a line that starts with a `."""
    return [
        f"`ifndef {_HIDING} {line.strip()} `endif" if line and line[:2] != "//" else line
        for line in lines
    ]


def for_timers(verilog: str) -> str:
    """Yosys's Verilog for a netlist, with its attributes and signs hidden from timers."""
    signed = hidden_from_timers(["signed"])[0]
    verilog = re.sub(
        r"(?m)^(  (?:input|output|inout|wire)) signed", rf"\1\n    {signed}\n   ", verilog
    )
    return re.sub(r"(?m)\(\* .* \*\)$", lambda it: hidden_from_timers([it[0]])[0], verilog)
