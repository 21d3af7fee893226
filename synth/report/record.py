"""The facts that every form of report draws on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from semsynth.backends import Design, Proof, Written
from semsynth.baselines import Baseline
from semsynth.markup import Block
from semsynth.options import Options
from semsynth.report.deviation import Deviation, deviations


@dataclass(frozen=True, kw_only=True)
class Extras:
    """What a command adds to the usual report."""

    fields: Mapping[str, object] = field(default_factory=dict)  # of the JSON; they override ours
    subject: Sequence[tuple[str, str]] = ()  # label and text, in place of the rows on the table
    rows: Sequence[tuple[str, str]] = ()  # label and text, after the circuit's row
    printed: Sequence[tuple[str, str]] = ()  # the same, for the terminal alone
    sections: Sequence[Block] = ()  # of the page


@dataclass(frozen=True, kw_only=True)
class Record:
    design: Design
    options: Options
    proof: Proof | None
    accuracy: float | None
    history: Sequence[tuple[float, int]]
    extras: Extras
    stage_seconds: Mapping[str, float]
    baselines: Mapping[str, Baseline]
    files: Sequence[Written]

    @property
    def seconds(self) -> float:
        return sum(self.stage_seconds.values())

    @cached_property
    def deviations(self) -> list[Deviation]:
        return deviations(self.design)

    @property
    def start(self) -> str | None:
        """The start that won. A learned circuit has its model instead."""
        return self.design.netlist.origin or None if self.design.model is None else None

    @property
    def finish(self) -> int | None:
        """The level of the last output of gates or LUTs, if some inputs are late."""
        if self.options.has_cells or not self.options.arrival:
            return None
        return self.design.netlist.delay_after(self.options.arrival_levels(self.design.spec.inputs))

    @property
    def unit(self) -> str:
        """What the circuit and its baselines are counted in."""
        netlist = self.design.netlist
        if self.options.has_cells:
            return "cell" if self.options.liberty else f"{self.options.target.upper()} gate"
        return f"LUT{netlist.num_pins}" if netlist.is_mapped else "gate"

    @property
    def gates(self) -> int | None:
        return None if self.design.netlist.is_mapped else self.design.size
