"""The size-depth front of a table, from one search.

The starts are found once and the budget is shared. The shallowest and the smallest circuit come
first, and then bounds between them. What each bound gives is a start for all later ones.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from semsynth.anneal.budget import Budget, Monitor
from semsynth.anneal.care import Care
from semsynth.flow.result import Result
from semsynth.flow.search import search
from semsynth.netlist import Netlist
from semsynth.options import Options
from semsynth.spec import Spec, Table
from semsynth.targets.depth import SHALLOWEST, UNBOUNDED, DepthGoal

EFFORT = 2  # times that of the main job


def tradeoff(spec: Spec, options: Options, num_points: int, monitor: Monitor) -> list[Result]:
    """Unproven circuits from the shallowest to the smallest, each smaller than the one before.

    Each one's `options` have the bound that it was found under.
    """
    target = options.make_target(spec.inputs)
    found: dict[Netlist, int | str] = {}

    def explore(
        starts: Sequence[Netlist], care: Care, budget: Budget, *, table: Table | None, **_: object
    ) -> Netlist:
        def anneal(label: int | str, depth: DepthGoal, num_left: int) -> int:
            # A circuit with a device's wide multiplexers is finished.
            earlier = [it for it in target.front([*found]) if it.kinds is None]
            share, seed = budget.part(1 / num_left), options.seed
            best = target.smallest(
                [*earlier, *starts], care, share, depth=depth, table=table, seed=seed
            )
            found.setdefault(best, label)
            return max(1, target.delay(best))

        least, most = (
            anneal("min", SHALLOWEST, num_points),
            anneal("none", UNBOUNDED, num_points - 1),
        )
        points = np.rint(target.bounds_between(least, most, num_points)).astype(int).tolist()
        bounds = sorted(set(points) - {least, most})
        for done, bound in enumerate(bounds):
            if not budget.is_over():
                anneal(bound, DepthGoal.of(bound), len(bounds) - done)
        return target.front([*found])[-1]

    effort = options.effort * (EFFORT if options.time is None else 1)
    whole = search(spec, replace(options.bounded("none"), effort=effort), monitor, explore)
    found.setdefault(whole.netlist, "none")  # which may be the usual flow's circuit
    return [
        replace(whole, netlist=it, options=options.bounded(_label(found[it], target.delay(it))))
        for it in target.front([*found])
    ]


def _label(bound: int | str, delay: int) -> int | str:
    """A bound that the circuit missed gives way to its depth."""
    return max(bound, delay) if isinstance(bound, int) else bound
