"""An annealer that may leave rows wrong: it minimises wrong rows + price * gates.

A move may add a gate, change one, or drop a whole branch that serves too few rows. Unlike the
annealer in `refine`, it needs no right circuit to start from, and spends nothing on wrong labels.
"""

from copy import deepcopy

import numpy as np

from semsynth.bits import Words
from semsynth.block import ROWS_PER_BLOCK, WORDS_PER_BLOCK, as_blocks, zero_blocks
from semsynth.kernel import inlined, kernel, random_state
from semsynth.learn.learners.lenient_move import (
    BASES,
    NUM_BASES,
    WRONG,
    Gates,
    Scratch,
    choose,
    count_rows,
    cut,
    fill,
    mark_wrong,
    open_hole,
)
from semsynth.netlist import AND, FALSE, TRUE, XOR, Builder, Netlist
from semsynth.netlist.simulate import evaluate_gate
from semsynth.spec import Table

SPARE_GATES = 64  # beyond twice the start's, as room to grow
OFFERS_PER_NODE = 8.0  # about; the more offers, the lower the temperature for the same heat
SURCHARGE_STEP = 1.005  # for each move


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
    gates = Gates(fanins, tables, order, np.array([size]))
    best = deepcopy(gates)

    on, care = as_blocks(table.on), as_blocks(table.care)
    num_blocks = on.shape[1] // WORDS_PER_BLOCK
    scratch = Scratch(
        values=zero_blocks(2 * num_nodes, num_blocks),
        masks=zero_blocks(BASES + NUM_BASES, num_blocks),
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


def xor_gates(xor: bool) -> float:
    """What an XOR costs in AND gates, if the target has XOR gates and if not."""
    return 1.0 if xor else 3.0


def move_work(num_inputs: int, num_rows: int, num_gates: int) -> float:
    """The work of one move."""
    return _move_work.py_func(num_inputs + num_gates, num_gates, -(-num_rows // ROWS_PER_BLOCK))


@kernel
def _anneal(
    gates: Gates,
    best: Gates,
    scratch: Scratch,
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
        mark_wrong(values, first, on, care, masks[WRONG : WRONG + 1])
        cost = -float(len(on))
        for node in order[: size[0]]:
            cost += xor_cost if tables[node] == XOR else 1.0
        score = max(0.0, cost - max_cost), count_rows(masks[WRONG]) + last_price * cost
        surcharge = surcharge * SURCHARGE_STEP if score[0] else max(1.0, surcharge / SURCHARGE_STEP)
        surcharge = min(surcharge, on.size * 64 / last_price)  # one gate for all the rows
        if score <= least:
            least, best.size[0] = score, size[0]
            for place in range(size[0]):
                node = best.order[place] = order[place]
                best.fanins[node, 0], best.fanins[node, 1] = fanins[node, 0], fanins[node, 1]
                best.tables[node] = tables[node]

        hole = order[size[0]]
        signal = cut(gates, hole, len(on), random)
        num_divisors = open_hole(gates, scratch, hole, signal, on, care, xor_cost)
        price = surcharge * first_price * (last_price / first_price) ** (spent / work)
        heat = first_heat * (last_heat / first_heat) ** (spent / work)
        room = min(1.0, 2 * (len(order) - size[0]) / SPARE_GATES)  # a swollen circuit cools down
        temperature = room * heat / np.log(OFFERS_PER_NODE * num_divisors)
        offer = choose(gates, scratch, signal, num_divisors, price, xor_cost, temperature, random)
        spent += _move_work(num_divisors, size[0], num_blocks)
        fill(gates, scratch, hole, signal, offer, num_divisors, len(on))


@inlined
def _move_work(num_divisors: int, num_gates: int, num_blocks: int) -> float:
    """About how many nanoseconds a move takes."""
    return 400 + num_divisors * (20 + 1.5 * num_blocks) + num_gates * (12 + num_blocks)
