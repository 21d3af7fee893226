"""An annealer that may leave rows wrong: it minimises wrong rows + price * gates.

A move cuts a signal from one of its readers, or from all, and simulates both values in the hole.
The rows that one value gets right and the other wrong say what the hole should hold. On offer are
every node, and every gate that joins a node to the old signal or to one of its two fan-ins. Each
offer is charged its wrong rows and the gates that it needs, and Boltzmann's distribution picks one.
So a move may add a gate, change one, or drop a whole branch that serves too few rows.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from semsynth.bits import Ints, Words
from semsynth.block import (
    ROWS_PER_BLOCK,
    WORDS_PER_BLOCK,
    as_blocks,
    filled,
    load,
    store,
    zero_blocks,
)
from semsynth.kernel import inlined, kernel, popcount, random_below, random_state
from semsynth.netlist import AND, FALSE, TRUE, XOR, Builder, Netlist
from semsynth.netlist.simulate import evaluate_gate, literal_block
from semsynth.refine.pricing import gumbel_noise
from semsynth.spec import Table

SPARE_GATES = 64  # beyond twice the start's, as room to grow
MAX_NOISE = 8.0  # no draw of `gumbel_noise` is this large
OFFERS_PER_NODE = 8.0
SURCHARGE_STEP = 1.005  # for each move
WIRE = 0  # as a table: the offer is a node that exists

WRONG, CARE, OFF, BASES = range(4)  # vectors of `_Scratch.masks`; the last starts three


class _Gates(NamedTuple):
    """Arrays by node. Each output is a buffer, which costs nothing and is never removed."""

    fanins: Ints
    tables: NDArray[np.int64]
    order: Ints  # the gates in use, each after its fan-ins, and then the free ones
    size: NDArray[np.int64]  # one number: how many are in use


class _Scratch(NamedTuple):
    values: Words  # each node's, and then each node's again with the hole inverted
    masks: Words
    in_cone: NDArray[np.bool_]  # whether a node depends on the hole
    is_used: NDArray[np.bool_]
    upkeep: NDArray[np.float64]  # the cost of the gates that only using this node would keep
    nodes: Ints
    pins: Ints


def anneal(
    start: Netlist,
    table: Table,
    rng: np.random.Generator,
    *,
    prices: tuple[float, float],
    heats: tuple[float, float],
    work: float,
    xor_cost: float,
    max_cost: float = np.inf,
) -> Netlist:
    """The circuit met that is best at the last price, which is reached gradually from the first.

    A price is in wrong rows for each AND gate, and a row is wrong if any output is. Heat changes in
    the same way; near 1, useless gates come as fast as they go. While the gates cost more than
    `max_cost` their price rises, and such a circuit is returned only if no other is met.
    """
    first, num_outputs = start.first_gate, len(start.outputs)
    size = start.size + num_outputs
    num_nodes = first + size + start.size + SPARE_GATES
    # The buffers take the lowest numbers after the inputs, and come last in the order.
    fanins = np.zeros((num_nodes, 2), np.int32)
    fanins[first : first + size] = np.vstack(
        [np.stack([start.outputs, np.full(num_outputs, TRUE)], axis=1), start.fanins]
    )
    fanins[fanins >= 2 * first] += 2 * num_outputs
    tables = np.full(num_nodes, AND, np.int64)
    tables[first + num_outputs : first + size] = start.tables
    order = np.arange(first, num_nodes, dtype=np.int32)
    order[:size] = np.roll(order[:size], -num_outputs)
    gates = _Gates(fanins, tables, order, np.array([size]))
    best = _Gates(*(array.copy() for array in gates))

    on, care = as_blocks(table.on), as_blocks(table.care)
    num_blocks = on.shape[1] // WORDS_PER_BLOCK
    scratch = _Scratch(
        values=zero_blocks(2 * num_nodes, num_blocks),
        masks=zero_blocks(BASES + 3, num_blocks),
        in_cone=np.zeros(num_nodes, np.bool_),
        is_used=np.zeros(num_nodes, np.bool_),
        upkeep=np.zeros(num_nodes),
        nodes=np.zeros(num_nodes, np.int32),
        pins=np.zeros(2, np.int32),
    )
    scratch.values[1:first, : table.inputs.shape[1]] = table.inputs
    settings = map(float, (*prices, *heats, xor_cost, max_cost, work))
    _anneal(gates, best, scratch, on, care, random_state(int(rng.integers(1 << 62))), *settings)

    builder = Builder(start.num_inputs)
    copies = dict(enumerate([FALSE, *builder.inputs]))
    for node in best.order[: best.size[0]].tolist():
        a, b = (copies[pin >> 1] ^ pin & 1 for pin in best.fanins[node].tolist())
        copies[node] = builder.and_(a, b) if best.tables[node] == AND else builder.xor(a, b)
    return builder.finish(copies[first + output] for output in range(num_outputs))


def xor_cost(xor: bool) -> float:
    """What an XOR costs in AND gates, if the target has XOR gates and if not."""
    return 1.0 if xor else 3.0


def move_work(num_inputs: int, num_rows: int, num_gates: int) -> float:
    """The work of one move."""
    return _move_work.py_func(num_inputs + num_gates, num_gates, -(-num_rows // ROWS_PER_BLOCK))


@kernel
def _anneal(
    gates: _Gates,
    best: _Gates,
    scratch: _Scratch,
    on: Words,
    care: Words,
    random: Words,
    first_price: float,
    last_price: float,
    first_heat: float,
    last_heat: float,
    xor_cost: float,
    max_cost: float,
    work: float,
) -> None:
    fanins, tables, order, size = gates
    values, masks = scratch.values, scratch.masks
    num_blocks, first = on.shape[1] // WORDS_PER_BLOCK, len(tables) - len(order)
    for node in order[: size[0]]:
        evaluate_gate(values, 2, tables[node], fanins[node], node, num_blocks)
    least, spent, surcharge = (np.inf, np.inf), 0.0, 1.0
    while spent < work and size[0] < len(order):
        _mark_wrong(values, first, on, care, masks[WRONG : WRONG + 1])
        cost = -float(len(on))
        for node in order[: size[0]]:
            cost += xor_cost if tables[node] == XOR else 1.0
        score = max(0.0, cost - max_cost), _count(masks[WRONG]) + last_price * cost
        surcharge = surcharge * SURCHARGE_STEP if score[0] else max(1.0, surcharge / SURCHARGE_STEP)
        surcharge = min(surcharge, on.size * 64 / last_price)  # one gate for all the rows
        if score <= least:
            least, best.size[0] = score, size[0]
            for place in range(size[0]):
                node = best.order[place] = order[place]
                best.fanins[node, 0], best.fanins[node, 1] = fanins[node, 0], fanins[node, 1]
                best.tables[node] = tables[node]

        hole = order[size[0]]
        signal = _cut(gates, hole, len(on), random)
        num_divisors = _open(gates, scratch, hole, signal, on, care, xor_cost)
        price = surcharge * first_price * (last_price / first_price) ** (spent / work)
        heat = first_heat * (last_heat / first_heat) ** (spent / work)
        room = min(1.0, 2 * (len(order) - size[0]) / SPARE_GATES)  # a swollen circuit cools down
        temperature = room * heat / np.log(OFFERS_PER_NODE * num_divisors)
        offer = _choose(gates, scratch, signal, num_divisors, price, xor_cost, temperature, random)
        spent += _move_work(num_divisors, size[0], num_blocks)
        _fill(gates, scratch, hole, signal, offer, num_divisors, len(on))


@inlined
def _move_work(num_divisors: int, num_gates: int, num_blocks: int) -> float:
    """About how many nanoseconds a move takes."""
    return 400 + num_divisors * (20 + 1.5 * num_blocks) + num_gates * (12 + num_blocks)


@inlined
def _count(words: Words) -> int:
    total = 0
    for word in range(len(words)):
        total += popcount(words[word])
    return total


@inlined
def _mark_wrong(values: Words, first_output: int, on: Words, care: Words, result: Words) -> None:
    for block in range(on.shape[1] // WORDS_PER_BLOCK):
        wrong = filled(0)
        for output in range(len(on)):
            differs = load(values, first_output + output, block) ^ load(on, output, block)
            wrong |= differs & load(care, output, block)
        store(result, 0, block, wrong)


@inlined
def _cut(gates: _Gates, hole: int, num_outputs: int, random: Words) -> int:
    """Make a random pin read the hole, and half the time all pins that read the same gate."""
    fanins, tables, order, size = gates
    first = len(tables) - len(order)
    reader = order[random_below(random, size[0])]
    pin = random_below(random, 2) if reader >= first + num_outputs else 0
    signal = fanins[reader, pin] >> 1
    fanins[reader, pin] = 2 * hole | fanins[reader, pin] & 1
    if signal >= first and random_below(random, 2):
        _redirect(gates, signal, 2 * hole)
    return signal


@inlined
def _redirect(gates: _Gates, node: int, literal: int) -> None:
    for reader in gates.order[: gates.size[0]]:
        for pin in range(2):
            if gates.fanins[reader, pin] >> 1 == node:
                gates.fanins[reader, pin] = literal ^ gates.fanins[reader, pin] & 1


@inlined
def _mark_used(gates: _Gates, is_used: NDArray, num_outputs: int) -> None:
    """Mark the gates that lead to an output."""
    fanins, tables, order, size = gates
    first = len(tables) - len(order)
    for node in order[: size[0]]:
        is_used[node] = node < first + num_outputs
    for place in range(size[0] - 1, -1, -1):
        if is_used[order[place]]:
            is_used[fanins[order[place], 0] >> 1] = is_used[fanins[order[place], 1] >> 1] = True


@inlined
def _open(
    gates: _Gates,
    scratch: _Scratch,
    hole: int,
    signal: int,
    on: Words,
    care: Words,
    xor_cost: float,
) -> int:
    """Find what the hole should hold. Lists the nodes that may fill it, and returns how many."""
    fanins, tables, order, size = gates
    values, masks, in_cone, is_used, upkeep, nodes, pins = scratch
    num_nodes, num_blocks = len(tables), on.shape[1] // WORDS_PER_BLOCK
    first = num_divisors = num_nodes - len(order)
    for node in range(first):
        nodes[node] = node
    for block in range(num_blocks):
        store(values, num_nodes + hole, block, ~load(values, signal, block))
    _mark_used(gates, is_used, len(on))
    in_cone[hole], unread = True, 0.0
    for node in order[: size[0]]:
        a, b = fanins[node, 0], fanins[node, 1]
        # Outputs are simulated in any case, as all of them are compared.
        in_cone[node] = in_cone[a >> 1] or in_cone[b >> 1] or node < first + len(on)
        upkeep[node] = 0
        if in_cone[node]:
            pins[0] = a + 2 * num_nodes * in_cone[a >> 1]
            pins[1] = b + 2 * num_nodes * in_cone[b >> 1]
            evaluate_gate(values, 2, tables[node], pins, num_nodes + node, num_blocks)
            continue
        nodes[num_divisors] = node
        num_divisors += 1
        if not is_used[node]:
            cost = xor_cost if tables[node] == XOR else 1.0
            unread += cost
            upkeep[node] = min(unread, cost + upkeep[a >> 1] + upkeep[b >> 1])
    _mark_wrong(values, num_nodes + first, on, care, masks[CARE : CARE + 1])
    for block in range(num_blocks):
        wrong = load(masks, WRONG, block)
        matters = load(masks, CARE, block) ^ wrong
        store(masks, CARE, block, matters)
        store(masks, OFF, block, matters & ~(load(values, signal, block) ^ wrong))
        for base in range(3):
            value = load(values, _base(gates, signal, base), block)
            store(masks, BASES + base, block, matters & value)
    return num_divisors


@inlined
def _base(gates: _Gates, signal: int, index: int) -> int:
    """The signal's two fan-ins, which are the constant if it is no gate, and then itself."""
    return gates.fanins[signal, index] >> 1 if index < 2 else np.int64(signal)


