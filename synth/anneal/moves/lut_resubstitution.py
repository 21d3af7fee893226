"""The move for LUTs: give one LUT other pins that still tell its on-rows from its off-rows.

A move makes a few proposals (`lut_pins`) and completes each with any divisor that fits, or with a
new LUT. The cheapest after noise wins, and its table is rebuilt with free entries set at random.
Most moves keep the size, so prices also favour nodes with many fan-outs, until the others die.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from semsynth.anneal.context import OFF, ON, Context, Opened, has_room, new_gate
from semsynth.anneal.graph import Graph, at, update_values
from semsynth.anneal.moves.lut_classes import (
    entries,
    seed_classes,
    separating,
    separating_entries,
    split,
)
from semsynth.anneal.moves.lut_pins import (
    INNER,
    OUTER,
    add_fanins,
    propose_exchange,
    propose_regrouping,
)
from semsynth.anneal.moves.pricing import SLACK_PRICE, common_work, gumbel_noise
from semsynth.anneal.problem import Move
from semsynth.base.bits import Ints, Words
from semsynth.base.block import zero_blocks
from semsynth.base.kernel import inlined, popcount, random_fraction, random_word
from semsynth.netlist import FALSE, TRUE
from semsynth.netlist.hashing import hashed_luts

REGROUP = 0.5  # the chance that a move also proposes two LUTs
STAY_PRICE = 1.5  # in temperatures, like the prices of pins
MAX_FANOUTS = 63  # more make a pin no cheaper; inputs count as this many, as they never die

_FANOUTS = np.arange(MAX_FANOUTS + 1)
_PIN_PRICES = (3 - np.log1p(_FANOUTS) + 6 / (1 + _FANOUTS)) / 4


class LutSpace(NamedTuple):
    """Scratch arrays. `choice`, `inner_table` and `price` hold the best proposal so far."""

    classes: Words
    pool: Ints
    proposal: Ints
    found: Ints
    sides: Words
    choice: Ints
    inner_table: Words
    price: NDArray[np.float64]

    @classmethod
    def for_graph(cls, graph: Graph) -> "LutSpace":
        num_pins = len(graph.pins)
        return cls(
            classes=zero_blocks(2 << num_pins, graph.num_blocks),
            pool=np.zeros(2 * num_pins, np.int32),
            proposal=np.zeros((2, num_pins), np.int32),
            found=np.zeros(len(graph.order) + 1, np.int32),
            sides=np.zeros((1 << num_pins, 2), np.uint64),
            choice=np.zeros((2, num_pins), np.int32),
            inner_table=np.zeros(1, np.uint64),
            price=np.zeros(1),
        )


LUT_MOVE = Move(LutSpace.for_graph, hashed_luts, melting_point=0.6, settling_gates=3)


class _Attempt(NamedTuple):
    graph: Graph
    context: Context
    opened: Opened
    space: LutSpace
    random: Words
    temperature: float


@inlined
def resubstitute_lut(
    graph: Graph,
    context: Context,
    opened: Opened,
    space: LutSpace,
    random: Words,
    temperature: float,
) -> tuple[int, int, bool, int]:
    """Returns the last arguments for `close_gate`, and the work done."""
    move = _Attempt(graph, context, opened, space, random, temperature)
    has_on, has_off = seed_classes(graph, space.classes, context.care)
    literal, num_new, changed = TRUE if has_on else FALSE, 0, True
    if has_on and has_off:
        changed = _search(move)
        literal, num_new = _build(move) if changed else (2 * opened.gate, 0)
    own_work = (30 + graph.num_blocks * (10 + opened.tfo_size // 3)) << len(graph.pins)
    return literal, num_new, changed, common_work(graph, opened, 0) + own_work


@inlined
def _search(move: _Attempt) -> bool:
    """Try a wire, one exchange for each pin and perhaps two LUTs. False if none beats staying."""
    graph, context, opened, space, random, temperature = move
    num_pins = len(graph.pins)
    count = add_fanins(graph, opened.gate, space.pool, 0, random)
    for pin in range(num_pins):
        space.proposal[OUTER, pin] = space.pool[pin] if pin < count else FALSE
        space.proposal[INNER, pin] = FALSE
    stay = space.price[0] = _price(move) + STAY_PRICE * temperature
    regroups = has_room(graph, 1) and random_fraction(random) < REGROUP
    for attempt in range(1 + num_pins + regroups):
        count = add_fanins(graph, opened.gate, space.pool, 0, random)
        for pin in range(num_pins):
            space.proposal[OUTER, pin] = FALSE
        if attempt > num_pins:
            propose_regrouping(graph, space.pool, count, space.proposal, random)
        elif attempt:
            divisors = context.divisors[: opened.num_divisors]
            propose_exchange(graph, space.pool, count, divisors, space.proposal, random)
        _complete(move)
    return space.price[0] < stay


@inlined
def _complete(move: _Attempt) -> None:
    """Offer each way to give the proposal its last pin."""
    graph, context, opened, space, random, _ = move
    classes, proposal = space.classes, space.proposal
    depth, num_mixed = 0, 1
    while num_mixed and proposal[OUTER, depth] != FALSE:
        num_mixed = split(graph, classes, depth, num_mixed, proposal[OUTER, depth])
        depth += 1
    for pin in range(len(graph.pins)):
        proposal[OUTER, pin] *= pin < depth
        proposal[INNER, pin] *= num_mixed > 0
    inner_table, num_ways = np.uint64(0), 1
    space.found[0] = FALSE
    if proposal[INNER, 0] != FALSE:
        high, low = separating_entries(
            graph, classes, depth, num_mixed, proposal[INNER], space.sides, random
        )
        inner_table, num_ways = _random_table(move, high, low), int(depth > 0 and not high & low)
    elif num_mixed:
        num_ways = separating(
            graph, classes, depth, num_mixed, context.divisors, opened.num_divisors, space.found
        )
    for way in range(num_ways):
        proposal[OUTER, depth] = 2 * space.found[way]
        price = _price(move)
        if price < space.price[0]:
            space.price[0], space.inner_table[0] = price, inner_table
            for part in range(2):
                for pin in range(len(graph.pins)):
                    space.choice[part, pin] = proposal[part, pin]


@inlined
def _price(move: _Attempt) -> float:
    """The LUTs that the proposal needs or keeps alive, its negative slack, its pins, and noise."""
    graph, context, opened, space, random, temperature = move
    has_inner = np.int64(space.proposal[INNER, 0] != FALSE)
    has_outer = np.int64(space.proposal[OUTER, 1 - has_inner] != FALSE)  # a lone pin is a wire
    level, revived = 0, np.uint64(0)
    bias = gumbel_noise(random)
    for part in range(1 + has_inner):
        for pin in range(len(graph.pins)):
            node = at(space.proposal[part, pin] >> 1)
            level = max(level, graph.levels[node] + part + has_outer)
            revived |= context.revives[node]
            fanouts = graph.fanouts[node] if node >= graph.first_gate else MAX_FANOUTS
            bias += _PIN_PRICES[min(fanouts, MAX_FANOUTS)] * (node != 0)
    if level > opened.max_level:
        return np.inf
    negative_slack = max(0, level - opened.required_time)
    return (
        has_inner
        + has_outer
        + popcount(revived)
        + SLACK_PRICE * negative_slack
        + temperature * bias
    )


@inlined
def _build(move: _Attempt) -> tuple[int, int]:
    """Wire up the choice. Returns the literal that replaces the gate, and how many LUTs are new."""
    graph, context, opened, space, _, _ = move
    pins, num_new = space.choice[OUTER], int(space.choice[INNER, 0] != FALSE)
    if num_new:
        node, num_used = new_gate(graph, 0), 0
        graph.tables[node] = space.inner_table[0]
        for pin in range(len(graph.pins)):
            graph.fanins[node, pin] = space.choice[INNER, pin]
            num_used += pins[pin] != FALSE
        update_values(graph, node)
        pins[num_used] = 2 * node
    high, low = entries(graph, pins, context.care, ON), entries(graph, pins, context.care, OFF)
    if pins[1] == FALSE:
        return pins[0] ^ np.int64(high & np.uint64(1)), 0
    graph.tables[opened.gate] = _random_table(move, high, low)
    for pin in range(len(graph.pins)):
        graph.fanins[opened.gate, pin] = pins[pin]
    return 2 * opened.gate, num_new


@inlined
def _random_table(move: _Attempt, high: np.uint64, low: np.uint64) -> np.uint64:
    free = random_word(move.random) >> np.uint64(64 - (1 << len(move.graph.pins)))
    return high | free & ~low
