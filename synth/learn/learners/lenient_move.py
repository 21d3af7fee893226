"""The move of the annealer that may leave rows wrong.

It cuts a signal from one of its readers, or from all, and simulates both values in the hole. The
rows that one value gets right and the other wrong say what the hole should hold. On offer are every
node, and every gate that joins a node to the old signal or to one of its two fan-ins. Each offer is
charged its wrong rows and the gates that it needs, and Boltzmann's distribution picks one.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from semsynth.bits import Ints, Words
from semsynth.block import WORDS_PER_BLOCK, filled, load, store
from semsynth.kernel import inlined, integer, popcount, random_below
from semsynth.netlist import AND, FALSE, XOR
from semsynth.netlist.simulate import evaluate_gate, literal_block
from semsynth.refine.pricing import gumbel_noise

MAX_NOISE = 8.0  # no draw of `gumbel_noise` is this large
WIRE = 0  # as a table: the offer is a node that exists
NUM_BASES = 3  # the nodes that a new gate may join another to
WRONG, CARE, OFF, BASES = range(4)  # vectors of `Scratch.masks`; each base has one


class Gates(NamedTuple):
    """Arrays by node. Each output is a buffer, which costs nothing and is never removed."""

    fanins: Ints
    tables: NDArray[np.int64]
    order: Ints  # the gates in use, each after its fan-ins, and then the free ones
    size: NDArray[np.int64]  # one number: how many are in use


class Scratch(NamedTuple):
    values: Words  # each node's, and then each node's again with the hole inverted
    masks: Words
    in_cone: NDArray[np.bool_]  # whether a node depends on the hole
    is_used: NDArray[np.bool_]
    upkeep: NDArray[np.float64]  # the cost of the gates that only using this node would keep
    nodes: Ints
    pins: Ints


@inlined
def count_rows(words: Words) -> int:
    total = 0
    for word in range(len(words)):
        total += popcount(words[word])
    return total


@inlined
def mark_wrong(values: Words, first_output: int, on: Words, care: Words, result: Words) -> None:
    for block in range(on.shape[1] // WORDS_PER_BLOCK):
        wrong = filled(0)
        for output in range(len(on)):
            differs = load(values, first_output + output, block) ^ load(on, output, block)
            wrong |= differs & load(care, output, block)
        store(result, 0, block, wrong)


@inlined
def cut(gates: Gates, hole: int, num_outputs: int, random: Words) -> int:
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
def _redirect(gates: Gates, node: int, literal: int) -> None:
    for reader in gates.order[: gates.size[0]]:
        for pin in range(2):
            if gates.fanins[reader, pin] >> 1 == node:
                gates.fanins[reader, pin] = literal ^ gates.fanins[reader, pin] & 1


@inlined
def _mark_used(gates: Gates, is_used: NDArray, num_outputs: int) -> None:
    """Mark the gates that lead to an output."""
    fanins, tables, order, size = gates
    first = len(tables) - len(order)
    for node in order[: size[0]]:
        is_used[node] = node < first + num_outputs
    for place in range(size[0] - 1, -1, -1):
        if is_used[order[place]]:
            is_used[fanins[order[place], 0] >> 1] = is_used[fanins[order[place], 1] >> 1] = True


@inlined
def open_hole(
    gates: Gates, scratch: Scratch, hole: int, signal: int, on: Words, care: Words, xor_cost: float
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
    mark_wrong(values, num_nodes + first, on, care, masks[CARE : CARE + 1])
    for block in range(num_blocks):
        wrong = load(masks, WRONG, block)
        matters = load(masks, CARE, block) ^ wrong
        store(masks, CARE, block, matters)
        store(masks, OFF, block, matters & ~(load(values, signal, block) ^ wrong))
        for base in range(NUM_BASES):
            value = load(values, _base(gates, signal, base), block)
            store(masks, BASES + base, block, matters & value)
    return num_divisors


@inlined
def _base(gates: Gates, signal: int, index: int) -> int:
    """The signal's two fan-ins, which are the constant if it is no gate, and then itself."""
    return gates.fanins[signal, index] >> 1 if index < 2 else integer(signal)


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
def choose(
    gates: Gates,
    scratch: Scratch,
    signal: int,
    num_divisors: int,
    price: float,
    xor_cost: float,
    temperature: float,
    random: Words,
) -> tuple[int, int, int, int]:
    """The offer drawn: a table, two literals, and whether to invert the result."""
    values, masks, upkeep = scratch.values, scratch.masks, scratch.upkeep
    num_rows = count_rows(masks[CARE])
    base_rows = count_rows(masks[BASES]), count_rows(masks[BASES + 1]), count_rows(masks[BASES + 2])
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
        for index in range(NUM_BASES):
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
            for kind in range(3):  # the node if the base is 1, the node if it is 0, or their XOR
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
def fill(
    gates: Gates,
    scratch: Scratch,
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