@inlined
def _rights(value: Words, masks: Words) -> tuple[int, tuple[int, int, int]]:
    """On how many of the rows that matter a value is right, and on how many where a base is 1."""
    everywhere = first = second = third = 0
    for word in range(len(value)):
        right = value[word] ^ masks[OFF, word]
        everywhere += popcount(right & masks[CARE, word])
        first += popcount(right & masks[BASES, word])
        second += popcount(right & masks[BASES + 1, word])
        third += popcount(right & masks[BASES + 2, word])
    return everywhere, (first, second, third)


@inlined
def _choose(
    gates: _Gates,
    scratch: _Scratch,
    signal: int,
    num_divisors: int,
    price: float,
    xor_cost: float,
    temperature: float,
    random: Words,
) -> tuple[int, int, int, int]:
    """The offer drawn: a table, two literals, and whether to invert the result."""
    values, masks, upkeep = scratch.values, scratch.masks, scratch.upkeep
    num_rows = _count(masks[CARE])
    base_rows = _count(masks[BASES]), _count(masks[BASES + 1]), _count(masks[BASES + 2])
    num_off, base_off = _rights(values[0], masks)
    offer, least = (WIRE, 2 * signal, FALSE, 0), upkeep[signal] + temperature * gumbel_noise(random)
    kept = _rights(values[signal], masks)[0]
    worth, reach = 1 / price, MAX_NOISE * temperature
    for node in scratch.nodes[:num_divisors]:
        right, base_right = _rights(values[node], masks)
        charge = upkeep[node] + worth * (kept - max(right, num_rows - right))
        if charge - reach < least and node != signal:
            charge += temperature * gumbel_noise(random)
            if charge < least:
                offer, least = (WIRE, 2 * node, FALSE, int(2 * right < num_rows)), charge
        for index in range(3):
            base = _base(gates, signal, index)
            # Where the base is 1 and where it is 0: the rows, those that want 0, those got right.
            rows = base_rows[index], num_rows - base_rows[index]
            off = base_off[index], num_off - base_off[index]
            good = base_right[index], right - base_right[index]
            as_xor = rows[0] - good[0] + good[1]
            scores = (
                max(good[0], rows[0] - good[0]) + max(off[1], rows[1] - off[1]),
                max(good[1], rows[1] - good[1]) + max(off[0], rows[0] - off[0]),
                max(as_xor, num_rows - as_xor),
            )
            fixed = min(upkeep[signal], upkeep[base] + upkeep[node]) + worth * kept
            if fixed + 1 - worth * max(scores) - reach >= least or not (node and base):
                continue
            for kind in range(3):
                charge = fixed + (xor_cost if kind == 2 else 1.0) - worth * scores[kind]
                charge += temperature * gumbel_noise(random)
                if charge < least and node != base:
                    least = charge
                    if kind == 2:
                        offer = XOR, 2 * base, 2 * node, int(2 * as_xor < num_rows)
                    else:
                        otherwise = int(2 * off[1 - kind] < rows[1 - kind])
                        inverted = int(2 * good[kind] < rows[kind]) ^ otherwise
                        offer = AND, 2 * base + kind, 2 * node + inverted, otherwise
    return offer


