"""Scored rules of ever more gates, and whether to prefer them to the other candidates.

Few validation rows tell models apart poorly by their misses. So rules are judged by how sure they
are of those rows, and by the misses that the teacher expects of them on many more.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import entr

from semsynth.anneal.budget import Budget
from semsynth.base.text import counted
from semsynth.learn.learners.boosting import softmax
from semsynth.learn.learners.pool import BEYOND_DOUBT, CONSTANT, CandidateModel, Origin, Pool
from semsynth.learn.learners.rule_fitting import swept
from semsynth.learn.learners.rules import ScoredRules
from semsynth.learn.learners.teacher import Targets, Teacher
from semsynth.learn.training_set import TrainingSet

MIN_VALIDATED_ROWS = 50  # on fewer, many rules beat a short true one by chance
TEACHER_SHARE = 0.4  # of the budget, at most
SEARCH_ROWS, REFIT_ROWS = 12_000, 32_000
SEARCH_SWEEPS, REFIT_SWEEPS = 3, 16  # the first is for each price
FIRST_PRICE, PRICE_STEP, LEAST_PRICE = 4e-3, 1.6, 3e-6  # of a gate, in nats for each row
MAX_FEATURE_GATES = 16
SPARED_GATES = 8  # added to a size before it is compared with another by their ratio
OVERSHOOT = 3  # times the best rules' size, at which the price stops falling
DOUBLING_PRICE = 0.5  # the standard errors of accuracy that twice the gates must buy
SHARPNESS = 2  # a row counts as missed by the odds against its class, to this power
REFIT_ROOM, REFIT_STEP = 1.1, 1.15  # times the size, and the price's change in a sweep


class _Trial(NamedTuple):
    rules: ScoredRules
    price: float
    loss: float  # the share of the rows that it is thought to miss, and the charge for its size


class RuleSearch:
    def __init__(self, pool: Pool, data: TrainingSet, seed: int) -> None:
        self._pool, self._rng = pool, np.random.default_rng(seed)
        self._teacher = Teacher(data.conditions, pool.classes, self._rng)
        self._features = self._teacher.features
        self._gates = np.zeros(len(self._features))
        if data.encoder is not None:
            levels = data.encoder.levels[data.encoder.outputs[self._features] >> 1]
            self._gates += np.minimum(levels, MAX_FEATURE_GATES)
        self._trials: dict[CandidateModel, _Trial] = {}

    def run(self, budget: Budget, max_size: float) -> None:
        """Add ever larger models to the pool, by lowering the price of a gate while that pays."""
        pool, price = self._pool, FIRST_PRICE
        if not (self._features and budget.left) or pool.validate.num_rows < MIN_VALIDATED_ROWS:
            return
        self._teacher.learn(pool.train, pool.validate, budget.part(TEACHER_SHARE))
        targets = self._teacher.targets(pool.train, SEARCH_ROWS)
        rules = ScoredRules.constant(targets.chances.mean(axis=1))
        while budget.left and price > LEAST_PRICE:
            for _ in range(SEARCH_SWEEPS):
                rules = swept(rules, targets, self._gates, price, budget, self._rng)
            added = self._add(rules, pool)
            misses = (_expected_misses(rules, targets) + self._smoothed_misses(rules)) / 2
            self._trials[added] = _Trial(rules, price, misses + self._charge(added.size, targets))
            best = min(self._trials, key=lambda it: self._trials[it].loss)
            if added.size > min(max_size, OVERSHOOT * (best.size + SPARED_GATES)):
                return
            price /= PRICE_STEP

    def rather_than(self, other: CandidateModel, max_size: float) -> CandidateModel:
        """The best rules or `other`.

        Where classes overlap, rules are the safer kind, and `other` may only be the luckiest of
        many: it must be better beyond doubt, or smaller and exact or surely about as good.
        Elsewhere a tie goes to the smaller.
        """
        fitting = [it for it in self._trials if it.size <= max_size]
        best = min(fitting, key=lambda it: self._trials[it].loss, default=other)
        if best is other or best.kind == CONSTANT:
            return other
        if other.size < best.size and (not other.errors or other.is_surely_near(best)):
            return other
        if self._classes_overlap():
            return other if best.is_clearly_worse(other, BEYOND_DOUBT) else best
        is_smaller = best.size < other.size and not best.is_clearly_worse(other)
        return best if is_smaller or other.is_clearly_worse(best) else other

    def refitted(
        self, chosen: CandidateModel, pool: Pool, budget: Budget, max_size: float
    ) -> CandidateModel:
        """The same rules swept on the rows of another pool, at a price that keeps their size."""
        rules, price, _ = self._trials[chosen]
        self._teacher.relearn(pool.train, budget.part(TEACHER_SHARE))
        targets = self._teacher.targets(pool.train, REFIT_ROWS)
        added, misses = chosen, {chosen: _expected_misses(rules, targets)}
        while budget.left and len(pool.candidates) < REFIT_SWEEPS:
            price *= REFIT_STEP if added.size >= chosen.size else 1 / REFIT_STEP
            rules = swept(rules, targets, self._gates, price, budget, self._rng)
            added = self._add(rules, pool)
            if added.size <= min(max_size, REFIT_ROOM * chosen.size):
                misses[added] = _expected_misses(rules, targets)
        return min(misses, key=lambda it: misses[it] + self._charge(it.size, targets))

    def _add(self, rules: ScoredRules, pool: Pool) -> CandidateModel:
        netlist = rules.netlist(len(self._features), self._pool.classes, pool.train.num_outputs)
        netlist = netlist.fed_by(2 + 2 * np.array(self._features), pool.train.num_inputs)
        return pool.add(netlist, counted(len(rules), "scored rule"), Origin.RULES)

    def _charge(self, size: int, targets: Targets) -> float:
        """The price of the gates. Where rows are few and noisy, small gains are not believed."""
        if not (gate_price := self._pool.penalty.gate_price):
            return 0
        sureness = float(targets.chances.max(axis=0).mean())
        noise = math.sqrt(sureness * (1 - sureness) / targets.weight)
        return gate_price * size + DOUBLING_PRICE * noise * math.log2(SPARED_GATES + size)

    def _smoothed_misses(self, rules: ScoredRules) -> float:
        validate = self._pool.validate
        scores = rules.scores(validate.inputs[self._features], validate.num_rows)
        chances = self._teacher.of_own_class(softmax(scores), validate)
        right, wrong = chances**SHARPNESS, (1 - chances) ** SHARPNESS
        return float((wrong / (right + wrong)).mean())

    def _classes_overlap(self) -> bool:
        """Whether the teacher predicts the validation rows better than a circuit can.

        The circuit is the one with the shortest description, and is equally sure of every row.
        """
        pool = self._pool
        missed = pool.shortest(it for it in pool.candidates if it.origin is not Origin.RULES).missed
        share, others = (missed.sum() + 1) / (len(missed) + 2), len(pool.classes) - 1
        surprise = len(missed) * (entr(share) + entr(1 - share) + share * math.log(others))
        return bool(self._teacher.surprise < surprise)


def _expected_misses(rules: ScoredRules, targets: Targets) -> float:
    answers = rules.scores(targets.features, targets.chances.shape[1]).argmax(axis=0)
    return 1 - float(np.take_along_axis(targets.chances, answers[None], axis=0).mean())
