"""The logic from ports to the features that the learners see, and the training set over them.

A category is one-hot. A number gives thresholds, half of them where the classes change and half
spread evenly, each at the roundest value that will do, as that takes the fewest gates. It also
gives its own bits, for arithmetic, and if its values are few a one-hot code. Only what the model
reads of all this ends up in the circuit.
"""

import heapq
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from semsynth.backends.writers.ports import grouped
from semsynth.base.bits import unpack
from semsynth.learn.data.attributes import Category, Number, code_type
from semsynth.learn.data.fields import Codes
from semsynth.learn.data.port_encoding import Ports
from semsynth.learn.labelled_rows import labels, take
from semsynth.learn.training_set import TrainingSet
from semsynth.logic.words.decoder import at_least, roundest
from semsynth.netlist import FALSE, TRUE, Builder
from semsynth.spec import Table

ENCODINGS = ("auto", "binary", "one-hot", "thresholds")
THRESHOLDS_IN_ALL = 768  # shared among the numbers, each of which gets at least:
MIN_THRESHOLDS = 4
MAX_ONE_HOT_VALUES = 8  # of a number, by default
MAX_SAMPLED_ROWS = 20_000  # for placing thresholds


def training_set_of(
    ports: Ports, train: Table, validate: Table | None, encoding: str
) -> TrainingSet:
    buses = [port.columns[::-1] for port in grouped(ports.inputs) if port.width > 1]
    if not ports.attributes:  # a PLA: one bus of all inputs says nothing about words
        words = tuple(bus for bus in buses if len(bus) < len(ports.inputs))
        return TrainingSet(train, validate, words=words)
    step = -(-train.num_rows // MAX_SAMPLED_ROWS)
    rows = np.random.default_rng(0).permutation(train.num_rows)[::step]
    features = _Features(ports, take(train, rows), encoding)
    conditions = [features.add(port.attribute, span) for port, span in ports.spans]
    whole = {tuple(span) for _, span in ports.spans}
    inputs = features.builder.inputs
    features.words += [
        features.numbered([inputs[k] for k in it]) for it in buses if it not in whole
    ]
    literals = list(features.places) or inputs
    return TrainingSet(
        train,
        validate,
        num_classes=len(ports.classes),
        words=tuple(features.words),
        choices=tuple(features.choices),
        conditions=tuple(filter(None, conditions)),
        encoder=None if literals == inputs else features.builder.finish(literals),
    )


class _Features:
    def __init__(self, ports: Ports, sample: Table, encoding: str) -> None:
        self.builder = Builder(len(ports.inputs))
        self.places: dict[int, int] = {}  # each feature's number, by its literal
        self.words: list[tuple[int, ...]] = []
        self.choices: list[tuple[int, ...]] = []
        self.digits: set[int] = set()  # the bits of numbers that also have thresholds
        self._sample, self._labels, self._encoding = sample, labels(sample), encoding
        kinds = [port.attribute for port in ports.attributes]
        num_numbers = sum(isinstance(it, Number) and it.width > 1 for it in kinds)
        self._allowance = max(MIN_THRESHOLDS, THRESHOLDS_IN_ALL // max(1, num_numbers))

    def numbered(self, literals: list[int]) -> tuple[int, ...]:
        return tuple(self.places.setdefault(literal, len(self.places)) for literal in literals)

    def add(self, attribute: object, span: range) -> tuple[int, ...]:
        """Make a port's features, and return those that a rule may test."""
        bits, known = [self.builder.inputs[place] for place in span], len(self.places)
        if len(bits) > 1 and isinstance(attribute, Number):
            self._add_number(attribute, bits, span)
        elif len(bits) > 1 and isinstance(attribute, Category) and self._encoding != "binary":
            codes = range(len(attribute.values))
            self.choices.append(self.numbered([self._is(bits, code, codes) for code in codes]))
        else:
            self.numbered(bits)
        return tuple(it for it in range(known, len(self.places)) if it not in self.digits)

    def _is(self, bits: list[int], code: int, codes: range) -> int:
        """Whether the bits spell `code`. A 0 need not be checked if no other code has a 1 there."""
        return self.builder.all_of(
            bit ^ (~code >> place & 1)
            for place, bit in enumerate(reversed(bits))
            if code | 1 << place in codes
        )

    def _add_number(self, number: Number, bits: list[int], span: range) -> None:
        bits[0] ^= number.signed  # so that the bits are unsigned and keep the order
        columns = unpack(self._sample.inputs[span], self._sample.num_rows)
        columns[0] ^= number.signed
        values = (1 << np.arange(len(bits), dtype=code_type(len(bits)))[::-1]) @ columns
        if self._encoding == "binary":
            self.words.append(self.numbered(bits))
            return
        bounds = _bounds(values, self._labels, self._allowance)
        steps = [at_least(self.builder, bits[::-1], bound) for bound in bounds]
        is_auto = self._encoding == "auto"
        if self._encoding != "one-hot" or len(steps) < 2:
            self.numbered(steps)
        is_one_hot = len(steps) < MAX_ONE_HOT_VALUES if is_auto else self._encoding == "one-hot"
        if is_one_hot and len(steps) > 1 and (not is_auto or len(steps) < self._allowance):
            bins = [self.builder.and_(a, b ^ 1) for a, b in pairwise([TRUE, *steps, FALSE])]
            self.choices.append(self.numbered(bins))
        if is_auto and len(steps) > 1:
            varying = int(values.min() ^ values.max()).bit_length()
            known = len(self.places)
            self.words.append(self.numbered(bits[-varying:][: 2 * self._allowance]))
            self.digits.update(range(known, len(self.places)))


def _bounds(values: Codes, classes: Codes, limit: int) -> list[int]:
    """At most `limit` numbers to compare with, in order."""
    distinct, places = np.unique(values, return_inverse=True)
    if len(distinct) - 1 <= limit:
        return [_between(low, high) for low, high in pairwise(distinct.tolist())]
    counts = np.zeros((1 + len(distinct), classes.max() + 1))
    np.add.at(counts, (1 + places, classes), 1)
    gaps = _best_splits(counts.cumsum(axis=0), limit // 2)
    bounds = {_between(*distinct[gap - 1 : gap + 1].tolist()) for gap in gaps}
    marks = np.sort(values)[
        (np.linspace(0, 1, limit - len(bounds) + 1) * (len(values) - 1)).astype(int)
    ]
    bounds |= {roundest(low + 1, high) for low, high in pairwise(np.unique(marks).tolist())}
    return sorted(bounds)


def _between(low: int, high: int) -> int:
    """A round bound that `high` reaches and `low` does not, from the middle half of the gap."""
    margin = (high - low) // 4
    return roundest(low + 1 + margin, high - margin)


def _best_splits(totals: NDArray, limit: int) -> list[int]:
    """The splits of a one-column decision tree, the best first, by Gini's index.

    `totals[k]` counts the rows of each class among the k least values. Gap k lies after those.
    """

    def purity(counts: NDArray) -> NDArray:
        return (counts**2).sum(axis=-1) / counts.sum(axis=-1)

    def consider(start: int, end: int) -> None:
        if end - start > 1:
            inner = totals[start + 1 : end]
            split = purity(inner - totals[start]) + purity(totals[end] - inner)
            gain = split.max() - purity(totals[end] - totals[start])
            if gain > 0:
                heapq.heappush(waiting, (-gain, start, start + 1 + int(split.argmax()), end))

    waiting: list[tuple[float, int, int, int]] = []
    gaps: list[int] = []
    consider(0, len(totals) - 1)
    while waiting and len(gaps) < limit:
        _, start, gap, end = heapq.heappop(waiting)
        gaps.append(gap)
        consider(start, gap)
        consider(gap, end)
    return gaps