@inlined
def _fill(
    gates: _Gates,
    scratch: _Scratch,
    hole: int,
    signal: int,
    offer: tuple[int, int, int, int],
    num_divisors: int,
    num_outputs: int,
) -> None:
    """Put the offer in the hole, update the cone, and free the gates that nothing reads."""
    fanins, tables, order, size = gates
    values, masks, in_cone, is_used, _, nodes, _ = scratch
    num_nodes, num_blocks = len(tables), values.shape[1] // WORDS_PER_BLOCK
    first = num_nodes - len(order)
    table, literal, other, inverted = offer
    if table != WIRE:
        fanins[hole, 0], fanins[hole, 1], tables[hole] = literal, other, table
        evaluate_gate(values, 2, table, fanins[hole], hole, num_blocks)
        literal = 2 * hole
    literal ^= inverted
    _redirect(gates, hole, literal)
    if literal == 2 * signal:
        return
    for block in range(num_blocks):
        store(
            masks, CARE, block, literal_block(values, literal, block) ^ load(values, signal, block)
        )

    # The divisors, the hole and then the cone are in order, whichever divisors were chosen.
    end = num_divisors
    nodes[end] = hole
    for node in order[: size[0]]:
        if in_cone[node]:
            end += 1
            nodes[end] = node
            for block in range(num_blocks):
                old = load(values, node, block)
                change = (old ^ load(values, num_nodes + node, block)) & load(masks, CARE, block)
                store(values, node, block, old ^ change)
    size[0] += 1
    for place in range(size[0]):
        order[place] = nodes[first + place]
    _mark_used(gates, is_used, num_outputs)
    live = 0
    for place in range(size[0]):
        node = order[place]
        if is_used[node]:
            order[place], order[live] = order[live], node
            live += 1
    size[0] = live
