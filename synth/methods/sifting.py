"""Searches a decision diagram's variable order for the fewest gates.

Sifting (Rudell, 1993) takes each variable through all levels and leaves it at the best. As no edge
skips a level, exchanging two levels rebuilds just the lower one. A node costs what
`Diagram.netlist` would spend on it; whether one cofactor implies the other is judged on 64 rows.
"""

import numpy as np
from numpy.typing import NDArray

from semsynth.kernel import inlined, kernel
from semsynth.methods.diagram import Diagram, Order

HEADROOM = 4  # how many times wider than the widest at the start a level may grow
CALL_WORK = 100  # a call from Python costs about as much as exchanging this many nodes
WIDTH, COST, VARIABLE, SAMPLE = range(4)  # the rows of `levels`


class Sifter:
    """A diagram whose order changes. `work` counts the nodes visited so far."""

    def __init__(self, diagram: Diagram, rng: np.random.Generator, *, xor: bool) -> None:
        num_levels, capacity = len(diagram.order), HEADROOM * max(map(len, diagram.levels)) + 64
        self.work = 0
        self._rng = rng
        self._xor_cost = 1 if xor else 3
        # [level, node, (low edge, high edge, values on the sample)], the constant level included
        self._nodes = np.zeros((num_levels + 1, capacity, 3), np.int64)
        self._levels = np.zeros((4, num_levels), np.int64)
        self._levels[VARIABLE] = diagram.order
        self._levels[SAMPLE] = rng.integers(-(2**63), 2**63, num_levels)
        self._scratch = np.zeros(10 * capacity, np.int64)
        for level, edges in reversed(list(enumerate(diagram.levels))):
            self._nodes[level, : len(edges), :2] = edges
            self._levels[WIDTH, level] = len(edges)
            self._move(level, level)

    @property
    def order(self) -> Order:
        return tuple(self._levels[VARIABLE].tolist())

    @property
    def cost(self) -> int:
        return int(self._levels[COST].sum())

    def sift(self, max_work: int) -> None:
        """Sift all variables until that gains nothing, or `work` reaches `max_work`."""
        last, before = len(self.order) - 1, self.cost + 1
        while self.cost < before:
            before = self.cost
            for variable in self._rng.permutation(last + 1).tolist():
                if self.work >= max_work:
                    return
                level = self.order.index(variable)
                ends = (0, last) if level < last - level else (last, 0)
                level, _ = self._move(level, ends[0])
                self._move(*self._move(level, ends[1]))

    def shake(self, num_moves: int) -> None:
        """Move random variables to random levels."""
        for source, target in self._rng.integers(len(self.order), size=(num_moves, 2)).tolist():
            self._move(source, target)

    def _move(self, source: int, target: int) -> tuple[int, int]:
        reached, best, work = _move(
            self._nodes, self._levels, self._scratch, source, target, self._xor_cost
        )
        self.work += work + CALL_WORK
        return reached, best


@kernel
def _move(
    nodes: NDArray, levels: NDArray, scratch: NDArray, level: int, target: int, xor_cost: int
) -> tuple[int, int, int]:
    """Move a level towards `target` while there is room: (where to, cheapest place, work)."""
    best_level, best_change, change, work = level, 0, 0, 0
    top = bottom = level
    while True:
        for changed in range(bottom, top - 1, -1):
            change += _reprice(nodes, levels, changed, xor_cost)
            work += levels[WIDTH, changed]
        if change <= best_change:
            best_level, best_change = level, change
        top = level if level < target else level - 1
        if level == target or 2 * levels[WIDTH, top] > nodes.shape[1]:
            return level, best_level, work
        bottom = top + 1
        _exchange(nodes, levels, scratch, top)
        level = top + bottom - level


@inlined
def _reprice(nodes: NDArray, levels: NDArray, level: int, xor_cost: int) -> int:
    """Update a level's sample values and cost, and return the change in cost."""
    cost, select = 0, levels[SAMPLE, level]
    for node in range(levels[WIDTH, level]):
        low, high = nodes[level, node, 0], nodes[level, node, 1]
        if_zero = nodes[level + 1, low >> 1, 2] ^ -(low & 1)
        if_one = nodes[level + 1, high >> 1, 2] ^ -(high & 1)
        nodes[level, node, 2] = select & if_one | ~select & if_zero
        if low == high or low | high < 2:
            continue
        if (low < 2) | (high < 2):
            cost += 1
        elif low == high ^ 1:
            cost += xor_cost
        else:
            cost += 2 + ((if_zero & ~if_one != 0) & (if_one & ~if_zero != 0))
    change = cost - levels[COST, level]
    levels[COST, level] = cost
    return change


@inlined
def _exchange(nodes: NDArray, levels: NDArray, scratch: NDArray, top: int) -> None:
    """Exchange level `top` with the next. `scratch` holds the new nodes, then their hash table."""
    bottom, slots, num_slots, width = top + 1, 2 * nodes.shape[1], 4, 0
    while num_slots < 4 * levels[WIDTH, top]:
        num_slots *= 2
    for slot in range(num_slots):
        scratch[slots + slot] = -1
    for node in range(levels[WIDTH, top]):
        first, second = nodes[top, node, 0], nodes[top, node, 1]
        for side in range(2):
            low = nodes[bottom, first >> 1, side] ^ first & 1
            high = nodes[bottom, second >> 1, side] ^ second & 1
            inverted = low & 1
            key = (low ^ inverted) << 32 | high ^ inverted
            slot = key * 0x2545F4914F6CDD1D >> 36 & num_slots - 1  # multiplicative hashing
            while scratch[slots + slot] >= 0 and scratch[scratch[slots + slot]] != key:
                slot = slot + 1 & num_slots - 1
            if scratch[slots + slot] < 0:
                scratch[slots + slot], scratch[width] = width, key
                width += 1
            nodes[top, node, side] = 2 * scratch[slots + slot] + inverted
    for node in range(width):
        nodes[bottom, node, 0], nodes[bottom, node, 1] = (
            scratch[node] >> 32,
            scratch[node] & 0xFFFFFFFF,
        )
    levels[WIDTH, bottom] = width
    for row in range(VARIABLE, SAMPLE + 1):
        levels[row, top], levels[row, bottom] = levels[row, bottom], levels[row, top]
