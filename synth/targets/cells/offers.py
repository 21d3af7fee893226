"""Prices what may replace an opened cell, and keeps the cheapest offer as the space's choice.

A price is the area that an offer needs or keeps alive, in two-input NANDs, plus what it does to the
delay (see `criticality`), plus noise.
"""

import math

import numpy as np

from semsynth.anneal.context import has_room, new_gate
from semsynth.anneal.graph import Graph
from semsynth.anneal.moves.pricing import gumbel_noise
from semsynth.base.block import (
    ROWS_PER_BLOCK,
    WORDS_PER_BLOCK,
    filled,
    load,
    nonzero_words,
    store,
)
from semsynth.base.kernel import inlined, integer, lowest_bit
from semsynth.netlist import FALSE
from semsynth.targets.cells.criticality import (
    SHARPNESS,
    Prices,
    added_load,
    is_timed,
    load_price,
    overload_price,
    present_fanouts,
)
from semsynth.targets.cells.library import MAX_PINS
from semsynth.targets.cells.proposals import demanded_entries
from semsynth.targets.cells.space import (
    PRESENT,
    TRIAL,
    WIRE,
    WORK,
    Attempt,
    Offer,
)
from semsynth.targets.cells.structures import (
    INNER,
    INNER_OUTPUT,
    NO_CELL,
    OUTER,
)
from semsynth.targets.cells.tags import kind_of
from semsynth.targets.cells.timing import SLEW_WEIGHT, add_wire, time_cell, worst_load

MAX_OFFERS = 3  # of structures, for each of those ways
MAX_LUCK = 3.0  # in temperatures; the noise in a price is seldom more in its favour
MAX_FANOUTS = 63  # more make a signal no cheaper; inputs count as this many, as they never die
_FANOUTS = np.arange(MAX_FANOUTS + 1)
_SIGNAL_PRICES = (1 - np.log1p(_FANOUTS) + 6 / (1 + _FANOUTS)) / 10  # in temperatures


@inlined
def present_price(move: Attempt) -> float:
    """Prices the MFFC too, and times the gate as it stands for others to be compared with."""
    graph, context, opened, space, random, temperature = move
    prices, gate, pool = space.prices, opened.gate, space.pool
    timer, times = prices.timer, prices.times
    added = added_load(graph, prices, gate)
    for edge in range(2):
        times.loads[gate, edge] = max(0.0, times.loads[gate, edge] + added)
    times.fanouts[gate] = present_fanouts(graph, prices, gate)
    prices.fanouts[gate] = graph.fanouts[gate]
    for index in range(min(opened.mffc_size, len(space.mffc_prices))):
        node = context.mffc[index]
        # A move that a miter took back has left another kind here.
        kind = times.kinds[node] = kind_of(prices.tags, graph.fanins[node], graph.tables[node])
        price = prices.areas[kind]
        for pin in range(timer.num_pins[kind]):
            per_load = _per_load(graph, prices, graph.fanins[node, pin] >> 1)
            price += per_load * timer.capacitances[kind, pin, 0]
        space.mffc_prices[index] = price
    kind = times.kinds[gate]
    for pin in range(timer.num_pins[kind]):
        pool[pin] = graph.fanins[gate, pin]
    price = space.mffc_prices[0] + _overload_price(prices, kind, gate)
    if is_timed(prices):
        time_cell(timer, times, PRESENT, gate, kind, pool, prices.state[SHARPNESS])
        price += prices.weights[gate, 0] + prices.weights[gate, 1]
    return price + _signals_price(move, timer.num_pins[kind]) + temperature * gumbel_noise(random)


@inlined
def _overload_price(prices: Prices, kind: int, gate: int) -> float:
    return overload_price(prices, kind, worst_load(prices.times, gate), prices.times.fanouts[gate])


@inlined
def _per_load(graph: Graph, prices: Prices, node: int) -> float:
    return load_price(graph, prices, node, prices.pin_load, 1) / prices.pin_load


@inlined
def _signals_price(move: Attempt, count: int) -> float:
    """What the pool's first signals keep alive, and a bias towards those with many fan-outs."""
    graph, context, _, space, _, temperature = move
    price, revived = 0.0, np.uint64(0)
    for place in range(count):
        node = space.pool[place] >> 1
        revived |= context.revives[node]
        fanouts = graph.fanouts[node] if node >= graph.first_gate else MAX_FANOUTS
        price += temperature * _SIGNAL_PRICES[min(fanouts, MAX_FANOUTS)]
    while revived:
        price += space.mffc_prices[lowest_bit(revived)]
        revived &= revived - np.uint64(1)
    return price


