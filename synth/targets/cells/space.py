"""The scratch space of the move on cells."""

from typing import NamedTuple

import numpy as np

from semsynth.anneal.context import Context, Opened
from semsynth.anneal.graph import Graph
from semsynth.base.bits import Ints, Words
from semsynth.base.block import (
    zero_blocks,
)
from semsynth.targets.cells.criticality import (
    Prices,
)
from semsynth.targets.cells.library import MAX_PINS, Floats, Library
from semsynth.targets.cells.proposals import POOL_SIZE
from semsynth.targets.cells.structures import (
    NO_CELL,
    Structures,
)
from semsynth.targets.cells.tags import Tags
from semsynth.targets.cells.timing import Timer, Times

WIRE = -2  # as a kind
TRIAL, PRESENT = -1, -2  # the spare nodes of the times
WORK, IS_REVIEWED = range(2)  # places in CellSpace.counters


class Offer(NamedTuple):
    kinds: Ints  # of OUTER and INNER
    pins: Ints  # [OUTER or INNER, pin] of literals


class CellSpace(NamedTuple):
    prices: Prices
    structures: Structures
    larger: Ints  # for each kind, its next size, or NO_CELL
    ties: Ints  # the kinds for 0 and 1
    classes: Words
    pool: Ints
    pool_prices: Floats  # for each signal of the pool, that of a pF on it
    mffc_prices: Floats
    found: Ints
    fits: Words
    trial: Offer
    choice: Offer
    price: Floats  # one element: that of the choice
    counters: Ints


def cell_space(
    library: Library,
    structures: Structures,
    tags: Tags,
    timer: Timer,
    max_delay: float,
    strain: float,
    graph: Graph,
) -> CellSpace:
    capacity, larger = len(graph.order), np.full(len(library.cells), NO_CELL, np.int32)
    for (num_pins, _), kinds in library.families.items():
        if num_pins < MAX_PINS:
            larger[kinds[:-1]] = kinds[1:]
    wire = timer.wire_capacitance * timer.wire_lengths[-1] / len(timer.wire_lengths)
    prices = Prices(
        tags=tags,
        timer=timer.fitted(graph.first_gate - 1, len(graph.outputs)),
        areas=library.areas / library.unit_area,
        pin_load=max(1e-9, library.unit_load + wire),
        max_delay=float(max_delay),
        times=Times.empty(capacity + 2),
        weights=np.zeros((capacity, 2)),
        fanouts=np.zeros(capacity, np.int32),
        repeaters=np.zeros(capacity, np.int32),
        state=np.array([0, strain, 0], np.float64),
    )
    trial, choice = (Offer(np.zeros(2, np.int32), np.zeros((2, MAX_PINS), np.int32)) for _ in "ab")
    return CellSpace(
        prices=prices,
        structures=structures,
        larger=larger,
        ties=np.array([library.smallest(0, value) for value in (0, 1)], np.int32),
        classes=zero_blocks(4 << MAX_PINS, graph.num_blocks),
        pool=np.zeros(POOL_SIZE, np.int32),
        pool_prices=np.zeros(MAX_PINS),
        mffc_prices=np.zeros(64),
        found=np.zeros(capacity + 1, np.int32),
        fits=zero_blocks(1, 1),
        trial=trial,
        choice=choice,
        price=np.zeros(1),
        counters=np.zeros(2, np.int64),
    )


class Attempt(NamedTuple):
    graph: Graph
    context: Context
    opened: Opened
    space: CellSpace
    random: Words
    temperature: float
