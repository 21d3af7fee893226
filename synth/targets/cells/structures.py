"""The small circuits that may replace a cell: one cell, or an outer cell that reads an inner one.

They are listed by how many signals they read, and then by area. Their tables are stored bit-sliced,
so that 512 at a time can be tested against a function with don't-cares.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from semsynth.base.bits import Ints, Words, pack
from semsynth.base.block import ROWS_PER_BLOCK, as_blocks
from semsynth.netlist.truth import PIN_WORDS
from semsynth.targets.cells.library import MAX_PINS, Floats, Library
from semsynth.targets.cells.placements import cheapest, evaluated, wirings
from semsynth.targets.cells.storage import stored

OUTER, INNER = 0, 1
INNER_OUTPUT = MAX_PINS  # as a signal
NO_CELL = -1
MAX_PAIRS = 4096  # for each number of signals
MAX_PAIR_AREA = 5.5  # in two-input NANDs
MAX_SHARING_SIGNALS = 4  # with more, the two cells have none in common
FORMS_PER_FUNCTION = 3


class Structures(NamedTuple):
    starts: Ints  # for each number of signals, its first block
    entries: Words  # [entry of the table, word], with a bit for each structure
    areas: Floats  # in two-input NANDs; infinite where a block is padded
    kinds: Ints  # [structure, OUTER or INNER]
    signals: NDArray[np.int8]  # [structure, OUTER or INNER, pin]


class _Forms(NamedTuple):
    """Arrays with a row for each form. `high` is its table if the inner output is 1."""

    low: Words
    high: Words
    areas: Floats
    kinds: Ints
    signals: NDArray[np.int8]

    @classmethod
    def joined(cls, parts: list["_Forms"]) -> "_Forms":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def rows(self, chosen: NDArray) -> "_Forms":
        return _Forms(*(part[chosen] for part in self))


@lru_cache(maxsize=2)
def structures_of(library: Library) -> Structures:
    cells = [
        (kinds[0], num_pins, table, library.areas[kinds[0]] / library.unit_area)
        for (num_pins, table), kinds in library.families.items()
        if num_pins
    ]
    found = stored(repr(cells).encode(), lambda: _listed(cells))
    return found._replace(entries=as_blocks(found.entries))


_Cells = list[tuple[int, int, int, float]]  # kind, number of pins, table and area


def _listed(cells: _Cells) -> Structures:
    parts = []
    for num_signals in range(1, MAX_PINS + 1):
        inners, outers = (_by_support(cells, num_signals, is_outer) for is_outer in (False, True))
        none = inners[1].rows(np.arange(0))
        pairs = _Forms.joined([none, *_pairs(outers, inners, num_signals)])
        pairs = pairs.rows(cheapest([pairs.low], pairs.areas, FORMS_PER_FUNCTION))
        pairs = pairs.rows(np.argsort(pairs.areas, kind="stable")[:MAX_PAIRS])
        forms = _Forms.joined([inners.get((1 << num_signals) - 1, none), pairs])
        forms = forms.rows(np.argsort(forms.areas, kind="stable"))
        padding = inners[1].rows(np.zeros(-len(forms.low) % ROWS_PER_BLOCK, np.intp))
        parts.append(_Forms.joined([forms, padding._replace(areas=padding.areas + np.inf)]))
    starts = np.cumsum([0, 0, *(len(part.low) // ROWS_PER_BLOCK for part in parts)], dtype=np.int32)
    whole = _Forms.joined(parts)
    bits = whole.low >> np.arange(64, dtype=np.uint64)[:, None] & np.uint64(1)
    return Structures(starts, pack(bits.astype(np.bool_)), whole.areas, whole.kinds, whole.signals)


def _by_support(cells: _Cells, num_signals: int, is_outer: bool) -> dict[int, _Forms]:
    """Single cells, by the mask of the signals that they read. An outer one reads one more."""
    parts, supports = [], []
    for kind, num_pins, table, area in cells:
        ways = wirings(num_pins, num_signals + is_outer)
        if is_outer:
            ways = np.where(ways == num_signals, INNER_OUTPUT, ways)
            ways = ways[(ways == INNER_OUTPUT).any(axis=1)]
        low, high = (
            evaluated(table, np.append(PIN_WORDS, inner)[ways])
            for inner in (np.uint64(0), ~np.uint64(0))
        )
        signals = np.zeros((len(ways), 2, MAX_PINS), np.int8)
        signals[:, OUTER, :num_pins] = ways
        areas, kinds = np.full(len(ways), area), np.full((len(ways), 2), (kind, NO_CELL), np.int32)
        distinct = cheapest([low, high], areas)
        parts.append(_Forms(low, high, areas, kinds, signals).rows(distinct))
        supports.append((1 << ways[distinct]).sum(axis=1) & ~(1 << INNER_OUTPUT))
    forms, masks = _Forms.joined(parts), np.concatenate(supports)
    return {int(mask): forms.rows(masks == mask) for mask in np.unique(masks)}


def _pairs(
    outers: dict[int, _Forms], inners: dict[int, _Forms], num_signals: int
) -> Iterator[_Forms]:
    for (own, outer), (other, inner) in product(outers.items(), inners.items()):
        is_whole = own | other == (1 << num_signals) - 1
        if is_whole and (num_signals <= MAX_SHARING_SIGNALS or not own & other):
            first, second = np.nonzero(outer.areas[:, None] + inner.areas <= MAX_PAIR_AREA)
            a, b = outer.rows(first), inner.rows(second)
            a.kinds[:, INNER], a.signals[:, INNER] = b.kinds[:, OUTER], b.signals[:, OUTER]
            tables = a.high & b.low | a.low & ~b.low
            needs_all = np.ones(len(tables), np.bool_)
            for signal, ones in enumerate(PIN_WORDS[:num_signals]):
                needs_all &= (tables ^ tables << np.uint64(1 << signal)) & ones != 0
            yield _Forms(tables, tables, a.areas + b.areas, a.kinds, a.signals).rows(needs_all)
