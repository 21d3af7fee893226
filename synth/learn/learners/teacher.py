"""Distillation: boosted rules learn the given rows, and say how likely each class is on many more.

A small model that is fitted to those chances overfits far less than if it saw the labels alone.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from semsynth.anneal.budget import Budget
from semsynth.base.bits import Bits, Words
from semsynth.learn.labelled_rows import labels, take
from semsynth.learn.learners.blending import blended
from semsynth.learn.learners.boosting import BoostedRules
from semsynth.learn.training_set import Groups
from semsynth.spec import Table

FIRST_RULES, GROWTH, MAX_RULES = 20, 1.4, 1500
PATIENCE = 3  # sizes in a row that do no better
OVERRUN = 2  # times the rules of least surprise, as accuracy goes on rising after that
MAX_BLENDS = 40  # for each given row
MAX_GIVEN_ROWS = 32_000
LEAST_CHANCE = 1e-3


class Targets(NamedTuple):
    """Rows to fit, which together count as `weight` rows."""

    features: Words
    chances: NDArray  # [class, row]
    weight: int


class Teacher:
    """It sees only the features of the `columns`, and numbers them in that order."""

    def __init__(self, columns: Groups, classes: NDArray, rng: np.random.Generator) -> None:
        self.features = [feature for column in columns for feature in column]
        self.surprise = math.inf  # at the validation rows' classes, in nats
        self._widths, self._classes, self._rng = list(map(len, columns)), classes, rng
        self._num_rules = 0

    def learn(self, train: Table, validate: Table, budget: Budget) -> None:
        """With as many rules as suit the validation rows."""
        self._model, features = self._blank(train), validate.inputs[self.features]
        size, trials = FIRST_RULES, list[tuple[float, int]]()
        while size <= MAX_RULES and min(trials, default=0) in (0, *trials[-PATIENCE:]):
            self._model.grow(size, budget)
            chances = self._model.chances(features, validate.num_rows, size)
            own = np.maximum(self.of_own_class(chances, validate), LEAST_CHANCE)
            trials.append((-float(np.log(own).sum()), size))
            if len(self._model) < size:
                break
            size = math.ceil(GROWTH * size)
        self.surprise, best = min(trials)
        self._num_rules = min(len(self._model), OVERRUN * best)

    def relearn(self, table: Table, budget: Budget) -> None:
        """With as many rules again. It stays as it was if the budget is too short for that."""
        model = self._blank(table)
        model.grow(self._num_rules, budget)
        if len(model) == self._num_rules:
            self._model = model

    def targets(self, table: Table, num_rows: int) -> Targets:
        """The given rows, and blends of them up to so many in all.

        On a given row, its own class counts as much as the teacher's opinion.
        """
        weight = table.num_rows
        if weight > MAX_GIVEN_ROWS:
            table = take(table, self._rng.choice(weight, MAX_GIVEN_ROWS, replace=False))
        given = table.num_rows
        count = int(np.clip(num_rows - given, 0, MAX_BLENDS * given))
        features = blended(table.inputs[self.features], given, self._widths, count, self._rng)
        chances = self._model.chances(features, given + count, self._num_rules)
        chances[:, :given] = (chances[:, :given] + self._wanted(table)) / 2
        return Targets(features, chances, weight)

    def of_own_class(self, chances: NDArray, table: Table) -> NDArray:
        return (chances * self._wanted(table)).sum(axis=0)

    def _blank(self, table: Table) -> BoostedRules:
        return BoostedRules(table.inputs[self.features], self._wanted(table), self._rng)

    def _wanted(self, table: Table) -> Bits:
        return labels(table) == self._classes[:, None]
