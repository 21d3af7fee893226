"""Adders and shifters as operands and settings, so that one unit can serve several of them.

Each kind of use says what joining another would save, and builds a unit for a group of uses, of
which at most one is needed at a time.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple, Self

from semsynth.logic.words.adders import Style, Word, add
from semsynth.logic.words.shifters import chosen
from semsynth.netlist import FALSE, TRUE, Builder

ADDER_GATES, MULTIPLEXER_GATES = 5, 3  # for a bit


class Sum(NamedTuple):
    """a + b + carry, as wide as the operands, and then inverted if so marked."""

    a: Word
    b: Word
    carry: int
    is_inverted: bool = False

    def beside(self, first: Self) -> tuple[int, "Sum"]:
        """The gates that sharing would save, and the form of this sum that is most like `first`."""
        a, b, carry, is_inverted = self
        forms = [
            Sum([it ^ flip for it in x], [it ^ flip for it in y], carry ^ flip, is_inverted != flip)
            for flip in (0, 1)
            for x, y in ((a, b), (b, a))
        ]
        saved = ADDER_GATES * min(len(a), len(first.a))
        gains = [
            saved - _choice_gates(it.a, first.a) - _choice_gates(it.b, first.b) for it in forms
        ]
        return max(gains), forms[gains.index(max(gains))]

    @staticmethod
    def unit(builder: Builder, uses: Sequence["Sum"], needs: Word, style: Style) -> list[Word]:
        a, b, (carry,) = (
            _needed(builder, words, needs)
            for words in zip(*((it.a, it.b, [it.carry]) for it in uses), strict=True)
        )
        total = add(builder, a, b, carry, style)
        return [[bit ^ it.is_inverted for bit in total[: len(it.a)]] for it in uses]


class Shift(NamedTuple):
    """`word` moved towards its first bit. `fill` follows it, unless it `rotates`."""

    word: Word
    distance: Word
    fill: int
    rotates: bool = False

    def beside(self, first: Self) -> tuple[int, "Shift"]:
        """The gates that sharing with `first`, which is no narrower, would save."""
        if self.rotates and len(self.word) < len(first.word):
            return 0, self
        stages = min(len(self.distance), len(first.distance), (len(self.word) - 1).bit_length())
        saved = MULTIPLEXER_GATES * stages * len(self.word)
        return saved - _choice_gates(self.word, first.word), self

    @staticmethod
    def unit(builder: Builder, uses: Sequence["Shift"], needs: Word, style: Style) -> list[Word]:
        width = max(len(it.word) for it in uses)
        reach = max(len(it.distance) for it in uses)
        padded = (
            (
                it.word + [it.fill] * (width - len(it.word)),
                it.distance + [FALSE] * (reach - len(it.distance)),
                [it.fill, TRUE * it.rotates],
            )
            for it in uses
        )
        word, distance, (fill, rotates) = (
            _needed(builder, words, needs) for words in zip(*padded, strict=True)
        )
        num_stages = (width - 1).bit_length()
        for stage, bit in enumerate(distance[:num_stages]):
            wrapped = chosen(builder, rotates, word[: 1 << stage], [fill] * (1 << stage))
            word = chosen(builder, bit, word[1 << stage :] + wrapped, word)
        word = chosen(builder, builder.any_of(distance[num_stages:]), [fill] * width, word)
        return [word] * len(uses)


def _choice_gates(one: Word, other: Word) -> int:
    return sum(
        1 if a ^ b == 1 or min(a, b) <= TRUE else MULTIPLEXER_GATES
        for a, b in zip(one, other, strict=False)
        if a != b
    )


def _needed(builder: Builder, words: Sequence[Word], needs: Word) -> Word:
    """The word whose need is true. Past its end, any other will do."""
    result = []
    for bits in zip_longest(*words):
        choices = defaultdict[int, Word](list)
        for bit, need in zip(bits, needs, strict=True):
            if bit is not None:
                choices[bit].append(need)
        value, *others = choices
        for other in others:
            value = builder.mux(builder.any_of(choices[other]), other, value)
        result.append(value)
    return result
