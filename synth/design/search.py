"""Shrinks a design's logic, one clock at a time.

Annealing does most of the work, but it cannot leave the shape that the usual flow gave the logic.
So other shapes are tried for parts of it, and those that win are kept.
"""

import math
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from semsynth.anneal.budget import Budget, Monitor
from semsynth.anneal.optimise import optimise
from semsynth.backends.proof.designs.equivalence import Invariant
from semsynth.backends.yosys.module import Mismatch, Net
from semsynth.backends.yosys.primitives import CARRY, LUT, MUX
from semsynth.backends.yosys.wiring import Wiring
from semsynth.design import timing
from semsynth.design.census import size_of
from semsynth.design.cutting import Cut, Cutter, free_domains
from semsynth.design.domains import Domain
from semsynth.design.stitching import stitched
from semsynth.design.structures import neighbourhood
from semsynth.design.tables import ListedCut, TableSolver, on_device, table_regions
from semsynth.design.timing import Constraints
from semsynth.logic.sop_balancing import sop_balance
from semsynth.netlist import Netlist
from semsynth.options import Options
from semsynth.targets.luts.datapath.rebuilding import with_new_multiplexers
from semsynth.targets.luts.mapper import map_to_luts

# Shares of the budget that is left.
FIRST_SHARE, TRIALS_SHARE, RIVAL_SHARE = 0.12, 0.3, 0.06
WORDS_SHARE, TABLES_SHARE = 0.2, 0.5
STARTS_WORK = 5e8  # for a table
SPARE_LEVELS = 3  # by which new multiplexers may be late, until they are annealed
MAX_GROWTH = 1.3  # when a chain is first mapped as logic; annealing does not win back more
ROUNDS = (0.3, 0.3), (0.5, 0.7), (1, 0.5)  # a share, and the patience of its cut
TRIAL_WORK = 4e6  # for each LUT of a part that is tried in another shape
CUT_WORK = 3e4  # for each gate of the design
BALANCING_WORK, BALANCING_PASSES = 2e5, 4  # for each gate of a cut, in each pass
NEIGHBOURING_LEVELS = 3
MAX_RETREATS, RETREAT = 6, 0.4  # each fixes that share of the trees on late paths again


def shrunk(
    design: Wiring,
    constraints: Constraints,
    invariants: Sequence[Invariant],
    options: Options,
    budget: Budget,
) -> Wiring:
    domains = free_domains(design) if budget.left else []
    sizes = (
        [1 + len(Cutter(design, it, constraints).free) for it in domains] if domains[1:] else [1]
    )
    for place, domain in enumerate(domains):
        search = _Search(design, domain, constraints, invariants, options, budget.monitor)
        search.run(budget.part(sizes[place] / sum(sizes[place:])))
        design, constraints = search.design, search.constraints
    return design


