"""What every target provides. The rest of semsynth never asks which one it has."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from copy import copy

import numpy as np
from numpy.typing import NDArray

from semsynth.anneal.budget import Budget
from semsynth.anneal.care import Care
from semsynth.anneal.chain import Chain
from semsynth.anneal.problem import Move
from semsynth.netlist import Builder, Netlist
from semsynth.netlist.balance import balance
from semsynth.netlist.basis import Basis
from semsynth.netlist.cones import Cones
from semsynth.netlist.netlist import Times
from semsynth.spec import Table
from semsynth.targets.depth import DepthGoal

# The knee of the size-depth front is where area times depth to this power is least: a tenth more
# levels must save a twentieth of the area, and twice the levels three tenths.
DEPTH_EXPONENT = 0.5
# Annealing can close a gap in area between small starts, so there both depths get a trial.
MAX_TRIAL_GATES, MAX_TRIAL_GAP = 1000, 3
TRIAL_SHARE = 0.08  # of the budget, for each
MIN_TRIAL_GAIN = 1.08  # a smaller lead of the deeper circuit is within the noise of so short a run

Annealer = Callable[[Sequence[Netlist], Budget, int], Netlist]


class Target(ABC):
    """What a node may be, what it costs in area and delay, and the mapper and move for it."""

    unit: str  # what sizes are counted in
    num_pins: int  # the most that a node has
    basis: Basis  # the gates that starts are built from
    move: Move
    arrivals: Times = 0  # in levels; cells have theirs in their timer

    @property
    def gates_per_node(self) -> int:
        """About the most two-input gates that mapping puts into a node."""
        return self.num_pins - 1

    def area(self, netlist: Netlist) -> float:
        return self.basis.cost(netlist)

    def delay(self, netlist: Netlist) -> int:
        return netlist.delay_after(self.arrivals)

    def scaled_work(self, work: float) -> float:
        """The work of --effort 1, given that for gates."""
        return work

    def bounds_between(self, least: int, most: int, num_points: int) -> NDArray:
        """For a sweep. The first few levels save the most, so they crowd towards the least."""
        return least - 1 + np.geomspace(1, max(1, most - least + 1), num_points)

    @abstractmethod
    def mapped(self, gates: Netlist, max_depth: int | None) -> Netlist:
        """The same logic in this target's nodes."""

    @abstractmethod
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
        """The circuit of least area found within the depth, or else the shallowest.

        The starts are of gates, and perhaps also of this target's nodes. A complete `table` lets
        the target add starts of its own.
        """

    def front(self, circuits: Sequence[Netlist]) -> list[Netlist]:
        """From the shallowest to the smallest, each with less area than the one before."""
        front: list[Netlist] = []
        for circuit in sorted(circuits, key=lambda it: (self.delay(it), self.area(it))):
            if not front or self.area(circuit) < self.area(front[-1]):
                front.append(circuit)
        return front

    def default_bound(
        self,
        starts: list[Netlist],
        quick: int,
        usual: Netlist | None,
        annealed: Annealer,
        budget: Budget,
    ) -> int:
        """The depth of the knee, or the `quick` one if that is deeper. Trials join the `starts`.

        Only circuits that are no larger than the `usual` flow's can be the knee.
        """

        def price(circuit: Netlist) -> float:
            if usual and self.area(circuit) > self.area(usual):
                return math.inf
            return self.area(circuit) * float(max(quick, self.delay(circuit)) ** DEPTH_EXPONENT)

        knee = min(self.front(starts), key=price)
        if (deep := self.delay(knee)) <= quick:
            return quick
        quick_area = min(self.area(start) for start in starts if self.delay(start) <= quick)
        is_small = knee.size * self.gates_per_node <= MAX_TRIAL_GATES
        if not (budget.left and is_small and quick_area <= MAX_TRIAL_GAP * self.area(knee)):
            return deep
        trials = [annealed(starts, budget.part(TRIAL_SHARE), bound) for bound in (quick, deep)]
        starts += trials
        if MIN_TRIAL_GAIN * price(trials[1]) < price(trials[0]):
            return deep
        return quick if price(trials[0]) < math.inf else deep

    def load_kernels(self) -> None:
        """Compile or load the search now, so that this does not count against --time."""
        builder, punctual = Builder(2), copy(self)
        punctual.arrivals = 0
        gate = balance(builder.finish([builder.and_(*builder.inputs)]))
        Cones.of(gate).table(gate.first_gate, [1, 2])
        start = self.move.hashed(punctual.mapped(gate, 0))
        care = Care(Table.from_bits(np.array([[0, 0, 0, 1]], np.bool_)))
        Chain(start, care.problem(start, self.move))


def affordable(starts: Sequence[Netlist], num_gates: int) -> list[Netlist]:
    """The starts, in order, that fit into a total number of gates."""
    chosen = []
    for start in starts:
        if start.size <= num_gates:
            chosen.append(start)
            num_gates -= start.size
    return chosen
