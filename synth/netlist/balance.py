"""Rebuilds trees of ANDs and of XORs so that late signals enter last.

A tree ends at gates with several fan-outs, so nothing is copied and the circuit never grows.
"""

import numpy as np
from numpy.typing import NDArray

from semsynth.base.bits import Bits, Ints, Words
from semsynth.base.kernel import inlined, integer, kernel
from semsynth.netlist import XOR, Netlist
from semsynth.netlist.hashing import Hashed, add_gate
from semsynth.netlist.netlist import Times, keeps_origin


@keeps_origin
def balance(netlist: Netlist, arrivals: Times = 0) -> Netlist:
    """An equivalent gate netlist that is no larger, and no later after these `arrivals`."""
    netlist = netlist.swept()
    fanins, tables = np.ascontiguousarray(netlist.fanins), netlist.tables
    kinds = np.append(np.zeros(netlist.first_gate, np.uint64), tables)
    continues = (kinds[fanins >> 1] == tables[:, None]) & (
        (tables == XOR)[:, None] | (fanins % 2 == 0)
    )
    is_inner = np.zeros(len(kinds), np.bool_)
    is_inner[fanins[continues] >> 1] = True
    is_inner &= np.equal(netlist.fanout_counts(), 1)
    nodes, copies = Hashed.like(netlist), netlist.literals
    nodes.levels[1 : netlist.first_gate] = arrivals
    _rebuild(nodes, fanins, tables, is_inner, copies, *np.zeros((2, len(kinds) + 1), np.int64))
    return nodes.finish(netlist.outputs_among(copies))


@kernel
def _rebuild(
    nodes: Hashed,
    fanins: Ints,
    tables: Words,
    is_inner: Bits,
    copies: Ints,
    stack: NDArray,
    heap: NDArray,
) -> None:
    first = nodes.first_gate
    for root in range(first, len(copies)):
        if is_inner[root]:
            continue
        stack[0], height, count, inverted = root, 1, 0, 0
        while height:
            height -= 1
            for literal in fanins[stack[height] - first]:
                if is_inner[literal >> 1]:
                    stack[height], inverted = literal >> 1, inverted ^ literal & 1
                    height += 1
                else:
                    _push(nodes, heap, count, copies[literal >> 1] ^ literal & 1)
                    count += 1
        for left in range(count, 1, -1):
            a, b = _pop(heap, left), _pop(heap, left - 1)
            _push(nodes, heap, left - 2, add_gate(nodes, a, b, integer(tables[root - first])))
        copies[root] = _pop(heap, 1) ^ inverted


@inlined
def _push(nodes: Hashed, heap: NDArray, place: int, literal: int) -> None:
    """Add to a binary heap of `place` literals, which has the lowest level on top."""
    key = integer(nodes.levels[literal >> 1]) << 32 | literal
    while place and heap[place - 1 >> 1] > key:
        heap[place] = heap[place - 1 >> 1]
        place = place - 1 >> 1
    heap[place] = key


@inlined
def _pop(heap: NDArray, count: int) -> int:
    top, key, place = heap[0], heap[count - 1], 0
    while 2 * place + 1 < count - 1:
        child = 2 * place + 1
        child += child + 1 < count - 1 and heap[child + 1] < heap[child]
        if heap[child] >= key:
            break
        heap[place], place = heap[child], child
    heap[place] = key
    return top & 0xFFFFFFFF
