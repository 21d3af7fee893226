"""The candidates for one label, and how one of them is chosen.

Validation rows rule out every candidate that does clearly worse than the best, after a small charge
for each gate. They cannot tell the others apart, so the shortest description decides: the bits that
it takes to write down the gates, and then the rows that they get wrong.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from semsynth.base.bits import Bits
from semsynth.learn.labelled_rows import labels, misclassified
from semsynth.learn.pareto import pareto_front
from semsynth.netlist import TRUE, Netlist
from semsynth.spec import Table

CONSTANT = "constant"  # as a kind
MAX_NAMED_KINDS = 3
NOISE = 1.0  # standard errors of a paired difference, within which two candidates tie
BEYOND_DOUBT = 3.0  # standard errors, which the luckiest of many candidates seldom gains
SURELY, NEAR = 2.0, 0.01  # standard errors, and a share of the rows
SHAPE_BITS = 2  # for a gate's kind and place, besides the node that it brings in
# A few parameters describe a form, so past the first few its gates count for little.
FORM_GATES, FORM_DISCOUNT = 8, 0.03


class Origin(Enum):
    FREE = auto()  # trees and annealed circuits, in which each gate was fitted to the rows
    FORM = auto()
    VOTE = auto()
    RULES = auto()


@dataclass(frozen=True, eq=False)
class CandidateModel:
    netlist: Netlist  # over the features, with XOR gates whatever the target
    kind: str
    origin: Origin
    size: int  # in the target's gates, with the encoder's
    errors: int  # on the training and the validation rows
    missed: Bits  # for each validation row
    size_loss: float  # what its size counts for, in validation rows

    @property
    def misses(self) -> int:
        return int(np.count_nonzero(self.missed))

    @property
    def penalised_loss(self) -> float:
        return self.misses + self.size_loss

    def is_clearly_worse(self, other: "CandidateModel", noise: float = NOISE) -> bool:
        return round(self.penalised_loss - other.penalised_loss) > noise * self._noise(other)

    def is_surely_near(self, other: "CandidateModel") -> bool:
        """Whether there are enough validation rows to show that it is hardly worse."""
        most = self.penalised_loss - other.penalised_loss + SURELY * max(1, self._noise(other))
        return most <= NEAR * len(self.missed)

    def _noise(self, other: "CandidateModel") -> float:
        """The standard error of the difference in misses."""
        return math.sqrt(np.count_nonzero(self.missed ^ other.missed))


@dataclass(frozen=True)
class SizePenalty:
    """How a model's size is counted, and the share of the rows that each gate must put right."""

    size_of: Callable[[Netlist], int]
    gate_price: float


class Pool:
    """Candidates fitted to `train`. `regularisation` scales the bits that a gate counts for."""

    def __init__(
        self, train: Table, validate: Table, penalty: SizePenalty, regularisation: float
    ) -> None:
        self.train, self.validate, self.penalty, self.regularisation = (
            train,
            validate,
            penalty,
            regularisation,
        )
        self.classes = np.unique(labels(train))
        self.candidates: list[CandidateModel] = []
        self._num_rows = train.num_rows + validate.num_rows

    def add(self, netlist: Netlist, kind: str, origin: Origin = Origin.FREE) -> CandidateModel:
        kind = kind if netlist.outputs.max() > TRUE else CONSTANT
        missed = misclassified(netlist, self.validate)
        misses = int(missed.sum())
        errors = int(misclassified(netlist, self.train).sum()) + misses
        expected = errors * len(missed) / max(1, self._num_rows)
        if origin is Origin.FORM and misses > expected + BEYOND_DOUBT * math.sqrt(expected):
            origin = Origin.FREE  # it has learnt its rows by heart, so it has many parameters
        size = self.penalty.size_of(netlist)
        size_loss = size * self.penalty.gate_price * len(missed)
        self.candidates.append(
            CandidateModel(netlist, kind, origin, size, errors, missed, size_loss)
        )
        return self.candidates[-1]

    def within(self, max_size: float) -> list[CandidateModel]:
        return [it for it in self.candidates if it.size <= max_size]

    def of(self, origin: Origin) -> list[CandidateModel]:
        return [it for it in self.candidates if it.origin is origin]

    def choose(self, among: list[CandidateModel]) -> CandidateModel:
        best = min(among, key=lambda it: (it.penalised_loss, it.size))
        shortest = self.shortest(among)
        if shortest.kind == CONSTANT and not shortest.is_clearly_worse(best, BEYOND_DOUBT):
            return shortest
        return self.shortest(it for it in among if not it.is_clearly_worse(best))

    def shortest(
        self, among: Iterable[CandidateModel], regularisation: float | None = None
    ) -> CandidateModel:
        return min(among, key=lambda it: (self.description_length(it, regularisation), it.size))

    def description_length(
        self, candidate: CandidateModel, regularisation: float | None = None
    ) -> float:
        """In bits."""
        netlist = candidate.netlist
        gates: float = netlist.size + (candidate.kind != CONSTANT)  # a wire must be named too
        if candidate.origin is Origin.FORM:
            gates = min(gates, FORM_GATES + FORM_DISCOUNT * gates)
        gates *= regularisation or self.regularisation
        return gates * _gate_bits(netlist) + self._error_bits(candidate.errors)

    def fair_price(self, candidate: CandidateModel) -> float:
        """How many more wrong rows take as many bits to describe as one more gate."""
        row_bits = self._error_bits(candidate.errors + 1) - self._error_bits(candidate.errors)
        return self.regularisation * _gate_bits(candidate.netlist) / max(1, row_bits)

    def loss(self, candidate: CandidateModel) -> int:
        """Wrong validation rows, or if there are none to judge by, wrong training rows."""
        return candidate.misses if self.validate.num_rows else candidate.errors

    def front(self) -> list[CandidateModel]:
        """By size, the candidates that beat every smaller one."""
        sizes, losses = [it.size for it in self.candidates], list(map(self.loss, self.candidates))
        return [self.candidates[index] for index in pareto_front(sizes, losses, gain=1)]

    def _error_bits(self, errors: int) -> float:
        """To say how many rows are wrong, which, and what their classes are."""
        rows, other_classes = self._num_rows, max(1, len(self.classes) - 1)
        few = min(errors, rows * other_classes // (other_classes + 1))  # more is worse than chance
        ways = math.lgamma(rows + 1) - math.lgamma(few + 1) - math.lgamma(rows - few + 1)
        return 2 * math.log2(1 + errors) + ways / math.log(2) + few * math.log2(other_classes)


def mixed_kind(kinds: Iterable[str]) -> str:
    """The kind of a model whose outputs are of these kinds."""
    distinct = list(dict.fromkeys(kinds))
    return ", ".join(distinct[:MAX_NAMED_KINDS]) + " and others" * (len(distinct) > MAX_NAMED_KINDS)


def _gate_bits(netlist: Netlist) -> float:
    return math.log2(netlist.first_gate + netlist.size) + SHAPE_BITS
