"""Two-input gates as the target: choose a depth bound, get starts under it, and anneal."""

import math
from collections.abc import Sequence

from semsynth.anneal.budget import Budget
from semsynth.anneal.care import Care
from semsynth.anneal.moves.gate_resubstitution import move_for
from semsynth.anneal.optimise import optimise
from semsynth.logic.sop_balancing import sop_balance
from semsynth.netlist import Netlist
from semsynth.netlist.balance import balance
from semsynth.netlist.basis import Basis
from semsynth.netlist.netlist import Times
from semsynth.spec import Table
from semsynth.targets.depth import UNBOUNDED, DepthGoal
from semsynth.targets.target import Target, affordable

SPARE_DEPTH = 0.3  # of the shallowest start's depth more counts as quick: the last levels are dear
RESTRUCTURED_GATES = 1500  # in all, beyond the first start; SOP balancing takes 0.3 ms a gate
RESTRUCTURING_SHARE = 0.15  # of the time that is left, once some start meets the bound
DEFAULT_PASSES = 6  # of SOP balancing, as counted in the gates of the start
DESCENT_SHARE = 0.2  # of the budget, for each attempt to lose levels that no start can
MAX_DESCENTS = 3


class Gates(Target):
    unit, num_pins = "gates", 2

    def __init__(self, basis: Basis, arrivals: Times = 0) -> None:
        self.basis, self.move, self.arrivals = basis, move_for(basis), arrivals

    def mapped(self, gates: Netlist, max_depth: int | None) -> Netlist:
        return gates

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
            best = optimise(
                starts, care, self.move, budget, max_depth=bound, arrivals=self.arrivals, seed=seed
            )
            return self.move.hashed(best)  # the last moves may have left a constant or a twin

        if depth == UNBOUNDED:
            return annealed(starts, budget, None)
        starts = [balance(start, self.arrivals) for start in starts]
        if (bound := depth.levels) is None:
            quick = min(map(self.delay, starts)) + int(SPARE_DEPTH * min(it.depth for it in starts))
            starts[:0] = self._restructured(starts, quick, budget, DEFAULT_PASSES)
            bound = self.default_bound(starts, quick, depth.usual, annealed, budget)
        else:
            starts[:0] = self._restructured(starts, bound, budget)
        for _ in range(MAX_DESCENTS):
            least = min(map(self.delay, starts))
            if least <= bound or not budget.left:
                break
            # Annealing towards one level less finds forms that balance better than the starts did.
            lowered = annealed(starts, budget.part(DESCENT_SHARE), least - 1)
            starts += (
                lowered,
                sop_balance(
                    lowered,
                    bound,
                    basis=self.basis,
                    arrivals=self.arrivals,
                    should_stop=budget.is_over,
                ),
            )
            if min(map(self.delay, starts)) == least:
                break
        return annealed(starts, budget, max(bound, min(map(self.delay, starts))))

    def _restructured(
        self, starts: Sequence[Netlist], bound: int, budget: Budget, num_passes: float = math.inf
    ) -> list[Netlist]:
        """Shallower forms of late starts. Against the clock, the least late are tried first."""
        late, forms = self._worth_restructuring(starts, bound), {}
        spare, is_met = budget.part(RESTRUCTURING_SHARE), min(map(self.delay, starts)) <= bound
        for start in sorted(late, key=self.delay):
            forms[start] = sop_balance(
                start,
                bound,
                basis=self.basis,
                arrivals=self.arrivals,
                should_stop=(spare if is_met else budget).is_over,
                max_visits=num_passes * start.size,
            )
            is_met |= self.delay(forms[start]) <= bound
        return [forms[start] for start in late]

    def _worth_restructuring(self, starts: Sequence[Netlist], bound: int) -> list[Netlist]:
        """The smallest starts that are too deep, and the shallowest of all if every one is."""
        starts = sorted(starts, key=lambda start: start.size)
        in_time = [start for start in starts if self.delay(start) <= bound]
        if in_time:
            return affordable(
                [it for it in starts if it.size < in_time[0].size], RESTRUCTURED_GATES
            )
        shallowest = min(starts, key=self.delay)
        return [
            shallowest,
            *affordable([it for it in starts if it is not shallowest], RESTRUCTURED_GATES),
        ]
