"""A finished circuit of library cells, with its area and timing."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

from semsynth.base.bits import Ints
from semsynth.base.text import counted
from semsynth.netlist import Netlist
from semsynth.targets.cells.library import PICOSECONDS, Cell, Conditions, Library


class Step(NamedTuple):
    """A node on a path, the edge that it makes, and when."""

    node: int
    edge: int
    time: float


@dataclass(frozen=True, eq=False, kw_only=True)
class CellNetlist(Netlist):
    """Each gate is the cell of `library` that `cell_kinds` names, and no literal is inverted.

    It is also a netlist of LUTs, whose tables are the cells'. A twin follows its first output.
    """

    library: Library
    cell_kinds: Ints
    conditions: Conditions
    critical_path: tuple[Step, ...]
    picoseconds: int
    num_overloaded: int  # nets beyond their drivers' limits

    @property
    def cells(self) -> list[Cell]:
        return [self.library.cells[kind] for kind in self.cell_kinds]

    @property
    def has_twins(self) -> bool:
        return any(cell.is_twin for cell in self.cells)

    @property
    def counts(self) -> Counter[str]:
        """The instances of each cell. Without tie cells, a constant is none."""
        return Counter(cell.name for cell in self.cells if cell.name and not cell.is_twin)

    @property
    def num_counted(self) -> int:
        return self.counts.total()

    @property
    def area(self) -> float:
        return round(float(self.library.areas[self.cell_kinds].sum()), 6)

    def cost(self, xor_cost: float) -> float:
        return self.area

    @property
    def delay(self) -> int:
        return self.picoseconds

    @property
    def nanoseconds(self) -> float | None:
        """None if the library has no tables of delays."""
        return self.picoseconds / PICOSECONDS if self.library.has_timing else None

    @property
    def description(self) -> str:
        """Such as `21 cells, area 130.1, delay 0.412 ns`."""
        if self.library.is_gates:
            gates = counted(self.num_counted, f"{self.library.name.upper()} gate")
            return f"{gates}, {counted(self.delay, 'level')}"
        return described(self.num_counted, self.area, self.nanoseconds)

    @property
    def setting(self) -> str:
        return setting(self.library, self.conditions)

    def fed_by(self, inputs: Ints, num_inputs: int) -> "CellNetlist":
        """The inputs must be plain and distinct."""
        moved = super().fed_by(inputs, num_inputs)
        nodes = [0, *(inputs >> 1).tolist(), *range(moved.first_gate, len(moved.levels))]
        path = tuple(step._replace(node=nodes[step.node]) for step in self.critical_path)
        return replace(
            self,
            num_inputs=num_inputs,
            fanins=moved.fanins,
            outputs=moved.outputs,
            critical_path=path,
        )


def setting(library: Library, conditions: Conditions) -> str:
    """The library and the conditions, in words."""
    if not library.has_timing:
        return f"{library.name}, which has no tables of delays"
    return f"{library.name}, timed from {conditions.driver.name} into {conditions.load:g} pF"


def described(size: int, area: float, nanoseconds: float | None) -> str:
    delay = "" if nanoseconds is None else f", delay {nanoseconds:.3f} ns"
    return f"{counted(size, 'cell')}, area {area_text(area)}{delay}"


def area_text(area: float) -> str:
    return f"{area:,.1f}" if area >= 10 else f"{area:.3g}"
