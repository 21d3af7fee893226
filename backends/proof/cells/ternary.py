"""Three-valued logic on a `Circuit`.

A value is a pair of literals: where it is certainly 1, and where it may be 1. They differ only
downstream of an `x`, which is therefore harmless exactly where the table does not care.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, reduce
from itertools import compress
from operator import and_, or_

from semsynth.backends.proof.circuit import Circuit
from semsynth.backends.proof.lookup import MAX_PINS, looked_up
from semsynth.netlist import FALSE, TRUE
from semsynth.netlist.truth import all_ones, pin_tables

Value = tuple[int, int]
Word = list[Value]  # the least significant bit first

ZERO, ONE, UNKNOWN = (FALSE, FALSE), (TRUE, TRUE), (FALSE, TRUE)
CONSTANTS: dict[int | str, Value] = {"0": ZERO, "1": ONE, "x": UNKNOWN, "z": UNKNOWN}


def inverse(value: Value) -> Value:
    return value[1] ^ 1, value[0] ^ 1


class Ternary:
    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit

    def all(self, values: Iterable[Value]) -> Value:
        pairs = list(values)
        certain, possible = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
        low = self.circuit.all(certain)
        return low, low if certain == possible else self.circuit.all(possible)

    def any(self, values: Iterable[Value]) -> Value:
        return inverse(self.all(map(inverse, values)))

    def xor(self, a: Value, b: Value) -> Value:
        return self.mux(a, inverse(b), b)

    def mux(self, select: Value, if_one: Value, if_zero: Value) -> Value:
        if if_one == if_zero:
            return if_one
        if if_one == ONE:
            return self.any([select, if_zero])
        if if_zero == ONE:
            return self.any([inverse(select), if_one])
        terms = [self.all([select, if_one]), self.all([inverse(select), if_zero])]
        if select[0] != select[1]:  # an unknown select does not matter where both sides agree
            terms.append(self.all([if_one, if_zero]))
        return self.any(terms)

    def unknown(self, values: Iterable[Value]) -> int:
        """The literal that is true where any of them is `x`."""
        return self.circuit.any(
            self.circuit.all([certain ^ 1, possible])
            for certain, possible in values
            if certain != possible
        )

    def spoiled(self, word: Word, where: int) -> Word:
        """The word, with every bit `x` where a literal is true."""
        if where == FALSE:
            return word
        return [(self.circuit.all([a, where ^ 1]), self.circuit.any([b, where])) for a, b in word]

    def selected(self, entries: Mapping[int, Value], by: Word, fill: Value) -> Value:
        """The entry at the position that `by` spells."""
        if _fits_a_lut(by):
            bits = [entries.get(at, fill) for at in range(1 << len(by))]
            if all(bit in (ZERO, ONE) for bit in bits):
                return self._lut(sum(bit[0] << at for at, bit in enumerate(bits)), by)
        mux = cache(self.mux)  # the lower levels of a table repeat themselves
        for select in by:
            entries = {
                at: mux(select, entries.get(2 * at + 1, fill), entries.get(2 * at, fill))
                for at in dict.fromkeys(position >> 1 for position in entries)
            }
        return entries.get(0, fill)

    def shifted(self, bits: Word, by: Word, width: int, fill: Value) -> Word:
        """`width` of `bits`, starting at the position that `by` spells."""
        if width == 1:
            return [self.selected(dict(enumerate(bits)), by, fill)]
        for place, select in reversed(list(enumerate(by))):
            needed = bits[: width + (1 << place) - 1]
            moved = bits[1 << place :] + [fill] * len(needed)
            bits = [self.mux(select, *pair) for pair in zip(moved, needed, strict=False)]
        return (bits + [fill] * width)[:width]

    def cover(self, table: Sequence[str], inputs: Word, num_products: int) -> Value:
        """For each product and input, `table` has two flags: it must be 0, and it must be 1."""
        width = 2 * len(inputs)
        products = [
            [flag == "1" for flag in table[product * width : (product + 1) * width]]
            for product in range(num_products)
        ]
        if inputs and _fits_a_lut(inputs):
            return self._lut(_truth_table(products, len(inputs)), inputs)
        literals = [literal for value in inputs for literal in (inverse(value), value)]
        return self.any(self.all(compress(literals, flags)) for flags in products)

    def _lut(self, table: int, pins: Word) -> Value:
        literal = looked_up(self.circuit, table, [certain for certain, _ in pins])
        return literal, literal


def _fits_a_lut(pins: Word) -> bool:
    return len(pins) <= MAX_PINS and all(certain == possible for certain, possible in pins)


def _truth_table(products: Iterable[Sequence[bool]], num_pins: int) -> int:
    literals = [literal for pin in pin_tables(num_pins) for literal in (~pin, pin)]
    rows = (reduce(and_, compress(literals, flags), all_ones(num_pins)) for flags in products)
    return reduce(or_, rows, 0)
