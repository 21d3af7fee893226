"""A number for each row, held so that it is quickly summed over the rows of every feature.

The numbers are rounded at random to a few bits. A sum is then a matter of counting ones in the bit
vectors of those bits.
"""

import numpy as np
from numpy.typing import NDArray

from semsynth.base.bits import Words, pack
from semsynth.learn.learners.trees import count_ones


class RowWeights:
    def __init__(self, weights: NDArray, num_planes: int, rng: np.random.Generator) -> None:
        values = 1 << np.arange(num_planes, dtype=np.int8)
        values[-1] *= -1  # two's complement
        unit = float(np.abs(weights).max()) / (-values[-1] - 1.01) + 1e-30
        levels = np.floor(weights / np.float32(unit) + rng.random(len(weights), np.float32))
        self._planes, self._values = pack(levels.astype(np.int8) & values[:, None]), values
        self._unit = unit
        self.total = unit * float(values @ _counts(self._planes))

    def by_literal(self, features: Words, rows: Words) -> NDArray:
        """The sum over those of the `rows` on which feature k is 1, at 2k, and is 0, at 2k + 1."""
        masks = self._planes & rows
        ones = np.empty((len(masks), len(features)), np.int64)
        count_ones(features, masks, ones)
        sums = np.empty(2 * len(features))
        sums[::2] = self._values @ ones
        sums[1::2] = self._values @ _counts(masks) - sums[::2]
        return self._unit * sums


def _counts(vectors: Words) -> NDArray:
    return np.bitwise_count(vectors).sum(axis=1, dtype=np.int64)
