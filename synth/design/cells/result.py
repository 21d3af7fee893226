"""A shrunk design in cells."""

from dataclasses import dataclass, field
from functools import cached_property

from semsynth.base.errors import LimitError
from semsynth.base.text import counted
from semsynth.design.cells.census import CellCensus
from semsynth.design.cells.timing import TimedDesign
from semsynth.design.result import ShrunkDesign
from semsynth.markup import Block
from semsynth.report.cell_facts import library_rows, path_fields, timing_grids
from semsynth.targets.cells.cell_netlist import area_text, setting
from semsynth.targets.cells.library import PICOSECONDS


@dataclass(eq=False)
class ShrunkCells(ShrunkDesign):
    timed: TimedDesign = field(kw_only=True)
    timed_usual: TimedDesign = field(kw_only=True)

    @cached_property
    def counts(self) -> CellCensus:
        return CellCensus.of_timed(self.timed)

    @cached_property
    def usual(self) -> CellCensus:
        return CellCensus.of_timed(self.timed_usual)

    @property
    def area(self) -> float:
        """Of the logic."""
        return self.counts.area

    @property
    def delay(self) -> float | None:
        """The longest path, in ns."""
        return self.counts.delay

    @property
    def unit(self) -> str:
        return "cell"

    def refuse_if_late(self) -> None:
        if self.delay and self.options.depth.excludes(round(PICOSECONDS * self.delay)):
            raise LimitError(
                f"{self.design.source.label}: no design within --max-delay "
                f"{self.options.max_delay:g} was found; the fastest takes {self.delay:.3f} ns. "
                "Allow that, give --max-delay min, or try more --effort or --time"
            )

    def facts(self) -> list[tuple[str, str]]:
        ours, usual, kit = self.counts, self.usual, self.timed.kit
        total = f"{area_text(ours.total_area)} (Yosys {area_text(usual.total_area)})"
        rows = [("In all", f"area {total}, with flip-flops and other cells")]
        if len(ours.periods) > 1:
            periods = (
                f"{name} {it:.3f} ns (Yosys {usual.periods.get(name, 0):.3f})"
                for name, it in ours.periods.items()
            )
            rows.append(("Periods", ", ".join(periods)))
        rows += library_rows(setting(kit.library, kit.conditions), ours.overloaded_nets)
        return rows + [("", note) for note in self._warnings()]

    def fields(self) -> dict[str, object]:
        kit = self.timed.kit
        return {
            "library": kit.library.name,
            "driver": kit.conditions.driver.name,
            "load": kit.conditions.load,
            "critical_path": path_fields(self.timed.critical_path()),
            "warnings": self._warnings(),
        }

    def sections(self) -> list[Block]:
        areas = {name: it.area for name, it in self.timed.kit.boxes.items()}
        return timing_grids(self.timed.critical_path(), self.counts.cells, areas)

    def _header(self, suffix: str) -> list[str]:
        return super()._header(suffix) + self._warnings()

    def _warnings(self) -> list[str]:
        design, warnings = self.given.mapped, []
        if lost := {it.net for it in design.sources if it.cell} & design.initial.keys():
            warnings.append(
                f"The source gives initial values to {counted(len(lost), 'bit')} of state. Cells "
                "have none, so the design must not rely on them."
            )
        if unmapped := [name for name, it in design.cells.items() if it["type"].startswith("$")]:
            warnings.append(
                f"Yosys found no cell for {len(unmapped):,} of its latches and tri-state buffers, "
                f"such as {unmapped[0]}; each is left as plain Verilog."
            )
        return warnings
