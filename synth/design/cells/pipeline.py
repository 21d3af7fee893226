"""From Yosys's mapping of a design in cells to a smaller one: choose the bound, and search."""

import math
from collections.abc import Sequence
from dataclasses import replace

from semsynth.anneal.budget import Budget
from semsynth.backends.proof.designs.equivalence import Invariant
from semsynth.backends.yosys.library_models import MODELLED
from semsynth.backends.yosys.synthesis import Synthesised
from semsynth.backends.yosys.wiring import Wiring
from semsynth.design.cells.kit import Kit
from semsynth.design.cells.result import ShrunkCells
from semsynth.design.cells.search import CellSearch
from semsynth.design.cells.stitching import tied
from semsynth.design.cells.timing import Offsets, TimedDesign
from semsynth.design.timing import PORTS
from semsynth.options import Options
from semsynth.targets.cells.library import PICOSECONDS
from semsynth.targets.cells.timing import Timer

MARGIN = 0.015  # our timer errs on the slow side, and may do so more for the usual flow than for us


def shrunk_cells(
    given: Synthesised, options: Options, invariants: Sequence[Invariant], budget: Budget
) -> ShrunkCells:
    kit, monitor = Kit.of(options), budget.monitor
    base = Timer.of(kit.library, kit.conditions, kit.others)
    usual, start = (
        TimedDesign(tied(it, kit.library), kit, base, options.arrival)
        for it in (given.usual, given.mapped)
    )
    offsets, goal = Offsets(), options.depth
    bound = math.inf if goal.levels is None else goal.levels / PICOSECONDS
    if not kit.library.has_timing:
        bound = math.inf
    elif goal.is_default:
        periods = usual.periods or {PORTS: usual.analysis(offsets).delay}
        offsets, bound = start.offsets_within(periods), max(periods.values())
    margin, target = MARGIN * goal.is_default, options.cell_target()
    timed = CellSearch(start, offsets, bound, margin, invariants, target, options.seed).run(budget)
    outcome = _finished(timed.design), invariants, monitor.stop.is_set(), monitor.stage_seconds
    return ShrunkCells(given, options, *outcome, timed=timed, timed_usual=usual)


def _finished(design: Wiring) -> Wiring:
    """Without the models of cells that it does not use."""
    used = {cell["type"] for it in design.modules.values() for cell in it["cells"].values()}
    modules = {
        name: module
        for name, module in design.modules.items()
        if name in used or MODELLED not in module["attributes"]
    }
    return replace(design, modules=modules)
