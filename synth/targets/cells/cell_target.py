"""Library cells as the target: anneal the gates for a while, map them, and anneal the cells.

Delays are whole picoseconds here, so that a bound on delay is a `DepthGoal` like any other.
"""

import math
from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from semsynth.anneal.budget import Budget
from semsynth.anneal.care import Care
from semsynth.anneal.chain import Chain
from semsynth.anneal.optimise import optimise
from semsynth.anneal.problem import Move
from semsynth.base.bits import Ints
from semsynth.netlist import Builder, Netlist
from semsynth.netlist.basis import Basis
from semsynth.spec import Table
from semsynth.targets.cells.adders import with_adders
from semsynth.targets.cells.buffering import buffered
from semsynth.targets.cells.cell_netlist import CellNetlist
from semsynth.targets.cells.criticality import MAX_STRAIN, picoseconds
from semsynth.targets.cells.frame import Frame
from semsynth.targets.cells.library import MAX_PINS, PICOSECONDS, Conditions, Library
from semsynth.targets.cells.mapper import Mapper
from semsynth.targets.cells.resubstitution import cell_move
from semsynth.targets.cells.tags import Tags
from semsynth.targets.cells.timed_windows import TimedWindows
from semsynth.targets.cells.timing import Analysis, Timer
from semsynth.targets.depth import DEFAULT, SHALLOWEST, UNBOUNDED, DepthGoal
from semsynth.targets.gates import Gates
from semsynth.targets.target import Target, affordable

GATE_SHARE = 0.35
MAPPED_GATES = 3000  # in all, of the starts that are mapped without being annealed
FRONT_GATES = 10_000  # likewise under a bound, of those between the smallest and the shallowest
MAX_GROWTH = 3  # a start of more times the smallest's gates would hardly move in its share
DELAY_PRICES = [0.3, 3.0]  # for the mapper, under a bound
QUICK_FANOUT = 7  # the load on a net of a start for speed, in smallest inverters
TIGHT, LOOSE = 0.5, 0.9  # a bound, relative to the delay of a mapping before it is annealed
MAX_RACERS = 4
# Guesses at how the area grows with the lateness to be cured. Each picks a start for a trial.
EXPONENTS, EXPONENTS_FOR_SPEED = (0.5, 1.5, 0.15, 4), (1.5, 4, 0.8)
TRIAL_SHARE, TRIAL_TEMPERATURE = 0.25, 0.15
TRIAL_WORK, SMALL_SIZE = 300, 100  # a trial needs that work times the square of size plus this
LEAST_WORK, MAX_EXTRA_WORK = 1e8, 3e9