@inlined
def offer_structures(move: Attempt, count: int) -> None:
    """Offer the smallest few structures that fit, on the pool's first signals."""
    graph, context, _, space, random, temperature = move
    structures, base = space.structures, _signals_price(move, count)
    start, end = structures.starts[count], structures.starts[count + 1]
    luck = MAX_LUCK * temperature
    if start == end or (
        count > 1 and base + structures.areas[start * ROWS_PER_BLOCK] - luck > space.price[0]
    ):
        return
    high, low = demanded_entries(graph, context.care, space.pool, count)
    space.counters[WORK] += 60 + (graph.num_blocks << count)
    if count == 1 and high == 2:
        _offer_wire(move, base + temperature * gumbel_noise(random))
    num_offers = 0
    for block in range(start, end):
        if base + structures.areas[block * ROWS_PER_BLOCK] - luck > space.price[0]:
            return
        fits, left = filled(1), high | low
        while left:
            entry = lowest_bit(left)
            is_low = filled(integer(low >> np.uint64(entry)))
            fits &= load(structures.entries, entry, block) ^ is_low
            left &= left - np.uint64(1)
        space.counters[WORK] += 1 << count
        if not nonzero_words(fits):
            continue
        store(space.fits, 0, 0, fits)
        for word in range(WORDS_PER_BLOCK):
            left = space.fits[0, word]
            while left:
                index = block * ROWS_PER_BLOCK + 64 * word + lowest_bit(left)
                left &= left - np.uint64(1)
                price = base + structures.areas[index]
                if price - luck > space.price[0] or num_offers == MAX_OFFERS:
                    return
                if not num_offers:
                    for place in range(count):
                        node = space.pool[place] >> 1
                        space.pool_prices[place] = _per_load(graph, space.prices, node)
                num_offers += 1
                price += temperature * gumbel_noise(random)
                if price < space.price[0]:
                    _offer_sizes(move, index, price)


@inlined
def _offer_wire(move: Attempt, price: float) -> None:
    graph, _, opened, space, _, _ = move
    prices, gate, node = space.prices, opened.gate, space.pool[0] >> 1
    times = prices.times
    price += load_price(graph, prices, node, worst_load(times, gate), times.fanouts[gate])
    if is_timed(prices):
        for edge in range(2):
            delay = times.resistances[node, edge] * times.loads[gate, edge]
            growth = math.exp(prices.state[SHARPNESS] * delay)
            times.path_sums[TRIAL, edge] = times.path_sums[node, edge] * growth
            times.slews[TRIAL, edge] = times.slews[node, edge]
            price += prices.weights[gate, edge] * slowing(prices, edge)
            if graph.fanins[gate, 0] == 2 * node:  # then the node's weight holds the gate's
                price -= min(prices.weights[gate, edge], prices.weights[node, edge]) * (growth - 1)
    if price < space.price[0]:
        space.price[0] = price
        space.choice.kinds[OUTER], space.choice.pins[OUTER, 0] = WIRE, 2 * node


@inlined
def _offer_sizes(move: Attempt, index: int, price: float) -> None:
    """Offer a structure, and larger outer cells as long as those could pay."""
    graph, _, opened, space, _, _ = move
    prices, trial, signals = space.prices, space.trial, space.structures.signals[index]
    timer, kinds = prices.timer, space.structures.kinds[index]
    if kinds[INNER] != NO_CELL and not has_room(graph, 1):
        return
    trial.kinds[OUTER], trial.kinds[INNER] = kinds[OUTER], kinds[INNER]
    while price < space.price[0]:
        total = price
        for part in range(2):
            kind = trial.kinds[part]
            for pin in range(MAX_PINS):
                if kind == NO_CELL or pin >= timer.num_pins[kind]:
                    trial.pins[part, pin] = FALSE
                elif signals[part, pin] == INNER_OUTPUT:
                    trial.pins[part, pin] = 2 * new_gate(graph, 0)
                else:
                    signal = signals[part, pin]
                    trial.pins[part, pin] = space.pool[signal]
                    total += space.pool_prices[signal] * timer.capacitances[kind, pin, 0]
        if total > space.price[0]:
            return
        outer = trial.kinds[OUTER]
        avoidable = _overload_price(prices, outer, opened.gate)
        if is_timed(prices):
            time_offer(move, trial)
            for edge in range(2):
                avoidable += prices.weights[opened.gate, edge] * slowing(prices, edge)
        if total + avoidable < space.price[0]:
            space.price[0] = total + avoidable
            for part in range(2):
                space.choice.kinds[part] = trial.kinds[part]
                for pin in range(MAX_PINS):
                    space.choice.pins[part, pin] = trial.pins[part, pin]
        larger = space.larger[outer]
        if larger == NO_CELL or not avoidable:
            return
        trial.kinds[OUTER] = larger
        price += prices.areas[larger] - prices.areas[outer]


@inlined
def time_offer(move: Attempt, offer: Offer) -> None:
    """Time the inner cell in the node that it would take, and the outer one in TRIAL."""
    graph, _, opened, space, _, _ = move
    timer, times, sharpness = space.prices.timer, space.prices.times, space.prices.state[SHARPNESS]
    outer, inner = offer.kinds[OUTER], offer.kinds[INNER]
    if inner != NO_CELL:
        node = new_gate(graph, 0)
        for pin in range(timer.num_pins[outer]):
            if offer.pins[OUTER, pin] == 2 * node:
                for edge in range(2):
                    times.loads[node, edge] = timer.capacitances[outer, pin, edge]
        times.fanouts[node] = 1
        add_wire(timer, times, node)
        time_cell(timer, times, node, node, inner, offer.pins[INNER], sharpness)
        space.counters[WORK] += 60 * timer.num_pins[inner]
    time_cell(timer, times, TRIAL, opened.gate, outer, offer.pins[OUTER], sharpness)
    space.counters[WORK] += 60 * timer.num_pins[outer]


@inlined
def slowing(prices: Prices, edge: int) -> float:
    """The factor by which TRIAL would multiply the sum of the paths through the gate."""
    times = prices.times
    later = SLEW_WEIGHT * (times.slews[TRIAL, edge] - times.slews[PRESENT, edge])
    ratio = times.path_sums[TRIAL, edge] / max(1e-100, times.path_sums[PRESENT, edge])
    return ratio * math.exp(prices.state[SHARPNESS] * later)
