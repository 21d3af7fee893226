"""Turns a bound on delay into prices, in the manner of Lagrangian relaxation.

The annealer minimises area plus a multiple of the smooth delay (see `timing`). A node's *weight* is
its share of the outputs' path sums, times that multiple. So a move that multiplies the node's path
sum by some factor costs the weight times that factor, whether it does so by a slower cell or by a
greater load. The multiple rises while the true delay is over the bound, and falls while it is not.
"""

import math
from typing import NamedTuple

import numpy as np

from semsynth.anneal.graph import COST_PER_GATE, Graph
from semsynth.base.bits import Ints, Words
from semsynth.base.kernel import inlined, integer, random_below, subroutine
from semsynth.targets.cells.library import PICOSECONDS, Floats
from semsynth.targets.cells.tags import Tags, kind_of
from semsynth.targets.cells.timing import (
    Timer,
    Times,
    Wiring,
    add_loads,
    end_node,
    propagate,
    tail,
    worst_load,
)

# The strain is how many percent of area a percent of delay is worth.
FIRST_STRAIN, MIN_STRAIN, MAX_STRAIN = 0.5, 0.02, 8.0
STRAIN_STEP = 1.04  # at each review
RELATIVE_SHARPNESS = 40  # a path that is a 40th of the delay shorter weighs 1/e as much
MAX_EXCESS = 2.0  # in such steps; the strain also follows the excess over the bound at once
OVERLOAD_PRICE = 1.5  # in two-input NANDs, for each pin beyond the limit of its net's driver
OVERLOAD_SLACK = 1 << 32  # so that no delay is as bad as an overloaded net
LOAD_WORK, TIMING_WORK = 25, 260  # nanoseconds for a cell, roughly

SHARPNESS, STRAIN, DELAY = range(3)  # places in Prices.state


class Prices(NamedTuple):
    tags: Tags
    timer: Timer
    areas: Floats  # for each kind, in two-input NANDs
    pin_load: float  # of a usual pin, with its wire
    max_delay: float
    times: Times  # with two more nodes, for trials
    weights: Floats  # [node, edge]
    fanouts: Ints  # the graph's, at the last review
    repeaters: Ints  # for each node, one of the buffers and inverters that then read it, or 0
    state: Floats


@subroutine
def review(graph: Graph, prices: Prices, random: Words) -> tuple[tuple[int, int, int], int]:
    """Time the circuit, and set all prices afresh. Returns its score, and the work done."""
    timer, times, order = prices.timer, prices.times, graph.order[: graph.num_nodes[0]]
    area, depth = 0.0, 0
    for node in order:
        prices.fanouts[node], prices.repeaters[node] = graph.fanouts[node], 0
        if node >= graph.first_gate:
            kind = times.kinds[node] = kind_of(prices.tags, graph.fanins[node], graph.tables[node])
            area, depth = area + prices.areas[kind], max(depth, graph.levels[node])
            source = graph.fanins[node, 0] >> 1
            if timer.num_pins[kind] == 1 and (
                not prices.repeaters[source] or random_below(random, 2)
            ):
                prices.repeaters[source] = node
    wiring = Wiring(graph.first_gate, order, graph.fanins, graph.outputs)
    negative_slack, work = OVERLOAD_SLACK * add_loads(timer, times, wiring), LOAD_WORK
    if is_timed(prices):
        if not prices.state[DELAY]:
            prices.state[DELAY] = propagate(timer, times, wiring, 0.0)
        scale = max(prices.state[DELAY], prices.max_delay / 2, 1e-6)
        sharpness = prices.state[SHARPNESS] = RELATIVE_SHARPNESS / scale
        delay = prices.state[DELAY] = propagate(timer, times, wiring, sharpness)
        late = max(0, picoseconds(delay) - picoseconds(prices.max_delay))
        strain = prices.state[STRAIN] * (STRAIN_STEP if late else 1 / STRAIN_STEP)
        prices.state[STRAIN] = min(MAX_STRAIN, max(MIN_STRAIN, strain))
        excess = min(MAX_EXCESS, max(-MAX_EXCESS, sharpness * (delay - prices.max_delay)))
        strain = min(MAX_STRAIN, strain * math.exp(excess))
        _weigh(prices, wiring, strain * area / RELATIVE_SHARPNESS)
        negative_slack, work = negative_slack + late, work + TIMING_WORK
    return (negative_slack, int(COST_PER_GATE * area + 0.5), integer(depth)), work * len(order)


@inlined
def picoseconds(delay: float) -> int:
    """Rounded up, apart from the error of the tables' floats."""
    return math.ceil(PICOSECONDS * delay - 1e-3)


@inlined
def is_timed(prices: Prices) -> bool:
    return prices.max_delay < np.inf


@inlined
def _weigh(prices: Prices, wiring: Wiring, total: float) -> None:
    """Let the total flow from the outputs back, divided at each node like its path sum."""
    times, weights, whole = prices.times, prices.weights, 1e-300
    for node in wiring.order:
        weights[node, 0] = weights[node, 1] = 0
    for end in range(len(prices.timer.ends.fanouts)):
        node = end_node(wiring, end)
        for edge in range(2):
            rest = prices.state[SHARPNESS] * tail(prices.timer, times, end, node, edge)
            part = times.path_sums[node, edge] * math.exp(rest)
            weights[node, edge] += part
            whole += part
    for node in wiring.order:
        for edge in range(2):
            weights[node, edge] = weights[node, edge] / whole * total
    for position in range(len(wiring.order) - 1, wiring.first_gate - 1, -1):
        node = wiring.order[position]
        for edge in range(2):
            scale = weights[node, edge] / (times.path_sums[node, edge] + 1e-300)
            for pin in range(prices.timer.num_pins[times.kinds[node]]):
                for given in range(2):
                    part = scale * times.arc_sums[node, pin, given, edge]
                    weights[wiring.fanins[node, pin] >> 1, given] += part


@inlined
def added_load(graph: Graph, prices: Prices, node: int) -> float:
    """What the node's load has grown by since the review, going by its fan-outs."""
    return (graph.fanouts[node] - prices.fanouts[node]) * prices.pin_load


@inlined
def overload_price(prices: Prices, kind: int, load: float, fanouts: int) -> float:
    timer = prices.timer
    excess = max(
        (load - timer.max_loads[kind]) / prices.pin_load, fanouts - timer.max_fanouts[kind]
    )
    return OVERLOAD_PRICE * (1 + excess) if excess > 0 else 0.0


@inlined
def present_fanouts(graph: Graph, prices: Prices, node: int) -> int:
    """With those outside the circuit."""
    return prices.times.fanouts[node] + graph.fanouts[node] - prices.fanouts[node]


@inlined
def load_price(graph: Graph, prices: Prices, node: int, load: float, num_pins: int) -> float:
    """The price of that much more load on a node, from that many pins."""
    times, added = prices.times, added_load(graph, prices, node)
    present, kind = worst_load(times, node) + added, times.kinds[node]
    fanouts = present_fanouts(graph, prices, node)
    price = overload_price(prices, kind, present + load, fanouts + num_pins)
    price -= overload_price(prices, kind, present, fanouts)
    if is_timed(prices):
        for edge in range(2):
            slope = prices.state[SHARPNESS] * times.resistances[node, edge]
            growth = math.exp(slope * (added + load)) - math.exp(slope * added)
            price += prices.weights[node, edge] * growth
    return price
