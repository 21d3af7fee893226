"""Fits scored rules by local search, to the least logistic loss + price * gates.

Boosting never returns to a rule, so it needs many. Here a sweep takes each rule out in turn and
works out what its points would gain or lose on every row. Literals are then dropped, added and
replaced for the sum of those gains. The rule goes back if it pays for its gates, and new rules are
tried in the same way. A feature's own gates count for less the more rules share it.
"""

from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from semsynth.anneal.budget import Budget
from semsynth.base.bits import Words, unpack
from semsynth.learn.learners.row_weights import RowWeights
from semsynth.learn.learners.rules import (
    POINT,
    Formula,
    Gate,
    Rule,
    ScoredRules,
    features_of,
    rows_of,
)
from semsynth.learn.learners.teacher import Targets

MAX_POINTS, MAX_LITERALS = 16, 12  # of a rule
FIRST_POINTS = 1, 1, 2, 4, -1, -1, -2, -4
FIRST_SHARES = 0.1, 0.5  # of the rows, on which a new rule is expected to hold
ADDER_GATES = 5
DAMPING = 3.0  # a rule is charged half this many rows' loss for its squared log-odds
MOVES = 12  # for a rule in a sweep
REPLACING_SHARE = 0.7  # of the moves that reach a literal; the others keep it
FAILURES = 3  # so many new rules that do not pay end a class's sweep, as does this growth:
GROWTH = 1.3
PLANES = 6
MAX_LOG_ODDS = 30
MOVE_WORK, WORD_WORK, ROW_WORK = 4e4, 0.5, 20.0  # for each move, word of it, and row of a rule


def swept(
    model: ScoredRules,
    targets: Targets,
    feature_gates: NDArray,
    price: float,
    budget: Budget,
    rng: np.random.Generator,
) -> ScoredRules:
    """The model after one sweep. The `price` of a gate is in nats for each row."""
    if not budget.left:
        return model
    work = MOVES * (MOVE_WORK + WORD_WORK * targets.features.size)
    work += ROW_WORK * targets.chances.shape[1]
    work *= len(model) + (1 + FAILURES) * (len(model.rules) - model.first_scored)
    sweep = _Sweep(targets, feature_gates, price, budget, rng)
    return budget.map(sweep.run, [model], work)[0]


class _Fit(NamedTuple):
    """The loss of one class's log-odds, and its slope and curvature on each row."""

    loss: float
    slopes: NDArray
    curves: NDArray

    @classmethod
    def of(cls, margins: NDArray, wanted: NDArray) -> "_Fit":
        margins = margins.clip(-MAX_LOG_ODDS, MAX_LOG_ODDS)
        odds = np.exp(margins)
        chances = odds / (1 + odds)
        loss = float((np.log1p(odds) - wanted * margins).sum())
        return cls(loss, wanted - chances, chances * (1 - chances))

    @property
    def shift(self) -> float:
        """Newton's step for the offset."""
        return float(np.clip(self.slopes.sum() / (self.curves.sum() + 1e-3), -1, 1))


