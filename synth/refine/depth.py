"""Chooses a depth bound for a search of gates, and gets circuits under it."""

from collections.abc import Callable, Sequence
from functools import partial

from semsynth.netlist import Netlist
from semsynth.refine.balance import balance
from semsynth.refine.budget import Budget
from semsynth.refine.flatten import flatten_to

Refine = Callable[[Sequence[Netlist], Budget, int | None], Netlist]

GOOD_SIZE = 3  # times the smallest start's size: a larger one is too high a price for its depth
SPARE_DEPTH = 1.3  # the last levels cost the most gates
FLATTENED_GATES = 1500  # in all, beyond the first start; flattening takes 0.3 ms a gate
DESCENT_SHARE = 0.2  # of the budget, for each attempt to lose levels that no start can
MAX_DESCENTS = 3


def refine_within(
    starts: Sequence[Netlist], max_depth: int | str, refine: Refine, budget: Budget, *, xor: bool
) -> Netlist:
    """The smallest circuit found that keeps to `max_depth`, or else the shallowest."""
    if max_depth == "none":
        return refine(starts, budget, None)
    starts = [balance(start) for start in starts]
    if isinstance(max_depth, int):
        bound = max_depth
    else:
        bound = 0 if max_depth == "min" else default_depth(starts)
    flatten = partial(flatten_to, max_depth=bound, xor=xor, should_stop=budget.is_over)
    starts = [*map(flatten, _worth_flattening(starts, bound)), *starts]
    for _ in range(MAX_DESCENTS):
        least = min(start.depth for start in starts)
        if least <= bound or not budget.left:
            break
        # Annealing towards one level less finds forms that flatten further than the starts did.
        annealed = refine(starts, budget.part(DESCENT_SHARE), least - 1)
        starts += annealed, flatten(annealed)
        if min(start.depth for start in starts) == least:
            break
    return refine(starts, budget, max(bound, min(start.depth for start in starts)))


def best_within(starts: Sequence[Netlist], deadline: int) -> Netlist:
    """The smallest start that is no deeper than `deadline`, or else the shallowest."""
    return min(starts, key=lambda start: (max(start.depth, deadline), start.size))


def default_depth(starts: Sequence[Netlist]) -> int:
    """A little above the shallowest start's depth, but no less than a good start needs."""
    smallest = min(start.size for start in starts)
    good = min(start.depth for start in starts if start.size <= GOOD_SIZE * smallest)
    return max(good, int(SPARE_DEPTH * min(start.depth for start in starts)))


def _worth_flattening(starts: Sequence[Netlist], bound: int) -> list[Netlist]:
    """The smallest starts that are too deep, and the shallowest of all if every one is."""
    starts = sorted(starts, key=lambda start: start.size)
    in_time = [start for start in starts if start.depth <= bound]
    if in_time:
        return affordable([it for it in starts if it.size < in_time[0].size], FLATTENED_GATES)
    shallowest = min(starts, key=lambda start: start.depth)
    return [shallowest, *affordable([it for it in starts if it is not shallowest], FLATTENED_GATES)]


def affordable(starts: Sequence[Netlist], num_gates: int) -> list[Netlist]:
    """The starts, in order, that fit into a total number of gates."""
    chosen = []
    for start in starts:
        if start.size <= num_gates:
            chosen.append(start)
            num_gates -= start.size
    return chosen
