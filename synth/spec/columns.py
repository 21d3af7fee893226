"""The columns of a spreadsheet, and the bits that their cells stand for."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress, islice, takewhile

import numpy as np
from numpy.typing import NDArray

from semsynth.errors import InputError
from semsynth.spec.cells import Cells, characters, first_invalid, translate
from semsynth.spec.limits import check_size
from semsynth.spec.names import split_bus
from semsynth.spec.source import Source, quote
from semsynth.spec.spec import Cell, bus
from semsynth.spec.words import RADIX_NAMES, word_cells

Row = tuple[int, list[str]]  # the line and its cells

_END = "\0"  # ends each cell of a column; no text holds it
_BATCH_ROWS = 512  # turned into columns at a time, so that they stay in the processor's cache
_FREE = "xX-?"
# Spreadsheets write truth values, add decimals and turn a typed hyphen into a longer dash.
_SPELLINGS = {"true": "1", "false": "0", "1.0": "1", "0.0": "0"} | dict.fromkeys(
    "\N{EN DASH}\N{EM DASH}\N{MINUS SIGN}", "-"
)
_DECORATION = str.maketrans("", "", '_ \t\n\N{NO-BREAK SPACE}\N{ZERO WIDTH SPACE}="')
_PREFIXES = {16: r"0x|[0-9]+'h|\$", 2: r"0b|[0-9]+'b|%"}


@dataclass(frozen=True)
class Column:
    """`text` holds all the cells, as a list of strings would take many times the memory."""

    source: Source
    number: int  # from 1
    heading: str
    text: str
    lines: NDArray[np.int32]

    @property
    def label(self) -> str:
        """How an option refers to the column."""
        return self.heading or str(self.number)

    @property
    def is_gap(self) -> bool:
        """Whether it only sets other columns apart."""
        return self.heading in ("", "|") and not re.search(rf"[^{_END}\s|]", self.text)

    def words(self) -> list[str]:
        return self.text.split(_END)[:-1]

    def only(self, rows: NDArray[np.bool_]) -> "Column":
        text = "".join(word + _END for word in compress(self.words(), rows.tolist()))
        return replace(self, text=text, lines=self.lines[rows])

    def complain(self, row: int, reason: str) -> InputError:
        return self.source.error(f"column {quote(self.label)}: {reason}", int(self.lines[row]))


def to_columns(source: Source, headings: Sequence[str], rows: Iterable[Row]) -> list[Column]:
    """Turn rows, each with one cell for every heading, into columns."""
    pieces: list[list[str]] = [[] for _ in headings]
    numbers: list[int] = []
    remaining = iter(rows)
    while batch := list(islice(remaining, _BATCH_ROWS)):
        batch_numbers, cells = zip(*batch, strict=True)
        numbers += batch_numbers
        check_size(1, max(len(headings) - 1, 1), len(numbers), source.name)
        for piece, column in zip(pieces, zip(*cells, strict=True), strict=True):
            piece.append(_END.join(column) + _END)
    lines = np.array(numbers, np.int32)
    return [
        Column(source, number, heading, "".join(piece), lines)
        for number, (heading, piece) in enumerate(zip(headings, pieces, strict=True), 1)
    ]


def column_bits(column: Column, radix: int | None) -> tuple[tuple[str, ...], Cells, str | None]:
    """The names of a column's bits, their cells, and a note if the heading gave no width."""
    name, bits = split_bus(column.heading)
    width = len(bits) if bits else None
    if width in (None, 1) and (cells := _single_bits(column.text)) is not None:
        return bits or (name,), cells, None
    words = column.text.lower().translate(_DECORATION).split(_END)[:-1]
    words = [_SPELLINGS.get(word) or word.lstrip("'") for word in words]
    if "" in words:
        raise column.complain(words.index(""), "the cell is empty; write 0, 1 or x (don't-care)")
    words, radix = _settle_radix(column, words, width, radix)
    if radix == 10:
        words = [_decimal_in_binary(column, row, word) for row, word in enumerate(words)]
    cells = word_cells(words, 16 if radix == 16 else 2, width, _FREE, column.complain)
    width = cells.shape[1]
    if bits or width == 1:
        return bits or (name,), cells, None
    note = f"Column {quote(column.label)} is read as {width} bits in {RADIX_NAMES[radix]}."
    return bus(name, width), cells, note


def _single_bits(text: str) -> Cells | None:
    """The cells of the commonest column, one bit a row, without splitting it."""
    if text[1::2].strip(_END):
        text = text.lower().replace(" ", "").replace("true", "1").replace("false", "0")
    if text[1::2].strip(_END):
        return None
    meanings = {"0": Cell.ZERO, "1": Cell.ONE, _FREE: Cell.FREE}
    cells = translate(characters([text[::2]], len(text[::2])).T, meanings)
    return None if first_invalid(cells) else cells


def _settle_radix(
    column: Column, words: list[str], width: int | None, radix: int | None
) -> tuple[list[str], int]:
    """The words without their prefixes, and the radix, if the column or the user makes it clear."""
    stated = [word for word in words if word not in _FREE]
    digits = set("".join(stated)) - set(_FREE)
    lengths = set(map(len, stated))
    is_binary = digits <= set("01") and len(lengths | ({width} if width else set())) <= 1
    prefixed = _without_prefix(words) if stated else None
    if prefixed and not (is_binary and radix in (None, 2)):
        return prefixed
    if is_binary and not prefixed and (width or lengths <= {1} or not radix):
        return words, 2
    if radix:
        return words, radix
    if width and digits & set("abcdef") and max(lengths) <= -(-width // 4) and width > 1:
        return words, 16
    usual = len(stated[0])
    odd = (row for row, word in enumerate(words) if word.strip("01" + _FREE))
    uneven = (row for row, word in enumerate(words) if len(word) != usual and word not in _FREE)
    row = next(odd, next(uneven, 0))
    advice = "give --radix 2, 10 or 16 if the column is a bus"
    if not prefixed and words[row].strip("0123456789abcdef" + _FREE):
        advice = "write 0, 1, x or a bus value"
    raise column.complain(
        row,
        f"{quote(column.words()[row].strip())} is not clear; {advice}, or leave the column out "
        f"with --ignore {quote(column.label)}; for a data set, use `semsynth learn`",
    )


def _without_prefix(words: list[str]) -> tuple[list[str], int] | None:
    """The digits and their radix, if all words but the don't-cares start like 0x1f or 4'b0101."""
    for radix, prefix in _PREFIXES.items():
        pattern = re.compile(f"(?:{prefix})(?=.)|(?=[{re.escape(_FREE)}]+$)")
        starts = [match.end() for match in takewhile(bool, map(pattern.match, words)) if match]
        if len(starts) == len(words) and any(starts):
            return [word[start:] for word, start in zip(words, starts, strict=True)], radix
    return None


def _decimal_in_binary(column: Column, row: int, word: str) -> str:
    if not word.strip(_FREE):
        return "x"
    if not re.fullmatch("[0-9]{1,1000}", word):
        raise column.complain(row, f"{quote(word)} is not a decimal value from 0 up")
    return f"{int(word):b}"
