"""Few LUTs for one bit of a word, if any function of the word's controls comes for free.

The controls' values that occur are the word's *cases*, and a set of cases is a bit mask. In each
case the bit is some function of its data. A chain of LUT4s chooses among N inputs with N / 2 LUTs:
each either passes on what it gets, or takes that as the choice between two inputs of its own.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations
from operator import or_
from typing import NamedTuple

import numpy as np

from semsynth.base.bits import Bits
from semsynth.netlist.truth import all_ones, composed, pin_tables


class Data(NamedTuple):
    place: int


class Control(NamedTuple):
    """It is 1 in the cases `ones`, and 0 in the cases `zeros`."""

    ones: int
    zeros: int


class Lut(NamedTuple):
    pins: tuple["Node", ...]
    table: int


Node = Data | Control | Lut


def selector(
    functions: Bits, cases: Sequence[int], data: Sequence[int], num_pins: int
) -> Node | None:
    """`functions` has a first axis for sets of `cases`, and one for each of the `data`.

    The data that come first go nearest to the output.
    """
    flat, modes = np.unique(functions.reshape(len(cases), -1), axis=0, return_inverse=True)
    cases = [_union(cases, modes.ravel() == mode) for mode in range(len(flat))]
    functions, used = _on_support(flat.reshape(-1, *functions.shape[1:]))
    data = [data[it] for it in used]
    if not data:
        return _controls(cases, functions.tolist(), 1)[0]
    num_controls = (len(cases) - 1).bit_length()
    if len(data) + num_controls <= num_pins:
        pins: list[Node] = [Data(it) for it in data[::-1]]
        return Lut((*pins, *_controls(cases, range(len(cases)), num_controls)), _table(functions))

    def peelings(count: int) -> Iterator[_Peeling]:
        subsets = combinations(range(len(data)), count)
        return filter(None, (_peeled(functions, it, num_pins) for it in subsets))

    peeling = next(peelings(num_pins // 2), None)
    if not peeling and (node := _as_sum(functions, cases, data, num_pins)):
        return node
    if not (peeling := peeling or next(peelings(1), None)):
        return None
    chosen, inner, forms, form_of = peeling
    others = [it for place, it in enumerate(data) if place not in chosen]
    if not (rest := selector(inner.reshape(-1, *[2] * len(others)), cases, others, num_pins)):
        return None
    pins = [Data(data[it]) for it in chosen[::-1]]
    controls = _controls(cases, form_of, (len(forms) - 1).bit_length())
    return Lut((*pins, rest, *controls), _table(forms))


class _Peeling(NamedTuple):
    """A last LUT that reads the `chosen` data, some controls, and one signal for all other data."""

    chosen: Sequence[int]
    inner: Bits  # [mode, row]: that signal
    forms: Bits  # [the controls' code, the inner signal, the chosen data]
    form_of: list[int]  # for each mode


def _peeled(functions: Bits, chosen: Sequence[int], num_pins: int) -> _Peeling | None:
    moved = np.moveaxis(functions, [1 + it for it in chosen], range(1, 1 + len(chosen)))
    rows = moved.reshape(len(functions), 1 << len(chosen), -1)
    varies = (rows != rows[:, :, :1]).any(axis=2)
    inner = np.zeros((len(functions), rows.shape[2]), np.bool_)
    forms: list[list[list[bool]]] = []  # the LUT's function for each value of the inner signal
    form_of = [0] * len(functions)
    for mode in np.argsort(~varies.any(axis=1), kind="stable").tolist():
        if varies[mode].any():
            signal = inner[mode] = rows[mode, varies[mode].argmax()]
            form = [
                rows[mode, :, signal.argmin()].tolist(),
                rows[mode, :, signal.argmax()].tolist(),
            ]
            if not np.array_equal(np.array(form)[signal.view(np.uint8)].T, rows[mode]):
                return None
            forms += [form] * (form not in forms)
        else:  # a constant inner signal picks this function, from any form that has it
            function = rows[mode, :, 0].tolist()
            if not any(function in it for it in forms):
                forms += [[]] * (not forms or len(forms[-1]) == 2)
                forms[-1].append(function)
            form = next(it for it in forms if function in it)
            inner[mode] = form.index(function)
        form_of[mode] = forms.index(form)
    if 1 + len(chosen) + (len(forms) - 1).bit_length() > num_pins:
        return None
    return _Peeling(chosen, inner, np.array([(form * 2)[:2] for form in forms]), form_of)


def _as_sum(functions: Bits, cases: list[int], data: list[int], num_pins: int) -> Node | None:
    """An OR of inputs that each have an enable, which suits choices that need not be exclusive."""
    flat = functions.reshape(len(cases), -1)
    is_one, covered, terms = flat.all(axis=1), np.zeros_like(flat), []
    for place, column in zip(data, np.indices(functions.shape[1:], np.bool_), strict=True):
        for literal, table in (column.ravel(), 0b1000), (~column.ravel(), 0b0100):
            if (has := (flat >= literal).all(axis=1) & ~is_one).any():
                covered[has] |= literal
                enable = Control(_union(cases, has), _union(cases, ~has & ~is_one))
                terms.append(Lut((Data(place), enable), table))
    if is_one.any():
        terms.append(Lut((Control(_union(cases, is_one), _union(cases, ~is_one)),), 0b10))
    return any_of(terms[::-1], num_pins) if (covered == flat)[~is_one].all() else None


def any_of(terms: Sequence[Lut], num_pins: int) -> Lut:
    """The OR of some small LUTs, packed into few. The first terms go furthest from the output."""
    waiting = list(terms)
    while len(waiting) > 1:
        packed, pins = list[Lut](), list[Node]()
        for term in waiting:
            if len(wider := list(dict.fromkeys([*pins, *term.pins]))) <= num_pins:
                packed, pins = [*packed, term], wider
        columns, ones = dict(zip(pins, pin_tables(len(pins)), strict=True)), all_ones(len(pins))
        tables = (
            composed(it.table, tuple(map(columns.__getitem__, it.pins)), ones) for it in packed
        )
        joined = Lut(tuple(pins), reduce(or_, tables))
        waiting = [it for it in waiting if it not in packed]
        waiting.append(Lut((joined,), 0b10) if waiting else joined)
    return waiting[0]


def _on_support(functions: Bits) -> tuple[Bits, list[int]]:
    used = [it for it in range(functions.ndim - 1) if np.diff(functions, axis=1 + it).any()]
    return functions[
        (..., *(slice(None) if it in used else 0 for it in range(functions.ndim - 1)))
    ], used


def _controls(cases: Sequence[int], codes: Sequence[int], count: int) -> list[Control]:
    bits = (np.array(codes, np.int64) >> place & 1 == 1 for place in range(count))
    return [Control(_union(cases, it), _union(cases, ~it)) for it in bits]


def _union(cases: Sequence[int], chosen: Bits | np.bool_) -> int:
    return sum(cases[it] for it in np.flatnonzero(chosen).tolist())


def _table(values: Bits) -> int:
    return int.from_bytes(np.packbits(values.ravel(), bitorder="little").tobytes(), "little")
