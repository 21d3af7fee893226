"""Refinement for a table whose rows are not listed: whole with a checker, or else in windows."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from semsynth.netlist import Builder, Netlist
from semsynth.refine.budget import Budget
from semsynth.refine.checked import pool_rows
from semsynth.refine.checker import MAX_CUBES, Checker
from semsynth.refine.depth import best_within
from semsynth.refine.problem import NO_DEADLINE, Problem, Rows
from semsynth.refine.race import race
from semsynth.refine.windows import anneal_windows
from semsynth.spec import Cell, Spec
from semsynth.spec.spec import MAX_LISTED_INPUTS

MAX_WHOLE_GATES = 10_000  # a move's cost grows with the circuit, so windows are quicker above this
MAX_CARE_CELLS = 1 << 21  # rows times columns, of a table whose care set becomes a circuit
CASES_WORK = 3e7  # the most to list the cases of a start of the usual size by splitting
USUAL_GATES = 1000
PROOF_SHARE = 6  # times that work, the most for one proof
POOL_WORDS = 1024
WINDOWS_SHARE = 0.4


def refine_wide(
    starts: Sequence[Netlist],
    spec: Spec,
    budget: Budget,
    *,
    xor: bool,
    xor_cost: float = 1.0,
    max_depth: int | None = None,
    seed: int = 0,
) -> Netlist:
    """The best circuit found from right starts, which are all of gates or all of LUTs."""
    deadline = NO_DEADLINE if max_depth is None else max_depth
    best = best_within(starts, deadline)
    small = [start for start in starts if start.size <= MAX_WHOLE_GATES]
    problem = wide_problem(spec, small, xor=xor) if best.size <= MAX_WHOLE_GATES else None
    windows = partial(anneal_windows, best, xor=xor, max_depth=max_depth, seed=seed)
    if problem is None:
        table = spec.examples
        return (
            windows(budget, rows=Rows.listed(table))
            if table
            else windows(budget, care=_any_care(spec))
        )
    if problem.checker and problem.checker.uses_solver:
        # Such a table's pool is often poor, and then most batches are undone; windows never are.
        small = [windows(budget.part(WINDOWS_SHARE), care=_any_care(spec))]
    return race(small, replace(problem, deadlines=deadline, xor_cost=xor_cost), budget, seed=seed)


def _any_care(spec: Spec) -> Netlist | None:
    """A circuit that is 1 wherever some output matters, unless the table is too large."""
    if spec.cubes.size + spec.values.size > MAX_CARE_CELLS:
        return None
    builder = Builder(spec.num_inputs)
    return builder.finish([builder.any_of(set(builder.include(Checker.of(spec, 0).care)))])


def wide_problem(spec: Spec, starts: Sequence[Netlist], *, xor: bool) -> Problem | None:
    """What a whole circuit must satisfy, or None if that would be too slow to check."""
    if table := spec.examples:
        return Problem(Rows.listed(table), xor)
    if spec.cubes.size + spec.values.size <= MAX_CARE_CELLS:
        work = CASES_WORK * max(1, min(start.size for start in starts) / USUAL_GATES)
        checker, rng = Checker.of(spec, work), np.random.default_rng(0)
        cases = [checker.cases(start, rng) for start in starts]
        cells = [cubes.cells for cubes in cases if cubes.complete]
        checker = replace(checker, max_work=PROOF_SHARE * work, uses_solver=not cells)
        if cells or checker.differences(starts[0], starts[-1], rng).complete:
            tests = np.vstack(cells or _near_misses(spec.cubes, rng))
            pool = checker.sample(starts[0], tests, POOL_WORDS, rng)
            return Problem(pool_rows(pool), xor, checker=checker)
    return Problem(Rows.listed(spec.table), xor) if spec.num_inputs <= MAX_LISTED_INPUTS else None


def _near_misses(cubes: NDArray[np.uint8], rng: np.random.Generator) -> list[NDArray[np.uint8]]:
    """The cubes with one literal inverted, and as often as that the cubes themselves."""
    rows, columns = rng.permutation(np.argwhere(cubes != Cell.FREE))[:MAX_CUBES].T
    misses = cubes[rows]
    misses[np.arange(len(rows)), columns] ^= 1
    return [misses, cubes[rows]]
