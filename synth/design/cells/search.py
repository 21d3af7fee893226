"""Shrinks a design's cells of logic, while the whole design is timed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from semsynth.anneal.budget import Budget
from semsynth.backends.proof.designs.equivalence import Invariant
from semsynth.backends.yosys.module import Net
from semsynth.backends.yosys.wiring import Wiring
from semsynth.design import timing
from semsynth.design.cells.stitching import stitched
from semsynth.design.cells.timing import Offsets, TimedDesign
from semsynth.design.census import size_of
from semsynth.design.cutting import Cut, Cutter, free_domains
from semsynth.design.domains import Domain
from semsynth.netlist import Netlist
from semsynth.targets.cells.cell_target import Cells
from semsynth.targets.cells.frame import Frame


@dataclass
class CellSearch:
    """`timed` only ever gets better: less late for the `bound`, in ns, or else smaller."""

    timed: TimedDesign
    offsets: Offsets
    bound: float
    margin: float  # the share of the bound that annealing keeps clear of
    invariants: Sequence[Invariant]
    target: Cells
    seed: int

    def run(self, budget: Budget) -> TimedDesign:
        domains = free_domains(self.timed.design) if budget.left else []
        parts = [(it, nets) for it in domains for nets in self._tiers(self._cutter(it))]
        cells = [{self.timed.design.gates[net].cell for net in nets} for _, nets in parts]
        for place, (domain, _) in enumerate(parts):
            share, cutter = len(cells[place]) / sum(map(len, cells[place:])), self._cutter(domain)
            if budget.left and (cut := cutter.cut(cutter.nets_of(cells[place]))):
                self._anneal(cut, budget.part(share))
        return self.timed

    def _cutter(self, domain: Domain) -> Cutter:
        """Its levels go unused."""
        design = self.timed.design
        levels = timing.Constraints.like(design, timing.depths(design))
        return Cutter(design, domain, levels, self.invariants)

    def _tiers(self, cutter: Cutter) -> list[set[Net]]:
        """The free gates, by how often a path has left them for fixed ones on its way there.

        No change within one tier can close a loop.
        """
        gates, tiers, found = cutter.design.gates, dict[Net, int](), defaultdict[int, set[Net]](set)
        known = self.timed.nodes.keys() - {"x"}
        free = {net for net in cutter.free if known >= {net, *gates[net].inputs}}
        for net, gate in gates.items():
            steps = (tiers.get(it, 0) + (it in free and net not in free) for it in gate.inputs)
            tiers[net] = max(steps, default=0)
            if net in free:
                found[tiers[net]].add(net)
        return [found[tier] for tier in sorted(found)]

    def _anneal(self, cut: Cut, budget: Budget) -> None:
        frame, start = self._framed(cut)
        self.seed, aim = self.seed + 1, self.bound * (1 - self.margin)
        budget.monitor.rest = size_of(cut.design) - start.size, 0
        found = self.target.in_windows(frame, start, cut.care, budget, aim, self.seed)
        self._offer(stitched(cut, *found, self.timed.kit.library))

    def _framed(self, cut: Cut) -> tuple[Frame, Netlist]:
        """The design around the cut, and the cut's own cells, which are tagged."""
        timed = replace(self.timed, part=cut.gates)
        whole, first = timed.netlist, timed.node(next(iter(cut.gates)))
        leaves, roots = (
            np.array([*map(timed.node, nets)], np.int32) for nets in (cut.inputs, cut.outputs)
        )
        gates = range(first, first + len(cut.gates))
        frame = Frame(timed.timer(self.offsets), whole, timed.kinds, gates, leaves, roots)
        return frame, self.target.tags.tagged(*frame.part())

    def _offer(self, design: Wiring) -> None:
        self.timed = min(self.timed, replace(self.timed, design=design), key=self._rank)

    def _rank(self, timed: TimedDesign) -> tuple[float, float]:
        lateness = max(0, timed.analysis(self.offsets).delay - self.bound)
        return round(lateness, 6), timed.kit.area_of(timed.kit.instances(timed.design))