class _Search:
    """`design` only ever gets better: less late, or else smaller."""

    def __init__(
        self,
        design: Wiring,
        domain: Domain,
        constraints: Constraints,
        invariants: Sequence[Invariant],
        options: Options,
        monitor: Monitor,
    ) -> None:
        self.constraints, self._domain, self._invariants = constraints, domain, invariants
        self._options, self._target, self._monitor = options, options.make_target(), monitor
        self._seed, self._is_wary = options.seed, False
        self._in_tables = set[str]()  # cells
        self._take(design)

    def run(self, budget: Budget) -> None:
        self._quicken(budget)
        self._solve_tables(budget.part(TABLES_SHARE))
        self._dissolve_trees(budget)
        self._rebuild_words(budget, 0)
        self._anneal(budget.part(FIRST_SHARE))
        self._quicken(budget)
        self._rebuild_words(budget, SPARE_LEVELS)
        self._dissolve_chains(budget.part(TRIALS_SHARE))
        for share, patience in ROUNDS:
            self._dissolve_trees(budget)
            self._anneal(budget.part(share), patience)

    def _take(self, design: Wiring) -> None:
        self.design, self._rank = design, self._rank_of(design)
        self._cutter = self._cutter_of(design)
        self._depth, self._monitor.rest = max(timing.depths(design).values(), default=0), None
        self._monitor.report(size_of(design), self._depth)

    def _cutter_of(self, design: Wiring) -> Cutter:
        return Cutter(design, self._domain, self.constraints.met_by(design), self._invariants)

    def _rank_of(self, design: Wiring) -> tuple[int, int, int]:
        return self.constraints.excess(design), size_of(design), len(design.gates)

    def _offer(self, design: Wiring) -> None:
        with suppress(Mismatch):  # a circuit that is late may have closed a loop
            if self._rank_of(design) <= self._rank:
                self._take(design)

    def _optimised(self, cut: Cut, starts: Sequence[Netlist], budget: Budget) -> Netlist:
        self._seed += 1
        budget.spend(CUT_WORK * len(self.design.gates))
        outside = size_of(cut.design) - sum(gate.kind == LUT for gate in cut.gates.values())
        self._monitor.rest = outside, self._depth
        best = optimise(
            starts,
            cut.care,
            self._target.move,
            budget,
            max_depth=cut.required,
            arrivals=cut.arrivals,
            seed=self._seed,
        )
        return self._target.move.hashed(best)

    def _annealed(self, cutter: Cutter, budget: Budget, patience: float = 0.5) -> Wiring:
        if not budget.left or not (cut := cutter.whole(patience, is_safe=self._is_wary)):
            return cutter.design
        pins, basis = self._options.lut_pins, self._target.basis
        start = cut.as_luts(pins) if pins else cut.as_gates(basis)
        return stitched(cut, self._optimised(cut, [start], budget), self._options.device)

    def _anneal(self, budget: Budget, patience: float = 0.5) -> None:
        annealed = self._annealed(self._cutter, budget, patience)
        self._offer(annealed)
        self._is_wary |= self.design is not annealed

    def _mappings(self, cut: Cut, budget: Budget, max_size: float = math.inf) -> list[Netlist]:
        """The cut mapped afresh; and if that is late but not too large, in shallow form too."""
        gates, times = cut.as_gates(self._target.basis), (cut.required, cut.arrivals)
        mappings = [self._mapped(gates, cut)]
        if mappings[0].size <= max_size and mappings[0].negative_slack(*times):
            budget.spend(BALANCING_WORK * gates.size)
            shallow = sop_balance(
                gates,
                0,
                basis=self._target.basis,
                should_stop=budget.is_over,
                max_visits=BALANCING_PASSES * gates.size,
            )
            mappings.append(self._mapped(shallow, cut))
        return mappings

    def _mapped(self, gates: Netlist, cut: Cut) -> Netlist:
        pins = self._options.lut_pins
        return map_to_luts(gates, pins, cut.required, arrivals=cut.arrivals) if pins else gates

    def _quicken(self, budget: Budget) -> None:
        """Restructure the paths that are too long, or for `--max-depth min` the longest."""
        is_least = self._options.max_depth == "min"
        while budget.left and (self._rank[0] or is_least):
            wanted, before = self.constraints, self.constraints.reached(self.design)
            if is_least:
                self.constraints = replace(
                    wanted, bounds={name: it - 1 for name, it in before.items()}
                )
                self._take(self.design)
            excess = self._rank[0]
            cutter = Cutter(self.design, self._domain, self.constraints, self._invariants)
            if cut := cutter.cut({net for net in cutter.free if cutter.slack[net] < 1}):
                share = budget.part(RIVAL_SHARE)
                best = self._optimised(cut, self._mappings(cut, budget), share)
                self._offer(stitched(cut, best, self._options.device))
            has_gained = self._rank[0] < excess
            if is_least:
                self.constraints = self.constraints.met_by(self.design)
                self._take(self.design)
            if not has_gained:
                return

    def _structures(self, kind: str) -> list[set[Net]]:
        """The nets of each that may be dissolved, the largest first."""
        gates, found = (
            self.design.gates,
            {cell: set[Net]() for it in self._cutter.loose for cell in it},
        )
        for net, gate in gates.items():
            found.get(gate.cell, set()).add(net)
        nets = (set[Net]().union(*map(found.__getitem__, cells)) for cells in self._cutter.loose)
        return sorted(
            (it for it in nets if any(gates[net].kind == kind for net in it)), key=len, reverse=True
        )

    def _dissolve_trees(self, budget: Budget) -> None:
        """Map without the wide multiplexers, apart from those that late paths turn out to need."""
        cutter, solved = self._cutter, self._cutter.nets_of(self._in_tables)
        trees = [*filter(solved.isdisjoint, self._structures(MUX))]
        trees.sort(key=lambda tree: min(map(cutter.slack.__getitem__, tree)))
        for _ in range(MAX_RETREATS):
            cut = cutter.cut(cutter.free.union(*trees)) if trees and budget.left else None
            if not cut:
                return
            budget.spend(3 * CUT_WORK * len(self.design.gates))
            (mapping,) = self._mappings(cut, budget, max_size=0)
            design = stitched(cut, mapping, self._options.device)
            if not (late := self.constraints.met_by(self.design).late_pins(design)):
                self._offer(self._annealed(self._cutter_of(design), budget.part(RIVAL_SHARE)))
                return
            cone = self._cone([pin.net for pin in self.design.sinks if pin.key in late])
            suspects = [tree for tree in trees if not cone.isdisjoint(tree)] or trees
            fixed = set[Net]().union(*suspects[: 1 + int(RETREAT * len(suspects))])
            trees = [tree for tree in trees if fixed.isdisjoint(tree)]

    def _cone(self, nets: Collection[Net]) -> set[Net]:
        cone = set(nets)
        for net, gate in reversed(self.design.gates.items()):
            cone.update(gate.inputs if net in cone else ())
        return cone

    def _solve_tables(self, budget: Budget) -> None:
        """Each gets a share of the budget by its size, and that of its copies."""
        design, structures = self.design, self._structures(CARRY) + self._structures(MUX)
        regions = [*table_regions(design, self._cutter.free, structures)] if budget.left else []
        solver = TableSolver(replace(self._options, device=None).make_target(), self._seed)
        tables = [{design.gates[net].cell for net in region} for region in regions]
        for cells in tables:
            cut = self._cutter.cut(self._cutter.nets_of(cells), patience=1, is_exact=True)
            if not cut or budget.is_over():
                return
            listed = ListedCut(cut, self._target.basis)
            if not (circuit := solver.known(listed)):
                if not budget.left:
                    continue
                alike = sum(len(it) for it in tables if 0.8 < len(it) / len(cells) < 1.25)
                share = budget.part(min(1, alike / len(design.gates)))
                budget.spend(STARTS_WORK)
                self._monitor.rest = size_of(self.design), self._depth
                circuit = solver.solved(listed, share)
            budget.spend(CUT_WORK * len(design.gates))
            if circuit.negative_slack(cut.required, cut.arrivals):
                circuit = self._optimised(cut, [circuit], budget.part(RIVAL_SHARE / len(tables)))
            for form in on_device(circuit, listed.table, self._options.device):
                self._offer(stitched(cut, form, self._options.device))
            self._in_tables |= cells | (self.design.cells.keys() - cut.design.cells.keys())

    def _rebuild_words(self, budget: Budget, spare_levels: int) -> None:
        pins, share = self._options.lut_pins, budget.part(WORDS_SHARE)
        if pins and budget.left and (cut := self._cutter.whole()):
            times = cut.required + spare_levels, cut.arrivals
            luts = with_new_multiplexers(cut.as_luts(pins), cut.care, pins, share.spend, *times)
            if luts.negative_slack(cut.required, cut.arrivals):
                luts = self._optimised(cut, [luts], budget.part(FIRST_SHARE))
            self._offer(stitched(cut, luts, self._options.device))

    def _dissolve_chains(self, budget: Budget) -> None:
        """Try each carry chain as plain logic, which may merge with the LUTs around it."""
        for cells in [
            {self.design.gates[net].cell for net in it} for it in self._structures(CARRY)
        ]:
            if not budget.left:
                return
            cutter = self._cutter
            chain = cutter.nets_of(cells)
            region = neighbourhood(self.design, chain, cutter.free, NEIGHBOURING_LEVELS)
            if not (cut := cutter.cut(region, patience=1)):
                continue
            size = sum(gate.kind == LUT for gate in cut.gates.values())
            budget.spend(CUT_WORK * len(self.design.gates))
            starts = self._mappings(cut, budget, MAX_GROWTH * size)
            if starts[-1].size <= 2 * MAX_GROWTH * size and starts[0].size <= MAX_GROWTH * size:
                best = self._optimised(cut, starts, budget.part(at_most=TRIAL_WORK * (size + 20)))
                if best.size <= size:
                    self._offer(stitched(cut, best, self._options.device))
