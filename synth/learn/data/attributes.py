"""How a column becomes a port: a code, an integer or fixed-point number, or a flag for a gap.

Each kind is made from the training rows alone. Its `codes` then gives any row's port value, and a
note if some rows held what the port cannot.
"""

import math
import re
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from semsynth.backends.design import Legend
from semsynth.errors import InputError
from semsynth.learn.data.fields import MISSING, Codes, Field, Floats
from semsynth.spec.source import quote
from semsynth.text import counted

MAX_CATEGORIES = 1024
MAX_WIDTH = 53  # the bits of a float
STEPS_PER_SPREAD = 256  # a fixed-point step need be no finer than this part of the middle half
_IF_NOT_NUMBERS = "correct it, or give the column to --categorical or --ignore"


@dataclass(frozen=True)
class Category:
    """Code k is `values[k]`. A value that is not among them counts as the code `usual`."""

    values: tuple[str, ...]
    usual: int

    @classmethod
    def of(cls, field: Field) -> "Category":
        values, codes = field.categories
        if len(values) > MAX_CATEGORIES:
            raise field.complain(0, f"it has more than {MAX_CATEGORIES:,} values; leave it out")
        usual = len(values) - 1 if MISSING in values else int(np.bincount(codes).argmax())
        return cls(tuple(values), usual)

    @property
    def width(self) -> int:
        return width_of_codes(len(self.values))

    @property
    def legend(self) -> Legend:
        names = tuple(value or "missing" for value in self.values)
        return Legend(f"give {self.usual} for any other value", names)

    def codes(self, field: Field) -> tuple[Codes, str]:
        codes = field.coded({value: code for code, value in enumerate(self.values)})
        if not (unseen := codes < 0).any():
            return codes, ""
        example, usual = field.value(int(unseen.argmax())), self.legend.values[self.usual]
        note = f"a value unseen in training, such as {quote(example)}, counts as {quote(usual)}"
        return np.where(unseen, self.usual, codes), _on_rows(note, unseen)


class Format(NamedTuple):
    width: int
    signed: bool
    fraction_bits: int

    @classmethod
    def parse(cls, text: str) -> "Format":
        """`s12.4` is signed, with 12 bits of which 4 come after the binary point."""
        match = re.fullmatch(r"([us])(\d\d?)(?:\.(\d\d?))?", text.strip().lower())
        if not match or not (match[1] == "s") < int(match[2]) <= MAX_WIDTH:
            raise InputError(
                f"--port has the format {quote(text)}; give one such as u8 or s12.4 (signed, 12 "
                f"bits, 4 of them fraction), of at most {MAX_WIDTH} bits"
            )
        return cls(int(match[2]), match[1] == "s", int(match[3] or 0))


@dataclass(frozen=True)
class Number:
    """The value times 2**fraction_bits, rounded half up. A missing one is the code `usual`."""

    width: int
    signed: bool
    fraction_bits: int
    usual: int
    has_gaps: bool

    @classmethod
    def of(cls, field: Field, format: Format | None = None) -> "Number":
        values = field.numbers(_IF_NOT_NUMBERS)
        stated = np.sort(values[~np.isnan(values)])
        if not len(stated):
            raise field.complain(0, "it holds no numbers; give it to --ignore")
        number = cls(*(format or _narrowest(stated)), 0, len(stated) < len(values))
        median = _rounded(stated[len(stated) // 2], number.fraction_bits)
        return replace(number, usual=int(number._clipped(median)))

    @property
    def legend(self) -> Legend | None:
        kind = "signed" if self.signed else "unsigned"
        scale = f" times 2^{self.fraction_bits}" if self.fraction_bits else ""
        least, most = self._ends
        text = f"the value{scale}, rounded half up and clipped to {least}..{most}; {kind}"
        if self.has_gaps:
            return Legend(f"{text}; give {self.usual} if it is missing")
        return Legend(text) if self.width > 1 or self.fraction_bits else None

    def codes(self, field: Field) -> tuple[Codes, str]:
        exact = _rounded(field.numbers(_IF_NOT_NUMBERS), self.fraction_bits)
        gaps = np.isnan(exact)
        exact[gaps] = self.usual
        codes = self._clipped(exact)
        notes = []
        if (outside := codes != exact).any():
            note = f"a value beyond the port's {counted(self.width, 'bit')} is clipped"
            notes.append(_on_rows(note, outside))
        if gaps.any() and not self.has_gaps:
            notes.append(_on_rows("a missing value counts as the median", gaps))
        return codes.astype(np.int64), ", and ".join(notes)

    @property
    def _ends(self) -> tuple[int, int]:
        least = -(1 << self.width - 1) if self.signed else 0
        return least, least + (1 << self.width) - 1

    def _clipped(self, codes: Floats) -> Floats:
        return np.clip(codes, *self._ends)


@dataclass(frozen=True)
class Absence:
    """Whether a number is missing, which may well say something about the class."""

    width = 1
    legend = Legend("1 if the value is missing")

    def codes(self, field: Field) -> tuple[Codes, str]:
        return np.isnan(field.numbers(_IF_NOT_NUMBERS)).astype(np.int64), ""


Attribute = Category | Number | Absence


def width_of_codes(num_codes: int) -> int:
    return max(1, (num_codes - 1).bit_length())


def _on_rows(note: str, rows: np.ndarray) -> str:
    return f"{note} ({counted(int(rows.sum()), 'row')})"


def _rounded(values: Floats, fraction_bits: int) -> Floats:
    """Half up, as hardware does. Adding a half would itself round the widest values."""
    with np.errstate(over="ignore", invalid="ignore"):
        scaled = np.ldexp(values, fraction_bits)
        return np.floor(scaled) + (scaled - np.floor(scaled) >= 0.5)


def _narrowest(ordered: Floats) -> Format:
    """The format that holds the values and keeps them apart."""
    fraction_bits = _fraction_bits(np.unique(ordered))
    least, most = map(int, _rounded(ordered[[0, -1]], fraction_bits))
    return Format(max(most, -1 - least, 1).bit_length() + (least < 0), least < 0, fraction_bits)


def _fraction_bits(distinct: Floats) -> int:
    """The fewest that are exact, or fine enough; below 0 only for values past `MAX_WIDTH` bits."""
    most = MAX_WIDTH - 1 - math.frexp(np.abs(distinct).max())[1]
    if len(distinct) < 2 or most <= 0:
        return min(0, most)
    lower, upper = np.quantile(distinct, [0.25, 0.75])
    steps = np.array([(upper - lower) / STEPS_PER_SPREAD, np.diff(distinct).min() / 2])
    finest, apart = np.clip(1 - np.frexp(steps)[1], 0, most).tolist()
    exact = (bits for bits in range(finest + 1) if not (np.ldexp(distinct, bits) % 1).any())
    return next(exact, min(finest, apart))
