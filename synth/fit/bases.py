"""Families of basis functions on the interval from 0 to 1.

Each takes the samples' places, distinct and in order, and a number of terms. It returns the
function that gives the terms' values as [place, term]. The first term is the constant 1.
"""

from collections.abc import Callable

import numpy as np
from numpy.polynomial.chebyshev import chebvander

from semsynth.fit.evolution import Reals

Basis = Callable[[Reals], Reals]


def polynomial(samples: Reals, terms: int) -> Basis:
    """Chebyshev polynomials: they span the same curves as powers do, with less rounding."""
    return lambda places: chebvander(2 * places - 1, terms - 1)


def fourier(samples: Reals, terms: int) -> Basis:
    """1, sin, cos, ... with a period of twice the interval, so that its ends need not meet."""
    index = np.arange(terms)
    harmonics, is_sine = (index + 1) // 2, index % 2
    return lambda places: np.cos(np.pi * (np.outer(places - 0.5, harmonics) - is_sine / 2))


def radial(samples: Reals, terms: int, rounding: float = 1) -> Basis:
    """A straight line, and multiquadrics: bends that are narrow where the samples are dense."""
    ranks = np.linspace(0, len(samples) - 1, max(2, terms))
    knots = np.interp(ranks, np.arange(len(samples)), samples)
    gaps = np.diff(knots)
    centres, widths = knots[1:-1], rounding * np.minimum(gaps[1:], gaps[:-1])

    def basis(places: Reals) -> Reals:
        bends = np.hypot(places[:, None] - centres, widths)
        return np.column_stack([np.ones_like(places), places, bends])[:, :terms]

    return basis


def linear(samples: Reals, terms: int) -> Basis:
    """Radial functions with sharp bends: straight pieces, which cannot ring at a knee or a step."""
    return radial(samples, terms, rounding=0)


BASES = {"polynomial": polynomial, "fourier": fourier, "radial": radial, "linear": linear}
