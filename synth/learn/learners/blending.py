"""New rows that look like the given ones, for a large model to label and a small one to learn from.

Each takes some of its columns from a given row, and the others from that row's near neighbours, as
in MUNGE (Bucila, Caruana and Niculescu-Mizil, "Model compression", 2006).
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from semsynth.base.bits import Words, pack
from semsynth.learn.labelled_rows import on_rows
from semsynth.learn.learners.trees import count_ones

NEIGHBOURS = 8
BORROWED_SHARE = 0.5  # of the columns
BLOCK_ROWS = 2048  # a row's neighbours are sought among at most so many


def blended(
    features: Words, num_rows: int, widths: Sequence[int], count: int, rng: np.random.Generator
) -> Words:
    """The given rows and then `count` new ones. Each column has so many features, in order."""
    given = np.arange(num_rows)
    origins = np.resize(rng.permutation(num_rows), count)
    neighbours = _neighbours(features, origins[:num_rows], num_rows)
    columns = []
    for start, end in pairwise(np.cumsum([0, *widths])):
        lenders = neighbours[origins, rng.integers(NEIGHBOURS, size=count)]
        rows = np.where(rng.random(count) < BORROWED_SHARE, lenders, origins)
        columns.append(pack(on_rows(features[start:end], np.concatenate([given, rows]))))
    return np.vstack(columns)


def _neighbours(features: Words, rows: NDArray, num_rows: int) -> NDArray:
    """For each of the `rows`, those among them that differ from it in the fewest features."""
    nearest = np.zeros((num_rows, NEIGHBOURS), np.int64)
    for block in np.array_split(rows, 1 + len(rows) // BLOCK_ROWS) if len(rows) else []:
        vectors = pack(np.ascontiguousarray(on_rows(features, block).T))
        shared = np.empty((len(block), len(block)), np.int64)
        count_ones(vectors, vectors, shared)
        # Up to a constant for each row; ties go by place, so that the order is defined.
        keys = (shared.diagonal() - 2 * shared) * len(block) + np.arange(len(block))
        keys.partition(min(NEIGHBOURS, len(block) - 1))
        ranks = np.arange(1, 1 + NEIGHBOURS) % len(block)
        nearest[block] = block[np.sort(keys[:, : 1 + NEIGHBOURS])[:, ranks] % len(block)]
    return nearest
