"""What the learners are given, and what they give back. Test rows are no part of either."""

from dataclasses import dataclass

import numpy as np

from semsynth.base.bits import count
from semsynth.netlist import Netlist
from semsynth.netlist.simulate import errors
from semsynth.spec import Table

Groups = tuple[tuple[int, ...], ...]  # of column numbers, from 0

GATE_PRICE = 2.0  # by default, the accuracy in percent that 1,000 gates must buy


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Rows over the circuit's input bits, which may repeat or contradict each other.

    The outputs are label bits. With `num_classes` they spell one class number, most significant
    bit first; without, they are independent, as in a PLA. Learners see features, which are the
    outputs of `encoder`, or else the inputs themselves.
    """

    train: Table
    validate: Table | None = None  # None: the learners split some training rows off
    num_classes: int | None = None
    encoder: Netlist | None = None
    words: Groups = ()  # features that spell an unsigned integer, most significant bit first
    choices: Groups = ()  # features that are one-hot
    conditions: Groups = ()  # for each port, the features that a rule may test; a PLA has none


@dataclass(frozen=True, eq=False)
class Model:
    """A classifier in gates, and how it did.

    `netlist` reads the ports' bits and holds what it needs of the encoder, so its size is the
    whole price. `validate` was measured before the model, if it was refitted, saw those rows; it
    is None if no rows were set aside.
    """

    netlist: Netlist
    kind: str  # a few words for users, such as "decision tree"
    train: float
    validate: float | None
    num_validated: int = 0  # the rows behind `validate`, if the learners set them aside


@dataclass(frozen=True, eq=False)
class ModelChoice:
    """The chosen model, and the `front`: by size, the models that beat every smaller one."""

    model: Model
    front: tuple[Model, ...]
    notes: tuple[str, ...] = ()  # what the user should know, such as that nothing was learnt


def accuracy(netlist: Netlist, table: Table) -> float:
    """The share of the labelled rows on which every output is right."""
    labelled = len(table.specified_rows())
    return 1 - count(np.bitwise_or.reduce(errors(netlist, table))) / max(1, labelled)
