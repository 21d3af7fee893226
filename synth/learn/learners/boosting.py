"""Boosted rules: an accurate model that is far too large for a circuit, but can teach a small one.

A rule is an AND of a few features. Rules are added one by one by Newton boosting under the logistic
loss, as in gradient-boosted trees.
"""

import numpy as np
from numpy.typing import NDArray

from semsynth.anneal.budget import Budget
from semsynth.base.bits import Bits, Words, unpack
from semsynth.learn.learners.row_weights import RowWeights

LEARNING_RATE = 0.35
DAMPING = 2.0  # added to each curvature, so that a rule on a few rows counts for little
MAX_LITERALS = 4
LITERAL_COST = 0.2  # the share of its gain that a rule is charged for each
PLANES = 4
PASSES_PER_RULE = 14  # over the features
PASS_WORK, WORD_WORK, CELL_WORK = 3e4, 0.6, 12.0  # for each pass, word of it, and row of a class

Rule = tuple[int, ...]  # literals: twice a feature's number, plus 1 if it is inverted


class BoostedRules:
    """A model that grows. `wanted` is [class, row]."""

    def __init__(self, features: Words, wanted: Bits, rng: np.random.Generator) -> None:
        self._features, self._wanted, self._rng = features, wanted, rng
        self._offsets = np.log(wanted.mean(axis=1, keepdims=True), dtype=np.float32)
        self._scores = self._offsets.repeat(wanted.shape[1], axis=1)
        self._rules: list[
            tuple[int, Rule, float, float]
        ] = []  # class, rule, score if not and if so

    def __len__(self) -> int:
        return len(self._rules)

    def grow(self, num_rules: int, budget: Budget) -> None:
        """Go on to so many rules, as far as the budget allows."""
        work = PASSES_PER_RULE * (PASS_WORK + WORD_WORK * self._features.size)
        work += CELL_WORK * self._scores.size
        count = min(num_rules - len(self), int(budget.left / work))

        def add_rules(_: int) -> None:
            for _ in range(count):
                if not budget.is_over():
                    self._add_rule()

        budget.map(add_rules, [0], count * work)

    def chances(self, features: Words, num_rows: int, num_rules: int) -> NDArray:
        """Each class's probability on other rows, by the first rules."""
        scores = self._offsets.repeat(num_rows, axis=1)
        for index, rule, low, high in self._rules[:num_rules]:
            scores[index] += low + (high - low) * _holds(rule, features, num_rows)
        return softmax(scores)

    def _add_rule(self) -> None:
        """Draw a class by how badly it is told, and give it the best rule."""
        chances = softmax(self._scores)
        needs = np.square(self._wanted - chances).sum(axis=1, dtype=np.float64) + 1e-30
        index = self._rng.choice(len(needs), p=needs / needs.sum())
        slopes, curves = self._wanted[index] - chances[index], chances[index] * (1 - chances[index])
        whole = float(curves.sum()) + DAMPING
        shift = float(slopes.sum()) / whole
        slopes -= shift * curves
        rule = self._best_rule(*(RowWeights(it, PLANES, self._rng) for it in (slopes, curves)))
        holds = _holds(rule, self._features, len(slopes))
        share = float((curves * holds).sum()) / whole
        step = float((slopes * holds).sum()) / (whole * share * (1 - share) + DAMPING)
        low, high = (LEARNING_RATE * (shift + step * (it - share)) for it in (0, 1))
        self._rules.append((index, rule, low, high))
        self._scores[index] += low + (high - low) * holds

    def _best_rule(self, slopes: RowWeights, curves: RowWeights) -> Rule:
        """For and against the class, a rule grows by a literal, and chooses its oldest anew."""

        def extended(rule: Rule, sign: int) -> tuple[float, Rule]:
            rows = _rows_of(rule, self._features)
            slope, curve = (it.by_literal(self._features, rows) for it in (slopes, curves))
            share = curve / (curves.total + 1e-30)
            slope -= slopes.total * share
            gains = sign * slope * np.abs(slope) / (curve * (1 - share) + DAMPING)
            return float(gains.max()) / (1 + LITERAL_COST * len(rule)), (*rule, int(gains.argmax()))

        found = []
        for sign in (1, -1):
            found.append(extended((), sign))
            for _ in range(MAX_LITERALS - 1):
                longer = extended(found[-1][1], sign)[1]
                found.append(extended(longer[1:], sign))
        return max(found)[1]


def softmax(scores: NDArray) -> NDArray:
    """Each class's probability, from its score in log-odds."""
    odds = np.exp(scores - scores.max(axis=0))
    return odds / odds.sum(axis=0)


def _rows_of(rule: Rule, features: Words) -> Words:
    rows = ~np.zeros(features.shape[1], np.uint64)
    for literal in rule:
        rows &= ~features[literal >> 1] if literal & 1 else features[literal >> 1]
    return rows


def _holds(rule: Rule, features: Words, num_rows: int) -> NDArray:
    return unpack(_rows_of(rule, features), num_rows).astype(np.float32)
