"""The move for two-input gates: solve one gate again, in its context."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from semsynth.bits import Words
from semsynth.block import filled, folded, load, nonzero_words, store, zero_blocks
from semsynth.kernel import inlined, popcount, random_below, random_fraction, random_word
from semsynth.netlist import AND, FALSE, XOR
from semsynth.refine.context import OFF, ON, Context, Opened, close_gate, has_room, new_gate
from semsynth.refine.divisors import covering, covering_divisors, next_block, zero_on_some_row
from semsynth.refine.graph import Graph, Ints, at, ones, xor_ones

NONE = 0  # the table of a step that is not taken
REST = 2  # the vector of GateSpace.sets that follows ON and OFF
NOISE_SIZE = 4096
PARAMS = np.array([0.0, 0.5, 6, 0.3, 0.0, 0.0, 0.5, 0.3, 0.0, 0.3, 1, 0])
P_STAY, P_TWO, P_TRIES, P_XOR, P_FAN, P_LEVEL, P_OWN, P_XOUT, P_BONUS, P_OTHER, P_PEELS, P_X = (
    range(12)
)
LATE_PRICE = 1.2


class Step(NamedTuple):
    """`(operand op inner) ^ invert`, where inner is the step within or a last literal."""

    table: int
    operand: int
    invert: int


NO_STEP = Step(NONE, FALSE, 0)


class GateSpace(NamedTuple):
    has_xor: bool
    sets: Words
    covers: Ints
    firsts: Ints
    seconds: Ints
    buckets: Ints
    hashes: Words
    noise: NDArray[np.float64]
    fan: NDArray[np.float64]
    price: NDArray[np.float64]
    choice: NDArray[np.int64]
    params: NDArray[np.float64]

    @classmethod
    def for_graph(cls, graph: Graph, has_xor: bool) -> "GateSpace":
        capacity = len(graph.order)
        return cls(
            has_xor,
            zero_blocks(3, graph.num_blocks),
            *np.zeros((3, capacity + 1), np.int32),
            np.zeros(4 << capacity.bit_length(), np.int32),
            np.zeros(capacity, np.uint64),
            np.log(-np.log((np.arange(NOISE_SIZE) + 0.5) / NOISE_SIZE)),
            np.log(1.0 + np.arange(64)),
            np.zeros(1),
            np.zeros(7, np.int64),
            PARAMS.copy(),
        )


class Move(NamedTuple):
    graph: Graph
    context: Context
    opened: Opened
    space: GateSpace
    random: Words
    temperature: float


@inlined
def gate_move(
    graph: Graph,
    context: Context,
    opened: Opened,
    space: GateSpace,
    random: Words,
    temperature: float,
) -> bool:
    move = Move(graph, context, opened, space, random, temperature)
    gate = opened.gate
    a, b = graph.fanins[gate, 0], graph.fanins[gate, 1]
    stay = _price(move, NO_STEP, Step(AND, np.int64(a), 0), b) + space.params[P_STAY]
    space.price[0] = stay
    for attempt in range(1 + np.int64(space.params[P_PEELS])):
        outer = NO_STEP
        if attempt:
            if not has_room(graph, 1) or random_fraction(random) >= space.params[P_TWO]:
                continue
            outer = _peel(move)
            if outer.table == NONE:
                continue
        else:
            for block in range(graph.num_blocks):
                store(space.sets, ON, block, load(context.care, ON, block))
                store(space.sets, OFF, block, load(context.care, OFF, block))
        _solve(move, outer)
    changed = space.price[0] < stay
    literal, num_new = _build(move) if changed else (2 * gate, 0)
    close_gate(graph, context, opened, literal, num_new, changed)
    return changed


@inlined
def _peel(move: Move) -> Step:
    """Choose an outer gate and its operand, and leave in `sets` what its other operand must be."""
    graph, context, opened, space, random, _ = move
    operand = graph.fanins[opened.gate, random_below(random, 2)]
    if operand >> 1 >= graph.first_gate and random_fraction(random) < 0.5:
        operand = graph.fanins[operand >> 1, random_below(random, 2)]
    if space.has_xor and random_fraction(random) < space.params[P_XOUT]:
        unknown = filled(0)
        for block in range(graph.num_blocks):
            on, off = load(context.care, ON, block), load(context.care, OFF, block)
            one, zero = ones(graph, operand, block), ones(graph, operand ^ 1, block)
            store(space.sets, ON, block, on & zero | off & one)
            store(space.sets, OFF, block, on & one | off & zero)
            unknown |= (on | off) & ~(one | zero)
        return Step(NONE if nonzero_words(unknown) else XOR, np.int64(operand), 0)
    invert = np.int64(random_fraction(random) < space.params[P_OTHER])
    if (
        next_block(graph, context.care, ON ^ invert, 0) == graph.num_blocks
        or next_block(graph, context.care, OFF ^ invert, 0) == graph.num_blocks
    ):
        return NO_STEP
    if (
        invert == 0
        and graph.tables[opened.gate] == AND
        and random_fraction(random) < space.params[P_OWN]
    ):
        operand = graph.fanins[opened.gate, random_below(random, 2)]
    else:
        count = covering_divisors(
            graph, context.divisors, opened.num_divisors, context.care, ON ^ invert, space.covers
        )
        count = zero_on_some_row(
            graph, space.covers, count, context.care, OFF ^ invert, space.firsts, random
        )
        if count == 0:
            return NO_STEP
        operand = space.firsts[random_below(random, count)]
    for block in range(graph.num_blocks):
        off = load(context.care, OFF ^ invert, block)
        store(space.sets, ON, block, load(context.care, ON ^ invert, block))
        store(space.sets, OFF, block, off & ~ones(graph, operand ^ 1, block))
    return Step(AND, np.int64(operand), invert)


@inlined
def _solve(move: Move, outer: Step) -> None:
    """Offer the constants, wires and single gates that fit `sets`."""
    graph, _, opened, space, random, _ = move
    for invert in range(2):
        if next_block(graph, space.sets, ON ^ invert, 0) == graph.num_blocks:
            _offer(move, outer, NO_STEP, FALSE ^ invert)
            return
    for invert in range(2):
        _solve_and(move, outer, invert)
    if space.has_xor and (
        graph.tables[opened.gate] == XOR or random_fraction(random) < space.params[P_XOR]
    ):
        _solve_xor(move, outer)


@inlined
def _solve_and(move: Move, outer: Step, invert: int) -> None:
    """Both operands cover the on-rows, and on any off-row one of them is 0."""
    graph, context, opened, space, random, _ = move
    sets, on, off = space.sets, ON ^ invert, OFF ^ invert
    num_covers = covering_divisors(
        graph, context.divisors, opened.num_divisors, sets, on, space.covers
    )
    num_firsts = zero_on_some_row(graph, space.covers, num_covers, sets, off, space.firsts, random)
    for tried in range(min(num_firsts, np.int64(space.params[P_TRIES]))):
        pick = tried + random_below(random, num_firsts - tried)
        first, space.firsts[pick] = space.firsts[pick], space.firsts[tried]
        for block in range(graph.num_blocks):
            store(sets, REST, block, load(sets, off, block) & ~ones(graph, first ^ 1, block))
        block = next_block(graph, sets, REST, 0)
        if block == graph.num_blocks:
            _offer(move, outer, NO_STEP, first ^ invert)
            continue
        count = covering(graph, space.covers, num_covers, 1, sets, REST, block, space.seconds)
        for index in range(count):
            _offer(move, outer, Step(AND, np.int64(first), invert), space.seconds[index])


@inlined
def _solve_xor(move: Move, outer: Step) -> None:
    """Hash each divisor on the care rows, up to inversion, and look up the partner it needs."""
    graph, context, opened, space, _, _ = move
    sets = space.sets
    near, far = next_block(graph, sets, ON, 0), next_block(graph, sets, OFF, 0)
    if near == far:
        far = (near + 1) % graph.num_blocks
    near_care = load(sets, ON, near) | load(sets, OFF, near)
    far_care = load(sets, ON, far) | load(sets, OFF, far) if far != near else filled(0)
    inversion = folded(near_care ^ far_care)
    target = folded(load(sets, ON, near) ^ load(sets, ON, far) & far_care)
    for index in range(1, opened.num_divisors):
        node = context.divisors[at(index)]
        own = folded(
            ones(graph, 2 * node, near) & near_care ^ ones(graph, 2 * node, far) & far_care
        )
        space.hashes[at(index)] = own
        space.buckets[_bucket(space, own, inversion)] = index
        other = space.buckets[_bucket(space, own ^ target, inversion)]
        mismatch = space.hashes[at(other)] ^ own ^ target
        if ((mismatch == 0) | (mismatch == inversion)) & (other < index) & (other > 0):
            a, b = 2 * node, 2 * context.divisors[other] + (mismatch != 0)
            if _xor_fits(graph, sets, a, b):
                _offer(move, outer, Step(XOR, a, b & 1), b & ~1)


@inlined
def _bucket(space: GateSpace, hashed: np.uint64, inversion: np.uint64) -> np.uint64:
    mixed = min(hashed, hashed ^ inversion) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)
    return mixed * np.uint64(len(space.buckets)) >> np.uint64(32)


@inlined
def _xor_fits(graph: Graph, sets: Words, a: int, b: int) -> bool:
    for block in range(graph.num_blocks):
        wrong = load(sets, ON, block) & ~xor_ones(graph, a, b, block)
        if nonzero_words(wrong | load(sets, OFF, block) & ~xor_ones(graph, a, b ^ 1, block)):
            return False
    return True


@inlined
def _price(move: Move, outer: Step, inner: Step, last: int) -> float:
    graph, context, opened, space, random, temperature = move
    a, b, c = at(outer.operand >> 1), at(inner.operand >> 1), at(last >> 1)
    has_outer, has_inner = np.int64(outer.table != NONE), np.int64(inner.table != NONE)
    level = max(graph.levels[a], max(graph.levels[b], graph.levels[c]) + has_inner) + has_outer
    if level > opened.max_level:
        return np.inf
    gates = (
        has_outer
        + has_inner
        + popcount(context.revives[a] | context.revives[b] | context.revives[c])
    )
    noise = space.noise[random_word(random) % np.uint64(NOISE_SIZE)]
    fan = space.fan[min(63, graph.readers[b])] * has_inner + space.fan[min(63, graph.readers[c])]
    if has_outer:
        fan = (fan + space.fan[min(63, graph.readers[a])]) * (2 / 3)
    return (
        gates
        + LATE_PRICE * max(0, level - opened.deadline)
        + temperature
        * (
            noise
            - fan * space.params[P_FAN]
            + level * space.params[P_LEVEL]
            - has_outer * space.params[P_BONUS]
        )
    )


@inlined
def _offer(move: Move, outer: Step, inner: Step, last: int) -> None:
    graph, _, opened, space, _, _ = move
    if outer.table != NONE and inner.table == NONE:
        if last >> 1 == 0:
            return
        outer, inner = NO_STEP, outer
    price = _price(move, outer, inner, last)
    if price < space.price[0]:
        a, b = graph.fanins[opened.gate, 0] >> 1, graph.fanins[opened.gate, 1] >> 1
        c, d = inner.operand >> 1, last >> 1
        if (
            outer.table == NONE
            and inner.table == graph.tables[opened.gate]
            and min(a, b) == min(c, d)
            and max(a, b) == max(c, d)
        ):
            return
        space.price[0] = price
        space.choice[0], space.choice[1], space.choice[2] = outer
        space.choice[3], space.choice[4], space.choice[5] = inner
        space.choice[6] = last


@inlined
def _build(move: Move) -> tuple[int, int]:
    graph, _, opened, space, _, _ = move
    literal, num_new = space.choice[6], np.int64(space.choice[0] != NONE)
    for start in (3, 0):
        if space.choice[start] != NONE:
            node = new_gate(graph, 0) if start == 3 and num_new else opened.gate
            graph.tables[node] = space.choice[start]
            graph.fanins[node, 0], graph.fanins[node, 1] = space.choice[start + 1], literal
            literal = 2 * node + space.choice[start + 2]
    return literal, num_new