class Cells(Target):
    def __init__(self, library: Library, conditions: Conditions, basis: Basis) -> None:
        self.unit, self.num_pins = "gates" if library.is_gates else "cells", MAX_PINS
        self.basis, self._gates = basis, Gates(basis)
        self._library, self._conditions = library, conditions
        self._timer, self.tags = Timer.of(library, conditions), Tags.of(library)
        self.move = cell_move(library, self.tags, self._timer, math.inf)

    @cached_property
    def _mapper(self) -> Mapper:
        return Mapper(self._library)

    @property
    def gates_per_node(self) -> int:
        return 2

    def timed(self, netlist: Netlist, kinds: Ints) -> CellNetlist:
        analysis = Analysis(self._timer, netlist, kinds)
        return CellNetlist(
            *(netlist.num_inputs, netlist.fanins, self._library.tables[kinds], netlist.outputs),
            origin=netlist.origin,
            library=self._library,
            cell_kinds=kinds,
            conditions=self._conditions,
            critical_path=analysis.critical_path(),
            picoseconds=picoseconds.py_func(analysis.delay),
            num_overloaded=analysis.num_overloaded,
        )

    def mapped(self, gates: Netlist, max_depth: int | None) -> CellNetlist:
        return min(self._mappings(gates, max_depth), key=lambda it: self._rank(it, max_depth))

    def bounds_between(self, least: int, most: int, num_points: int) -> NDArray:
        if self._library.is_gates:
            return super().bounds_between(least, most, num_points)
        return least * (most / least) ** np.linspace(0, 1, num_points) ** 1.5

    def scaled_work(self, work: float) -> float:
        """Cells settle more slowly than gates, and even a lone inverter needs sizing."""
        return work + min(3 * work + LEAST_WORK, MAX_EXTRA_WORK)

    def load_kernels(self) -> None:
        self._gates.load_kernels()
        builder = Builder(max(2, len(self._conditions.arrivals)))
        start = self._tagged(self.mapped(builder.finish([builder.and_(2, 4)]), None))
        Chain(start, Care().problem(start, self.move))

    def smallest(
        self,
        starts: Sequence[Netlist],
        care: Care,
        budget: Budget,
        *,
        depth: DepthGoal,
        table: Table | None,
        seed: int,
    ) -> CellNetlist:
        if not self._library.has_timing or (depth.is_default and self._library.is_gates):
            depth = UNBOUNDED
        gate_starts = sorted((it for it in starts if not it.is_mapped), key=self.basis.cost)
        chosen = gate_starts[:1] + affordable(gate_starts[1:], MAPPED_GATES - gate_starts[0].size)
        shallowest, *deeper = self._gates.front(gate_starts)
        if depth != UNBOUNDED:
            chosen = [*dict.fromkeys([*chosen, *affordable(deeper[::-1], FRONT_GATES), shallowest])]
        bound = depth.levels
        if depth.is_default:
            bound = self.delay(depth.usual or self.mapped(shallowest, 0))
        if budget.left:
            chosen += self._annealed_gates(gate_starts, care, budget, bound, seed)
        circuits = [it for gates in chosen for it in self._mappings(gates, bound)]
        for given in starts:
            if isinstance(given, CellNetlist):
                circuits += [given] if given.has_twins else [self._legal(given, given.cell_kinds)]
        rank = partial(self._rank, bound=bound)
        if budget.left:
            plain = [it for it in circuits if not it.has_twins]
            circuits += self._annealed(plain, care, budget, bound, seed)
        best = min(circuits, key=rank)
        if best.has_twins or not (found := with_adders(self._library, best, best.cell_kinds)):
            return best
        return min(best, self.timed(*found).named(best.origin), key=rank)

    def in_windows(
        self, frame: Frame, start: Netlist, care: Care, budget: Budget, bound: float, seed: int
    ) -> tuple[Netlist, Ints]:
        """The part of a frame, annealed from a tagged start, and its kinds. The bound is in ns."""
        move_for = partial(cell_move, self._library, self.tags)
        windows = TimedWindows(frame, self.tags, self._library.areas, move_for, bound)
        best = windows.annealed(start, care, budget, seed)
        return best, self.tags.kinds(best)

    def _rank(self, circuit: CellNetlist, bound: int | None) -> tuple[int, int, float]:
        negative_slack = 0 if bound is None else max(0, self.delay(circuit) - bound)
        return circuit.num_overloaded, negative_slack, circuit.area

    def _annealed_gates(
        self, starts: list[Netlist], care: Care, budget: Budget, bound: int | None, seed: int
    ) -> list[Netlist]:
        def annealed(goal: DepthGoal, share: Budget) -> list[Netlist]:
            return [self._gates.smallest(starts, care, share, depth=goal, table=None, seed=seed)]

        share, most = budget.part(GATE_SHARE), max(MAPPED_GATES, MAX_GROWTH * starts[0].size)
        starts = [it for it in starts if it.size <= most]
        if bound is None:
            found = annealed(UNBOUNDED, share)
        else:
            found = annealed(DEFAULT, share.part(0.5))
            starts, ease = starts + found, bound / max(1, self.mapped(found[0], 0).delay)
            found += annealed(
                SHALLOWEST if ease < TIGHT else UNBOUNDED if ease > LOOSE else DEFAULT, share
            )
        budget.monitor.history.clear()  # it counted gates
        return found

    def _mappings(self, gates: Netlist, bound: int | None) -> list[CellNetlist]:
        if bound is None:
            return [self._legal(*it) for it in self._mapper.mappings(gates, [0])]
        max_load = QUICK_FANOUT * self._library.unit_load + self._conditions.load
        return [self._legal(*it, max_load) for it in self._mapper.mappings(gates, DELAY_PRICES)]

    def _legal(self, netlist: Netlist, kinds: Ints, max_load: float = math.inf) -> CellNetlist:
        legal, kinds = buffered(self._library, self._timer, netlist, kinds, max_load)
        return self.timed(legal.named(netlist.origin), kinds)

    def _tagged(self, circuit: CellNetlist) -> Netlist:
        return self.tags.tagged(circuit, circuit.cell_kinds).named(circuit.origin)

    def _annealed(
        self, circuits: list[CellNetlist], care: Care, budget: Budget, bound: int | None, seed: int
    ) -> list[CellNetlist]:
        """Under a bound, starts get a trial instead of a race.

        A race would drop a small start for being late, just before it caught up with quick ones.
        """

        def price(circuit: CellNetlist, exponent: float) -> float:
            return circuit.area * max(1, circuit.delay / max(1, bound or 0)) ** exponent

        move, tried, racers = self.move, [], sorted(circuits, key=self.area)[:MAX_RACERS]
        if bound is not None:
            move = cell_move(self._library, self.tags, self._timer, bound / PICOSECONDS)
            exponents = EXPONENTS if bound else EXPONENTS_FOR_SPEED
            likely = (min(circuits, key=partial(price, exponent=it)) for it in exponents)
            tried = self._tried(
                [*dict.fromkeys(likely)], care, move, budget.part(TRIAL_SHARE), seed
            )
            racers = [min(circuits + tried, key=partial(price, exponent=MAX_STRAIN))]
        best = optimise([*map(self._tagged, racers)], care, move, budget, seed=seed)
        return [self._untagged(best), *tried]

    def _tried(
        self, starts: list[CellNetlist], care: Care, move: Move, budget: Budget, seed: int
    ) -> list[CellNetlist]:
        """The first starts, as many as the budget can tell apart, each after a short cooling."""

        def cooled(start: Netlist) -> Netlist:
            chain = Chain(start, care.problem(start, move), seed)
            for step, done in budget.slices(work / count):
                chain.run(step, TRIAL_TEMPERATURE * (1 - done / 2))
            return chain.best

        work, needed = budget.left, TRIAL_WORK * (starts[0].size + SMALL_SIZE) ** 2
        count = min(len(starts), max(budget.lanes, int(work / needed)))
        return [*map(self._untagged, budget.map(cooled, map(self._tagged, starts[:count]), work))]

    def _untagged(self, tagged: Netlist) -> CellNetlist:
        return self._legal(tagged, self.tags.kinds(tagged))
