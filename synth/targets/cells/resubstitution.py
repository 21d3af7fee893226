"""The move for library cells: replace one cell by a wire, by another cell, or by two.

A move proposes a few sets of up to six signals that tell the cell's on-rows from its off-rows, as
the move for LUTs does. Each gives a table with holes, and the `structures` that fit it become
`offers`. Inverters and buffers are cells like any other, so this also sizes and buffers.
"""

import math
from functools import partial

from semsynth.anneal.chain import Steps, annealing_kernel
from semsynth.anneal.context import Context, Opened, new_gate
from semsynth.anneal.graph import COST, NEGATIVE_SLACK, Graph, Snapshot, update_values
from semsynth.anneal.moves.lut_classes import seed_classes, separating, split
from semsynth.anneal.moves.pricing import common_work
from semsynth.anneal.problem import Move
from semsynth.base.bits import Words
from semsynth.base.kernel import inlined, integer, random_below
from semsynth.netlist import FALSE, Netlist
from semsynth.targets.cells.criticality import (
    FIRST_STRAIN,
    is_timed,
    review,
)
from semsynth.targets.cells.library import MAX_PINS, Library
from semsynth.targets.cells.offers import offer_structures, present_price, slowing, time_offer
from semsynth.targets.cells.proposals import propose
from semsynth.targets.cells.space import (
    IS_REVIEWED,
    TRIAL,
    WIRE,
    WORK,
    Attempt,
    CellSpace,
    cell_space,
)
from semsynth.targets.cells.structures import (
    INNER,
    NO_CELL,
    OUTER,
    structures_of,
)
from semsynth.targets.cells.tags import Tags
from semsynth.targets.cells.timing import Timer

NUM_PROPOSALS = 4  # in a move
MAX_WAYS = 5  # to complete a proposal with a divisor
STAY_PRICE = 1.5  # in temperatures
NODES_PER_MOVE = 6  # there is a review whenever each so many nodes have had one move


def cell_move(
    library: Library, tags: Tags, timer: Timer, max_delay: float, strain: float = FIRST_STRAIN
) -> Move:
    """For netlists with `tags`. With a finite `max_delay`, in ns, they need `timed_windows`."""
    scratch = partial(cell_space, library, structures_of(library), tags, timer, max_delay, strain)
    return Move(
        scratch,
        Netlist.swept,
        melting_point=0.75,
        settling_gates=3,
        kernel=_anneal_cells,
        is_local=max_delay == math.inf,
    )


@inlined
def _score(graph: Graph, space: CellSpace, random: Words) -> tuple[int, int, int]:
    score, work = review(graph, space.prices, random)
    space.counters[WORK] += work
    space.counters[IS_REVIEWED] = True
    return score


@inlined
def _may_be_best(graph: Graph, space: CellSpace, best: Snapshot, done: int, random: Words) -> bool:
    """Prices are reviewed now and then, and only then is the score known."""
    period = 1 + graph.num_nodes[0] // NODES_PER_MOVE
    if done % period or space.counters[IS_REVIEWED]:
        return False
    score = _score(graph, space, random)[:2]
    return done > 0 and score < (best.score[NEGATIVE_SLACK], best.score[COST])


@inlined
def _resubstitute(
    graph: Graph,
    context: Context,
    opened: Opened,
    space: CellSpace,
    random: Words,
    temperature: float,
) -> tuple[int, int, bool, int]:
    """Returns the last arguments for `close_gate`, and the work done."""
    move = Attempt(graph, context, opened, space, random, temperature)
    has_on, has_off = seed_classes(graph, space.classes, context.care)
    literal, num_new = 2 * opened.gate, 0
    if not (has_on and has_off):
        literal, changed = _tie(move, space.ties[integer(has_on)])
    else:
        changed = _search(move)
        literal, num_new = _build(move) if changed else (literal, 0)
    work = common_work(graph, opened, 0) + space.counters[WORK]
    space.counters[WORK] = space.counters[IS_REVIEWED] = 0
    return literal, num_new, changed, work


@inlined
def _tie(move: Attempt, kind: int) -> tuple[int, bool]:
    """Make the gate a tie cell, unless there is one."""
    graph, context, opened, space, _, _ = move
    table, gate = space.prices.tags.tables[kind], opened.gate
    for node in context.divisors[graph.first_gate : opened.num_divisors]:
        if graph.tables[node] == table and graph.fanins[node, 0] == FALSE:
            return 2 * integer(node), True
    changed = graph.tables[gate] != table
    graph.tables[gate], space.prices.times.kinds[gate] = table, kind
    for pin in range(len(graph.pins)):
        graph.fanins[gate, pin] = FALSE
    return 2 * gate, changed


@inlined
def _search(move: Attempt) -> bool:
    """Try a wire and a few proposals. False if none beats staying."""
    graph, context, opened, space, random, temperature = move
    pool = space.pool
    stay = space.price[0] = present_price(move) + STAY_PRICE * temperature
    divisors = context.divisors[: opened.num_divisors]
    for attempt in range(1 + NUM_PROPOSALS):
        count = 0
        space.counters[WORK] += 80 + 30 * graph.num_blocks + len(divisors)
        if attempt:
            count = propose(graph, context, divisors, space.prices.repeaters, pool, random)
        depth, num_mixed = 0, 1
        while num_mixed and depth < count:
            num_mixed = split(graph, space.classes, depth, num_mixed, pool[depth])
            depth += 1
        num_ways = integer(not num_mixed)
        if num_mixed and depth < MAX_PINS:
            num_ways = separating(
                graph, space.classes, depth, num_mixed, divisors, len(divisors), space.found
            )
        for done in range(min(num_ways, MAX_WAYS)):
            if num_mixed:
                way = random_below(random, num_ways - done)
                pool[depth] = 2 * space.found[way]
                space.found[way] = space.found[num_ways - done - 1]
            offer_structures(move, depth + (num_mixed > 0))
    return space.price[0] < stay


@inlined
def _build(move: Attempt) -> tuple[int, int]:
    """Wire up the choice. Returns the literal that replaces the gate, and how many are new."""
    graph, _, opened, space, _, _ = move
    prices, choice, gate = space.prices, space.choice, opened.gate
    times, num_new = prices.times, integer(choice.kinds[INNER] != NO_CELL)
    if choice.kinds[OUTER] == WIRE:
        for edge in range(2):
            prices.weights[choice.pins[OUTER, 0] >> 1, edge] += prices.weights[gate, edge]
        return integer(choice.pins[OUTER, 0]), 0
    if is_timed(prices):
        time_offer(move, choice)
        for edge in range(2):
            prices.weights[gate, edge] *= slowing(prices, edge)
            times.path_sums[gate, edge] = times.path_sums[TRIAL, edge]
            times.slews[gate, edge] = times.slews[TRIAL, edge]
            times.resistances[gate, edge] = times.resistances[TRIAL, edge]
    for part in range(1 + num_new):
        node = integer(new_gate(graph, 0)) if part == INNER else gate
        times.kinds[node] = choice.kinds[part]
        graph.tables[node] = prices.tags.tables[choice.kinds[part]]
        for pin in range(len(graph.pins)):
            graph.fanins[node, pin] = choice.pins[part, pin]
        if part == INNER:
            prices.fanouts[node], times.fanouts[node], prices.repeaters[node] = 1, 1, 0
            for edge in range(2):
                prices.weights[node, edge] = prices.weights[gate, edge]
                times.loads[node, edge] = prices.pin_load
            update_values(graph, node)
    return 2 * gate, num_new


_anneal_cells = annealing_kernel(CellSpace, Steps(_resubstitute, _score, _may_be_best))
