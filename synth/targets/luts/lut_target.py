"""LUTs as the target: map every start, choose a depth, and anneal the LUTs.

Annealed gates map to a better start mainly for large circuits, and to a worse one for ROM-like
tables. So they get a small share of the budget, and then race the other starts.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from semsynth.anneal.budget import Budget
from semsynth.anneal.care import Care
from semsynth.anneal.moves.lut_resubstitution import LUT_MOVE
from semsynth.anneal.optimise import MAX_WHOLE_GATES, optimise
from semsynth.base.bits import pack
from semsynth.base.stopping import abandoned_if
from semsynth.logic.formulas import unmapped
from semsynth.logic.sop_balancing import sop_balance
from semsynth.netlist import Netlist
from semsynth.netlist.basis import XAIG
from semsynth.netlist.netlist import Times
from semsynth.netlist.simulate import simulate
from semsynth.spec import Table
from semsynth.targets.depth import UNBOUNDED, DepthGoal
from semsynth.targets.gates import DEFAULT_PASSES, Gates
from semsynth.targets.luts.datapath.rebuilding import with_new_multiplexers
from semsynth.targets.luts.decomposer import lut_starts
from semsynth.targets.luts.lut_lists import list_starts
from semsynth.targets.luts.mapper import map_to_luts, tidied
from semsynth.targets.luts.wide_muxes import with_wide_muxes
from semsynth.targets.target import Target, affordable

GATE_SHARE, LARGE_GATE_SHARE = 0.12, 0.45  # the second is for unlisted circuits in windows
WORDS_SHARE = 0.1
MAPPED_GATES = 15_000  # in all, or else only the smallest start
NUM_REMAPPED = 3
COMPARED_GATES, MAX_MAPPED_RATIO = 150_000, 1.05  # for the starts of a large circuit
RESTRUCTURING_WORK = 3e5  # for each gate
RESTRUCTURING_SHARE = 0.08  # of the budget, but within these numbers of gates:
MIN_RESTRUCTURED, MAX_RESTRUCTURED = 500, 3000
LEVELS_PER_SPARE = 4  # a quick depth has one spare level, and one more for each of so many

_Levels = TypeVar("_Levels", int, Times)


class Luts(Target):
    """LUTs of `num_pins`, under as many tiers of wide multiplexers as the device has for free."""

    unit, basis, move = "LUTs", XAIG, LUT_MOVE

    def __init__(self, num_pins: int, mux_tiers: int = 0, arrivals: Times = 0) -> None:
        self.num_pins, self._mux_tiers, self._gates = num_pins, mux_tiers, Gates(self.basis)
        self.arrivals = arrivals

    def mapped(self, gates: Netlist, max_depth: int | None) -> Netlist:
        return map_to_luts(gates, self.num_pins, max_depth, arrivals=self.arrivals)

    def load_kernels(self) -> None:
        self._gates.load_kernels()
        super().load_kernels()

    def smallest(
        self,
        starts: Sequence[Netlist],
        care: Care,
        budget: Budget,
        *,
        depth: DepthGoal,
        table: Table | None,
        seed: int,
    ) -> Netlist:
        def annealed(starts: Sequence[Netlist], budget: Budget, bound: int | None) -> Netlist:
            rank = partial(self._rank, bound)
            best = min(starts, key=rank)
            if not budget.left:
                return best
            # A start that is slightly late may yet work its way down.
            racers = [start for start in starts if rank(start)[0] <= rank(best)[0] + 1]
            result = optimise(
                racers, care, self.move, budget, max_depth=bound, arrivals=self.arrivals, seed=seed
            )
            return min(tidied(result), best, key=rank)

        gate_starts = [start for start in starts if not start.is_mapped]
        starts = [start for start in starts if start.is_mapped]
        if table:
            with abandoned_if(budget.part(0.25).is_over):
                forms = lut_starts(table, num_pins=self.num_pins, aim=depth.levels)
                starts += (it.named("decomposition into LUTs") for it in forms)
                forms = list_starts(table, num_pins=self.num_pins)
                starts += (it.named("decision lists of LUTs") for it in forms)
        elif budget.left:
            gate_starts += self._with_new_multiplexers(gate_starts, care, budget.part(WORDS_SHARE))
        aim = 0 if depth.is_default else depth.levels
        starts += self._mappings(gate_starts, aim, budget, insist=not depth.is_default)
        bound = _bound(depth, min(map(self.delay, starts)))
        if bound is not None and depth.is_default:
            # So far all are mapped for depth, which costs LUTs.
            few = affordable(sorted(gate_starts, key=self.area)[:NUM_REMAPPED], MAPPED_GATES)
            starts += (self.mapped(it, None) for it in few)
            bound = self.default_bound(starts, bound, depth.usual, annealed, budget)
            starts[:0] = (self.mapped(it, bound) for it in few)
        if budget.left:
            gate_bound, late = bound and self._in_gates(bound), self._in_gates(self.arrivals)
            is_large = not care.table and min(it.size for it in gate_starts) > MAX_WHOLE_GATES
            if is_large and len(gate_starts) > 1:
                promising = self._mapping_well(gate_starts, bound)
                gate_starts, starts = [*promising], [*starts, *promising.values()]
            share = budget.part(LARGE_GATE_SHARE if is_large else GATE_SHARE)
            move = self._gates.move
            gates = optimise(
                gate_starts, care, move, share, max_depth=gate_bound, arrivals=late, seed=seed
            )
            budget.monitor.history.clear()  # it counted gates
            if is_large or gates.size <= MAPPED_GATES:
                starts += self._mappings([gates], bound, budget, insist=False)
        best = annealed(starts, budget, bound)
        if self._mux_tiers:
            # Wide multiplexers are far quicker than LUTs, so only a bound that was asked for holds.
            limit = None if depth.is_default else bound
            if table and care.intervals:  # the bits of a loose word must all be of one circuit
                rows = np.tile(pack(np.ones(table.num_rows, np.bool_)), (table.num_outputs, 1))
                table = replace(table, on=simulate(best, table.inputs) & rows, care=rows)
            with abandoned_if(budget.is_over):
                best = with_wide_muxes(best, table, self._mux_tiers, limit, self.arrivals)
        return best

    def _rank(self, bound: int | None, luts: Netlist) -> tuple[int, float]:
        return 0 if bound is None else max(self.delay(luts), bound), self.area(luts)

    def _mapping_well(
        self, gate_starts: Sequence[Netlist], bound: int | None
    ) -> dict[Netlist, Netlist]:
        """The starts that take the fewest LUTs, and their mappings.

        Fewer gates may well take more LUTs, as where rewriting has broken up full adders.
        """
        smallest, *others = sorted(gate_starts, key=self.area)
        compared = smallest, *affordable(others, COMPARED_GATES - smallest.size)
        mappings = {start: self.mapped(start, bound) for start in compared}
        delay, area = min(self._rank(bound, it) for it in mappings.values())
        worst = delay, MAX_MAPPED_RATIO * area
        return {start: it for start, it in mappings.items() if self._rank(bound, it) <= worst}

    def _in_gates(self, levels: _Levels) -> _Levels:
        """As many levels of gates as those of LUTs usually cover."""
        return levels * (self.num_pins + 1) // 2

    def _with_new_multiplexers(
        self, gate_starts: Sequence[Netlist], care: Care, budget: Budget
    ) -> Iterator[Netlist]:
        """Those of the smallest starts that then take fewer LUTs."""
        for start in affordable(sorted(gate_starts, key=self.area)[:2], MAX_RESTRUCTURED):
            luts = with_new_multiplexers(start, care, self.num_pins, budget.spend)
            gates = unmapped(luts, self.basis)
            if self.mapped(gates, None).size < self.mapped(start, None).size:
                yield gates

    def _mappings(
        self, gate_starts: Sequence[Netlist], aim: int | None, budget: Budget, *, insist: bool
    ) -> list[Netlist]:
        """Mappings of the smaller starts, and shallower ones of those that may be too deep.

        Work is bounded, except that `insist` restructures a start of any size if all are too deep.
        """
        by_size = sorted(gate_starts, key=lambda start: start.size)
        chosen = by_size[:1] + affordable(by_size[1:], MAPPED_GATES - by_size[0].size)
        should_stop = budget.part(0.5).is_over
        mapped = partial(
            map_to_luts,
            num_pins=self.num_pins,
            max_depth=aim,
            should_stop=should_stop,
            arrivals=self.arrivals,
        )
        mappings = {start: mapped(start) for start in chosen}
        late = [start for start in chosen if aim is not None and self.delay(mappings[start]) > aim]
        late[1:] = sorted(late[1:], key=lambda start: start.depth)
        num_gates = int(RESTRUCTURING_SHARE * budget.left / RESTRUCTURING_WORK)
        restructured = affordable(late, min(max(num_gates, MIN_RESTRUCTURED), MAX_RESTRUCTURED))
        if insist and not restructured and len(late) == len(chosen):
            restructured = [min(late, key=lambda start: self.delay(mappings[start]))]
        share = budget if insist else budget.part(2 * RESTRUCTURING_SHARE)
        balanced = partial(
            sop_balance,
            max_depth=0,
            basis=self.basis,
            arrivals=self._in_gates(self.arrivals),
            should_stop=share.is_over,
        )
        num_passes = math.inf if insist else DEFAULT_PASSES
        flat = (balanced(it, max_visits=num_passes * it.size) for it in restructured)
        return [*mappings.values(), *map(mapped, flat)]


def _bound(depth: DepthGoal, least: int) -> int | None:
    if depth.is_limit or depth == UNBOUNDED:
        return depth.levels
    # A quick depth is about as fast as the usual flow: see benchmarks/fpga.py.
    return (
        least + 1 + least // LEVELS_PER_SPARE if depth.is_default else max(least, depth.levels or 0)
    )
