"""Scored rules: each class adds up points for the rules that hold, and the most points win.

A rule joins a few features by AND and OR. Its points are a power of two, so that it costs one full
adder.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from semsynth.base.bits import Words, unpack
from semsynth.learn.learners.tally import best_class
from semsynth.logic.words.adders import Style, sum_columns
from semsynth.netlist import TRUE, Builder, Netlist

POINT = 0.5  # of log-odds


class Gate(NamedTuple):
    is_or: bool
    first: "Formula"
    second: "Formula"


Formula = int | Gate  # a literal is twice a feature's number, plus 1 if it is inverted


class Rule(NamedTuple):
    formula: Formula
    points: int


@dataclass(frozen=True)
class ScoredRules:
    """Each class's rules, and its score in log-odds if none holds.

    Of two classes the first has no rules, and the score 0.
    """

    rules: tuple[tuple[Rule, ...], ...]
    offsets: tuple[float, ...]

    @classmethod
    def constant(cls, shares: NDArray) -> "ScoredRules":
        """No rules, for classes that have those shares of the rows."""
        return cls(((),) * len(shares), tuple(np.log(shares / shares[0]).tolist()))

    def __len__(self) -> int:
        return sum(map(len, self.rules))

    @property
    def first_scored(self) -> int:
        """The first class that may have rules."""
        return int(len(self.rules) == 2)

    def scores(self, features: Words, num_rows: int) -> NDArray:
        """[class, row]"""
        scores = np.array(self.offsets, np.float32)[:, None].repeat(num_rows, axis=1)
        for score, own in zip(scores, self.rules, strict=True):
            for formula, points in own:
                score += np.float32(POINT * points) * unpack(rows_of(formula, features), num_rows)
        return scores

    def netlist(self, num_features: int, classes: NDArray, width: int) -> Netlist:
        """It spells the best of the `classes` in so many bits."""
        builder = Builder(num_features)

        def bit(formula: Formula) -> int:
            if isinstance(formula, int):
                return builder.inputs[formula >> 1] ^ formula & 1
            gate = builder.or_ if formula.is_or else builder.and_
            return gate(bit(formula.first), bit(formula.second))

        # Negative points are given where their rules do not hold, so the offset is that much less.
        terms = [
            [(bit(it) ^ (points < 0), abs(points)) for it, points in own] for own in self.rules
        ]
        offsets = np.array(self.offsets) / POINT
        offsets += [sum(min(0, it.points) for it in own) for own in self.rules]
        needed = max(0, int(np.ceil(offsets[0] - offsets[1])))
        if self.first_scored:
            del terms[0]
        else:
            for own, offset in zip(terms, offsets - offsets.min(), strict=True):
                own.append((TRUE, round(offset)))
        places = range(max(1, *(sum(points for _, points in own) for own in terms)).bit_length())
        columns = (
            [[it for it, points in own if points >> place & 1] for place in places] for own in terms
        )
        sums = [sum_columns(builder, own, Style.TREE) for own in columns]
        return builder.finish(best_class(builder, sums, needed, classes, width, Style.TREE))


def rows_of(formula: Formula, features: Words) -> Words:
    if isinstance(formula, int):
        return ~features[formula >> 1] if formula & 1 else features[formula >> 1]
    first, second = rows_of(formula.first, features), rows_of(formula.second, features)
    return first | second if formula.is_or else first & second


def features_of(formula: Formula) -> list[int]:
    """Its features, once for each literal."""
    if isinstance(formula, int):
        return [formula >> 1]
    return features_of(formula.first) + features_of(formula.second)
