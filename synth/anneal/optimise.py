"""The one place that picks an engine for a circuit and its care set.

A small circuit is annealed whole: on its rows if they are listed, and else on a sample of them,
with a miter to prove each move. A large one goes in windows, until it is small.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from semsynth.anneal.budget import Budget
from semsynth.anneal.care import Care
from semsynth.anneal.problem import UNCONSTRAINED, Move
from semsynth.anneal.race import MAX_SIZE_RATIO, race
from semsynth.anneal.windows import anneal_windows
from semsynth.netlist import Netlist
from semsynth.netlist.netlist import Times

MAX_WHOLE_GATES = 1500  # a move's cost grows with the circuit, so windows are quicker above this
# A miter on a window is quicker than one on the whole, so above this part of that size, an unlisted
# circuit spends a share of its budget in windows first.
MIN_WINDOWED, WINDOWS_SHARE = 0.35, 0.6
TRIAL_SHARE, MAX_TRIALS = 0.05, 3  # of the budget, for each large start that may overtake the best
MAX_TRIAL_RATIO = 1.5


def optimise(
    starts: Sequence[Netlist],
    care: Care,
    move: Move,
    budget: Budget,
    *,
    max_depth: Times | None = None,
    arrivals: Times = 0,
    seed: int = 0,
) -> Netlist:
    """The cheapest circuit found within `max_depth`, or else the least late.

    The starts must all be right, and be made of the nodes that the move works on. The inputs come
    at the levels `arrivals`, and each output may have a `max_depth` of its own.
    """
    required_time = UNCONSTRAINED if max_depth is None else max_depth

    def rank(start: Netlist) -> tuple[int, int]:
        return int(start.lateness(required_time, arrivals).max()), start.size

    best = min(starts, key=rank)
    budget.monitor.report(best.size, best.depth)
    if not budget.left or not best.size:
        return best
    max_whole = MAX_WHOLE_GATES // move.settling_gates if move.is_local else best.size
    if move.is_local and best.size > max_whole * (1 if care.rows else MIN_WINDOWED):
        windows = partial(
            anneal_windows,
            max_depth=max_depth,
            arrivals=arrivals,
            seed=seed,
            rows=care.rows,
            care=care.for_windows,
        )
        lateness, size = rank(best)
        rivals = {it.structure: it for it in sorted(starts, key=rank)}.values()
        close = [it for it in rivals if rank(it) <= (lateness, MAX_TRIAL_RATIO * size)]
        if len(close) > 1:
            tried = [windows(it, move, budget.part(TRIAL_SHARE)) for it in close[:MAX_TRIALS]]
            best = min(tried, key=rank)
        best = windows(best, move, budget, until=max_whole)
        if best.size <= max_whole and not care.rows:
            best = windows(best, move, budget.part(WINDOWS_SHARE))
        starts = [best]
        if best.size > max_whole or not budget.left:
            return best
    starts = [start for start in starts if start.size <= MAX_SIZE_RATIO * max_whole]
    problem = replace(care.problem(best, move), required_times=required_time, arrivals=arrivals)
    return race(starts, problem, budget, seed=seed)
