"""The classes into which a LUT's pins split its care rows: one for each value of the pins.

Pins are enough for a LUT when no class is *mixed*, holding both on-rows and off-rows. Only mixed
classes are kept. Those left after `depth` pins are the vectors from 2 << depth on, in pairs of ON
and OFF, so the care rows themselves are vectors 2 and 3.
"""

import numpy as np

from semsynth.anneal.context import OFF, ON
from semsynth.anneal.graph import Graph, at, ones
from semsynth.base.bits import Ints, Words
from semsynth.base.block import Block, filled, load, nonzero_words, store
from semsynth.base.kernel import inlined, random_below


@inlined
def class_vector(depth: int, index: int) -> int:
    return (2 << depth) + 2 * index


@inlined
def seed_classes(graph: Graph, classes: Words, care: Words) -> tuple[bool, bool]:
    """Make the care rows the one class of depth 0. Returns whether it has on-rows, and off-rows."""
    has_on = has_off = 0
    for block in range(graph.num_blocks):
        on, off = load(care, ON, block), load(care, OFF, block)
        store(classes, class_vector(0, 0) + ON, block, on)
        store(classes, class_vector(0, 0) + OFF, block, off)
        has_on |= nonzero_words(on)
        has_off |= nonzero_words(off)
    return has_on != 0, has_off != 0


@inlined
def split(graph: Graph, classes: Words, depth: int, count: int, literal: int) -> int:
    """Split the `count` classes of `depth` by one more pin, and return how many are mixed."""
    num_mixed = 0
    for index in range(count):
        source = class_vector(depth, index)
        for side in range(2):
            target = class_vector(depth + 1, num_mixed)
            any_on = any_off = filled(0)
            for block in range(graph.num_blocks):
                rows = ones(graph, literal ^ side, block)
                on = load(classes, source + ON, block) & rows
                off = load(classes, source + OFF, block) & rows
                store(classes, target + ON, block, on)
                store(classes, target + OFF, block, off)
                any_on |= on
                any_off |= off
            num_mixed += (nonzero_words(any_on) != 0) & (nonzero_words(any_off) != 0)
    return num_mixed


@inlined
def separating(
    graph: Graph, classes: Words, depth: int, count: int, nodes: Ints, num_nodes: int, found: Ints
) -> int:
    """List in `found` the nodes that would leave no class mixed, and return how many."""
    # The first block alone rejects nearly all of them.
    for index in range(count):
        vector, num_found = class_vector(depth, index), 0
        on, off = load(classes, vector + ON, 0), load(classes, vector + OFF, 0)
        for place in range(num_nodes):
            node = found[at(num_found)] = nodes[at(place)]
            rows = load(graph.values, node, 0)
            num_found += _either_empty((rows ^ on) & (on | off), (rows ^ off) & (on | off))
        nodes, num_nodes = found, num_found
    for index in range(count if graph.num_blocks > 1 else 0):
        vector, num_found = class_vector(depth, index), 0
        for place in range(num_nodes):
            node = found[at(num_found)] = found[at(place)]
            unlike_on = unlike_off = filled(0)
            for block in range(graph.num_blocks):
                on, off = load(classes, vector + ON, block), load(classes, vector + OFF, block)
                rows = load(graph.values, node, block)
                unlike_on |= (rows ^ on) & (on | off)
                unlike_off |= (rows ^ off) & (on | off)
            num_found += _either_empty(unlike_on, unlike_off)
        num_nodes = num_found
    return num_nodes


@inlined
def _either_empty(a: Block, b: Block) -> bool:
    return (nonzero_words(a) == 0) | (nonzero_words(b) == 0)


@inlined
def entries(graph: Graph, pins: Ints, sets: Words, vector: int) -> np.uint64:
    """The entries of a LUT's table that a set of rows selects."""
    selected = np.uint64(0)
    for block in range(graph.num_blocks):
        a, b = ones(graph, pins[0], block), ones(graph, pins[1], block)
        for high in range(1 << len(graph.pins) - 2):
            rows = load(sets, vector, block)
            for pin in range(2, len(graph.pins)):
                rows &= ones(graph, pins[pin] ^ ~high >> pin - 2 & 1, block)
            for low in range(4):
                is_met = nonzero_words(rows & (a ^ filled(~low)) & (b ^ filled(~low >> 1))) != 0
                selected |= np.uint64(is_met) << np.uint64(4 * high + low)
    return selected


@inlined
def separating_entries(
    graph: Graph, classes: Words, depth: int, count: int, pins: Ints, sides: Words, random: Words
) -> tuple[np.uint64, np.uint64]:
    """Where a LUT on `pins` must be 1 and 0 to leave no class mixed. They overlap if none can.

    A class may have its on-rows at either value, so this two-colours a graph. `sides` is scratch.
    """
    for index in range(count):
        for side in range(2):
            sides[index, side] = entries(graph, pins, classes, class_vector(depth, index) + side)
        if sides[index, ON] & sides[index, OFF]:
            return sides[index, ON], sides[index, OFF]
    high = low = np.uint64(0)
    while count and not high & low:
        pick = count - 1
        for index in range(count):
            if (sides[index, ON] | sides[index, OFF]) & (high | low):
                pick = index
        a, b = sides[pick, ON], sides[pick, OFF]
        if a & low or b & high or (not (a & high or b & low) and random_below(random, 2)):
            a, b = b, a
        high, low = high | a, low | b
        count -= 1
        sides[pick, ON], sides[pick, OFF] = sides[count, ON], sides[count, OFF]
    return high, low
