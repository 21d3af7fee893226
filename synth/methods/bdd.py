"""Starts from shared binary decision diagrams, under variable orders that need few gates.

Orders come from sifting with restarts. Sifting sees don't-cares only as one order has filled them
in, so a table that has any is then improved by rebuilding its diagram under nearby orders.
"""

from collections.abc import Iterator

import numpy as np

from semsynth.bits import count
from semsynth.methods.diagram import Diagram, Order
from semsynth.methods.sifting import Sifter
from semsynth.netlist import Netlist
from semsynth.spec import Table

# Work is counted in nodes that sifting visits, about 10 ns each.
WORK_PER_ROW, MIN_WORK, MAX_WORK = 1000, 100_000, 8_000_000
NODE_WORK = 200  # to build a node in Python
LEVEL_WORK = 1500  # to set up a level
NUM_STARTS = 3


def bdd_starts(table: Table, *, xor: bool) -> Iterator[Netlist]:
    """One to three circuits for any complete table, smallest first."""
    work = min(MAX_WORK, MIN_WORK + WORK_PER_ROW * table.num_rows)
    diagrams = good_diagrams(table, xor=xor, work=work, limit=NUM_STARTS)
    yield from sorted((diagram.netlist(xor=xor) for diagram in diagrams), key=lambda n: n.size)


def bdd_circuit(table: Table, *, xor: bool, work: int = 300_000) -> Netlist:
    """One circuit for a complete table; a small table takes a few milliseconds."""
    return good_diagrams(table, xor=xor, work=work, limit=1)[0].netlist(xor=xor)


def good_diagrams(table: Table, *, xor: bool, work: int, limit: int) -> list[Diagram]:
    """Up to `limit` diagrams of different cost, cheapest first."""
    rng = np.random.default_rng(0)
    first = Diagram.of(table, range(table.num_inputs))
    if table.num_inputs < 2:
        return [first]
    if count(table.care) < table.num_outputs * table.num_rows:
        found = _rebuilt(table, first, rng, xor, work)
    else:
        found = _sifted(Sifter(first, rng, xor=xor), work)
    affordable = max(1, work // (1 + NODE_WORK * min(found) // 3))  # 3 gates a node
    return [Diagram.of(table, found[cost]) for cost in sorted(found)[: min(limit, affordable)]]


def _sifted(sifter: Sifter, work: int) -> dict[int, Order]:
    """Locally best orders by cost. Orders of equal cost mostly differ by a symmetry."""
    found = {sifter.cost: sifter.order}
    while True:
        sifter.sift(work)
        found[sifter.cost] = sifter.order
        if sifter.work >= work:
            return found
        sifter.shake(len(sifter.order))


def _rebuilt(
    table: Table, diagram: Diagram, rng: np.random.Generator, xor: bool, work: int
) -> dict[int, Order]:
    """Orders by cost, each tried by building its diagram: a sifted one, or the best, varied."""
    found: dict[int, Order] = {}
    tried = set()
    while True:
        tried.add(diagram.order)
        sifter = Sifter(diagram, rng, xor=xor)
        is_best = not found or sifter.cost < min(found)
        found[sifter.cost] = diagram.order
        work -= NODE_WORK * diagram.num_nodes + LEVEL_WORK * table.num_inputs
        work -= table.num_rows * table.num_outputs
        if work <= 0 and len(tried) > 1:
            return found
        order = list(diagram.order)
        if is_best:
            sifter.sift(max(work // 2, MIN_WORK))
            work -= sifter.work
            order = list(sifter.order)
        if tuple(order) in tried:
            order = list(found[min(found)])
            for _ in range(rng.integers(1, 3)):
                order.insert(rng.integers(len(order)), order.pop(rng.integers(len(order))))
        if tuple(order) in tried and work <= 0:
            return found
        diagram = Diagram.of(table, order)
