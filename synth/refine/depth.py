"""Chooses a depth bound for a search of gates, and gets circuits under it."""

from collections.abc import Callable, Sequence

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
    bound = {"default": default_depth(starts), "min": 0}.get(str(max_depth), max_depth)
    assert isinstance(bound, int)
    starts = [*_flattened(sorted(starts, key=lambda start: start.size), bound, xor), *starts]
    for _ in range(MAX_DESCENTS):
        least = min(start.depth for start in starts)
        if least <= bound or not budget.left:
            break
        # Annealing towards one level less finds forms that flatten further than the starts did.
        annealed = refine(starts, budget.part(DESCENT_SHARE), least - 1)
        starts += annealed, flatten_to(annealed, bound, xor=xor)
        if min(start.depth for start in starts) == least:
            break
    return refine(starts, budget, max(bound, min(start.depth for start in starts)))


def default_depth(starts: Sequence[Netlist]) -> int:
    """A little above the shallowest start's depth, but no less than a good start needs."""
    smallest = min(start.size for start in starts)
    good = min(start.depth for start in starts if start.size <= GOOD_SIZE * smallest)
    return max(good, int(SPARE_DEPTH * min(start.depth for start in starts)))


def _flattened(starts: Sequence[Netlist], bound: int, xor: bool) -> list[Netlist]:
    """Shallower forms of the smallest starts that are too deep, while the work allowed lasts."""
    in_time = min((start.size for start in starts if start.depth <= bound), default=None)
    late = [it for it in starts if it.depth > bound and (in_time is None or it.size < in_time)]
    if in_time is None:
        late.insert(0, late.pop(late.index(min(late, key=lambda start: start.depth))))
    chosen, gates_left = late[: in_time is None], FLATTENED_GATES
    for start in late[len(chosen) :]:
        if start.size <= gates_left:
            chosen.append(start)
            gates_left -= start.size
    return [flatten_to(start, bound, xor=xor) for start in chosen]
