"""Weights whose sum has one remainder on all rows of the rarer label, in any order of columns.

Those rows solve a linear equation modulo the divisor, and a row of the other label misses it.
Many random choices of rows are solved at once, in the hope that one has no wrong label.
"""

from collections.abc import Iterator
from math import gcd

import numpy as np
from numpy.typing import NDArray

from semsynth.learn.forms.sample import Sample

MODULI = 3, 4, 5, 7
MAX_COLUMNS = 64
MAX_WORK = 40_000_000  # entries updated for one modulus
MAX_SYSTEMS = 1_000
SPARE_ROWS = 2
SHARE_SLACK = 0.07  # how far wrong labels and chance move the rarer label's share from 1 / modulus
CHECKED_ROWS = 256


def residue_weights(sample: Sample) -> Iterator[NDArray]:
    """The best weights for each modulus that the share of the labels allows."""
    num_unknowns = sample.num_columns + 1
    if sample.num_columns > MAX_COLUMNS or sample.minority < 2 * num_unknowns:
        return
    is_rare = sample.labels == (sample.labels.sum() == sample.minority)
    equations = np.vstack([sample.bits, np.ones_like(is_rare), ~is_rare]).T.astype(np.int16)
    num_systems = min(MAX_SYSTEMS, MAX_WORK // num_unknowns**3)
    checked = sample.balanced_rows(CHECKED_ROWS)
    for modulus in MODULI:
        if abs(is_rare.mean() - 1 / modulus) > SHARE_SLACK:
            continue
        misses = sample.rng.choice(np.flatnonzero(~is_rare), (num_systems, 1))
        hits = sample.rng.choice(np.flatnonzero(is_rare), (num_systems, num_unknowns + SPARE_ROWS))
        solutions = _solve(equations[np.hstack([misses, hits])], modulus)
        sums = solutions.astype(np.float32) @ equations[checked, :-1].T
        best = solutions[((sums.astype(int) % modulus == 0) == is_rare[checked]).sum(1).argmax()]
        units = np.array([unit for unit in range(modulus) if gcd(unit, modulus) == 1])
        multiples = (units[:, None] * best[:-1] + modulus // 2) % modulus - modulus // 2
        yield multiples[abs(multiples).sum(axis=1).argmin()]


def _solve(systems: NDArray, modulus: int) -> NDArray:
    """Gauss-Jordan elimination of [system, equation, unknown], the right-hand side being last.

    An unknown without an invertible coefficient is 0. Entries are only reduced when they are read.
    """
    inverses = np.array(
        [pow(value, -1, modulus) if gcd(value, modulus) == 1 else 0 for value in range(modulus)],
        np.int16,
    )
    each = np.arange(len(systems))
    is_unused = np.ones(systems.shape[:2], np.bool_)
    pivots, solved = [], []
    for unknown in range(systems.shape[2] - 1):
        factors = systems[:, :, unknown] % modulus
        usable = inverses[factors] * is_unused
        pivot = (usable > 0).argmax(axis=1)
        inverse = usable[each, pivot]
        equation = systems[each, pivot] * inverse[:, None] % modulus
        factors[each, pivot] -= 1  # which leaves the pivot's own equation normalised
        systems -= factors[:, :, None] * equation[:, None]
        is_unused[each, pivot] &= inverse == 0
        pivots.append(pivot)
        solved.append(inverse > 0)
    return (systems[each, pivots, -1] % modulus * solved).T
