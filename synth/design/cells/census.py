"""Counts a design in cells: its area, its clocks' periods and its longest path."""

from dataclasses import dataclass

from semsynth.base.text import counted
from semsynth.design.cells.timing import Offsets, TimedDesign
from semsynth.design.census import Census
from semsynth.targets.cells.cell_netlist import area_text
from semsynth.targets.cells.criticality import picoseconds
from semsynth.targets.cells.library import PICOSECONDS


@dataclass(frozen=True)
class CellCensus(Census):
    """`size` and `area` are of the logic alone. Times are in ns, and `delay` covers ports too."""

    area: float
    total_area: float
    delay: float | None
    periods: dict[str, float]
    cells: dict[str, int]
    overloaded_nets: int

    @classmethod
    def of_timed(cls, timed: TimedDesign) -> "CellCensus":
        design, kit, analysis = timed.design, timed.kit, timed.analysis(Offsets())
        logic, boxes = (kit.instances(design, of_logic=it) for it in (True, False))
        is_timed, plain = kit.library.has_timing, Census.of(design)
        return cls(
            size=logic.total(),
            flip_flops=sum(count for kind, count in boxes.items() if kit.boxes[kind].launches),
            rams=plain.rams,
            carries=plain.carries,
            depths=plain.depths,
            area=kit.area_of(logic),
            total_area=kit.area_of(logic + boxes),
            delay=rounded(analysis.delay) if is_timed else None,
            periods={name: rounded(it) for name, it in timed.periods.items() if is_timed},
            cells=dict((logic + boxes).most_common()),
            overloaded_nets=analysis.num_overloaded,
        )

    @property
    def cost(self) -> float:
        return self.area

    @property
    def limits(self) -> dict[str, float]:
        return self.periods

    def cost_text(self, unit: str) -> str:
        return f"area {area_text(self.area)}"

    def described(self, unit: str) -> str:
        counts = [f"{counted(self.size, unit)} of logic", self.cost_text(unit)]
        counts.append(counted(self.flip_flops, "flip-flop"))
        if self.periods:
            counts.append(f"period {max(self.periods.values()):.3f} ns")
        if self.delay and self.delay > max(self.periods.values(), default=0):
            counts.append(f"{self.delay:.3f} ns at ports")
        return ", ".join(counts)


def rounded(nanoseconds: float) -> float:
    return picoseconds.py_func(nanoseconds) / PICOSECONDS