class _Sweep:
    def __init__(
        self,
        targets: Targets,
        feature_gates: NDArray,
        price: float,
        budget: Budget,
        rng: np.random.Generator,
    ) -> None:
        self._features, self._chances = targets.features, targets.chances
        self._num_rows = targets.chances.shape[1]
        self._price = price * self._num_rows
        self._damping = DAMPING * self._num_rows / targets.weight
        self._gates, self._uses = feature_gates, np.zeros(len(feature_gates))
        self._budget, self._rng = budget, rng

    def run(self, model: ScoredRules) -> ScoredRules:
        """Each class in turn is a problem of two classes: it, and all the others together."""
        rules, offsets = list(model.rules), list(model.offsets)
        for rule in chain(*rules):
            np.add.at(self._uses, features_of(rule.formula), 1)
        scores = model.scores(self._features, self._num_rows)
        scores = np.vstack([scores, np.full_like(scores[0], -np.inf)])
        later = np.logaddexp.accumulate(scores[::-1])[::-1]
        earlier = scores[0] if model.first_scored else scores[-1]
        for index in range(model.first_scored, len(rules)):
            others = np.logaddexp(earlier, later[index + 1])
            margins = scores[index] - others
            rules[index], shift = self._refitted(rules[index], margins, self._chances[index])
            offsets[index] += shift
            earlier = np.logaddexp(earlier, margins + others)
        return ScoredRules(tuple(rules), tuple(offsets))

    def _refitted(
        self, rules: tuple[Rule, ...], margins: NDArray, wanted: NDArray
    ) -> tuple[tuple[Rule, ...], float]:
        """One class's rules, and the change in its offset. Its `margins` are kept up to date."""
        kept, shifts = list[Rule](), list[float]()

        def offer(start: Formula | None, points: int, offset: float) -> bool:
            formula = self._improved(start, _gains(margins + offset, wanted, POINT * points))
            points, offset = self._weighed(formula, points, offset, margins, wanted)
            margins[:] += offset + POINT * points * self._holds(formula)
            shifts.append(offset)
            if points:
                kept.append(Rule(formula, points))
            return bool(points)

        for rule in rules:
            if self._budget.is_over():
                kept.append(rule)
            else:
                margins -= POINT * rule.points * self._holds(rule.formula)
                offer(*rule, 0.0)
        failures, most = 0, GROWTH * len(kept) + 2
        while failures < FAILURES and len(kept) < most and not self._budget.is_over():
            points, share = int(self._rng.choice(FIRST_POINTS)), self._rng.choice(FIRST_SHARES)
            failures += not offer(None, points, -POINT * points * float(share))
        return tuple(kept), sum(shifts)

    def _weighed(
        self, formula: Formula, points: int, offset: float, margins: NDArray, wanted: NDArray
    ) -> tuple[int, float]:
        """The points, halved or doubled if that is better, or 0 if the rule does not pay."""
        holds = self._holds(formula)
        fit = _Fit.of(margins + offset + POINT * points * holds, wanted)
        share = float((fit.curves * holds).sum() / (fit.curves.sum() + 1e-3))
        centre = offset + POINT * points * share + fit.shift
        is_weak = (fit.slopes * (holds - share)).sum() / (POINT * points) > self._damping
        other = points * 2 if is_weak else int(points / 2)
        cost = ADDER_GATES + self._literal_gates(features_of(formula), own=1).sum()
        options = []
        for each in {0, points, other if abs(other) <= MAX_POINTS else 0}:
            step, base = POINT * each, centre - POINT * each * share
            fit = _Fit.of(margins + base + step * holds, wanted)
            loss = fit.loss - fit.shift * fit.slopes.sum() / 2 + self._damping * step**2 / 2
            options.append((loss + self._price * cost * bool(each), each, base + fit.shift))
        _, points, offset = min(options)
        if not points:
            np.subtract.at(self._uses, features_of(formula), 1)
        return points, offset

    def _improved(self, start: Formula | None, gains: NDArray) -> Formula:
        weights = RowWeights(gains, PLANES, self._rng)
        every = ~np.zeros(self._features.shape[1], np.uint64)

        def best_single() -> int:
            literal = self._best_literal(weights.by_literal(self._features, every))[1]
            self._uses[literal >> 1] += 1
            return literal

        formula = best_single() if start is None else start
        for _ in range(MOVES):
            if isinstance(formula, int) and self._rng.random() > REPLACING_SHARE:
                self._uses[formula >> 1] -= 1
                formula = best_single()
            else:
                may_grow = len(features_of(formula)) < MAX_LITERALS
                formula = self._moved(formula, every, weights, may_grow)
        return formula

    def _moved(self, formula: Formula, care: Words, weights: RowWeights, may_grow: bool) -> Formula:
        """Go down to a random part, perhaps drop a literal there, and put in the best one.

        On the `care` rows this formula decides whether the whole rule holds.
        """
        rng, size = self._rng, len(features_of(formula))
        if isinstance(formula, int) or (may_grow and rng.random() < REPLACING_SHARE / size):
            return self._extended(formula, rng.random() < 0.5, care, weights)
        is_or, kept, changed = formula
        if rng.random() * size < len(features_of(kept)):
            kept, changed = changed, kept
        if isinstance(changed, int) and (not may_grow or rng.random() < REPLACING_SHARE):
            self._uses[changed >> 1] -= 1
            return self._extended(kept, is_or, care, weights)
        rows = rows_of(kept, self._features)
        care = care & (~rows if is_or else rows)
        return Gate(is_or, kept, self._moved(changed, care, weights, may_grow))

    def _extended(self, formula: Formula, is_or: bool, care: Words, weights: RowWeights) -> Formula:
        """Joined to the literal that gains most, if one pays."""
        rows = rows_of(formula, self._features)
        gains = weights.by_literal(self._features, care & (~rows if is_or else rows))
        worth, turning = self._best_literal(gains if is_or else -gains)
        if worth <= 0:
            return formula
        self._uses[turning >> 1] += 1
        return Gate(is_or, formula, turning if is_or else turning ^ 1)

    def _best_literal(self, gains: NDArray) -> tuple[float, int]:
        worths = gains - self._price * self._literal_gates(slice(None)).repeat(2)
        return float(worths.max()), int(worths.argmax())

    def _literal_gates(self, features: list[int] | slice, own: int = 0) -> NDArray:
        """With its share of the feature's gates. `own` is 1 if it is among the uses already."""
        return 1 + self._gates[features] / (1 + self._uses[features] - own)

    def _holds(self, formula: Formula) -> NDArray:
        return unpack(rows_of(formula, self._features), self._num_rows).astype(np.float32)


def _gains(margins: NDArray, wanted: NDArray, step: float) -> NDArray:
    """By how much each row's loss falls if its log-odds rise by `step`."""
    odds = np.exp(margins.clip(-MAX_LOG_ODDS, MAX_LOG_ODDS))
    return wanted * step - np.log((1 + odds * float(np.exp(step))) / (1 + odds))
