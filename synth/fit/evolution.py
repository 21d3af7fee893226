"""The slides' (1+1) evolution strategy for the coefficients of basis functions.

G holds the basis functions' values on the samples, as [sample, function], so a curve's semantics
are G c. Adding G^-1 N(0, sigma) to c adds N(0, sigma) to the semantics. The search then sees a
sphere around the target, however alike the basis functions are, and the 1/5 rule keeps sigma in
step with the distance. With more samples than functions, the pseudo-inverse gives the part of the
step that the basis can follow, and the search ends at the least-squares curve.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.floating]

SUCCESS_RATE = 1 / 5
SHRINK = 0.85  # the slides' c, which they want between 0.8 and 1
MIN_PERIOD = 10  # mutations between two changes of sigma: enough to tell a rate from 1/5
EVALUATIONS_PER_TERM = 1000  # about four times what the semantic mutation needs
PRECISION = 1e-12  # of sigma, over its first value: smaller steps are lost in rounding
NEGLIGIBLE = 1e-10  # a singular value, over the largest, that only rounding keeps from 0


class Evolved(NamedTuple):
    """`history` has the evaluations and the distance to the target, at each improvement."""

    coefficients: Reals
    evaluations: int
    history: list[tuple[int, float]]


def pseudo_inverse(matrix: Reals) -> Reals:
    return np.linalg.pinv(matrix, rtol=NEGLIGIBLE)


def evolve(
    basis: Reals,
    target: Reals,
    *,
    semantic: bool = True,
    max_evaluations: int | None = None,
    seed: int = 0,
) -> Evolved:
    """Search from the curve 0. Without `semantic`, N(0, sigma) is added to the coefficients."""

    def distance(coefficients: Reals) -> float:
        """The oracle, and the only reader of the target."""
        return float(np.linalg.norm(basis @ coefficients - target))

    rng, num_terms = np.random.default_rng(seed), basis.shape[1]
    max_evaluations = max_evaluations or EVALUATIONS_PER_TERM * num_terms
    mutation = pseudo_inverse(basis) if semantic else np.eye(num_terms)
    parent, period = np.zeros(num_terms), max(MIN_PERIOD, num_terms)
    evaluations, history = 1, [(1, distance(parent))]
    sigma = first_sigma = history[0][1] / num_terms
    while evaluations < max_evaluations and sigma > PRECISION * first_sigma:
        count, earlier = min(period, max_evaluations - evaluations), len(history)
        for step in sigma * rng.standard_normal((count, mutation.shape[1])) @ mutation.T:
            evaluations += 1
            if (found := distance(parent + step)) < history[-1][1]:
                parent = parent + step
                history.append((evaluations, found))
        sigma *= SHRINK ** np.sign(SUCCESS_RATE - (len(history) - earlier) / count)
    return Evolved(parent, evaluations, history)
