"""Merges XORs that sum the same signals, which no SAT solver sees if their orders differ."""

from collections.abc import Sequence

from semsynth.backends.proof.circuit import Circuit
from semsynth.netlist import FALSE, TRUE

MAX_TERMS = 2048  # a longer sum counts as a signal of its own


def with_parities_merged(circuit: Circuit, literals: Sequence[int]) -> tuple[Circuit, list[int]]:
    """An equivalent circuit, and the copies of these literals."""
    merged = Circuit(len(circuit.inputs))
    copies = list(range(2 + 2 * len(circuit.inputs)))
    fanins_of: list[tuple[int, ...]] = [()] * (len(copies) // 2) + [*circuit.gates]
    # A sum is a set of plain literals of the copy, and holds TRUE if it is inverted.
    sums, known = {FALSE: frozenset[int]()}, {frozenset[int](): FALSE}

    def sum_of(literal: int) -> frozenset[int]:
        terms = sums.get(literal & ~1, frozenset([literal & ~1]))
        return terms ^ {TRUE} if literal & 1 else terms

    for fanins in circuit.gates:
        copy = merged.all(copies[literal] for literal in fanins)
        if operands := _xor_operands(fanins, fanins_of):
            terms = sum_of(copies[operands[0]]) ^ sum_of(copies[operands[1]])
            sign, plain = int(TRUE in terms), terms - {TRUE}
            if len(plain) == 1:
                copy = min(plain) ^ sign
            elif len(plain) <= MAX_TERMS:
                copy = known.setdefault(plain, copy ^ sign) ^ sign
                sums.setdefault(copy & ~1, terms ^ {TRUE} if copy & 1 else terms)
        copies += copy, copy ^ 1
    return merged, [copies[literal] for literal in literals]


def _xor_operands(fanins: tuple[int, ...], fanins_of: list[tuple[int, ...]]) -> tuple[int, ...]:
    """NOT (a AND b) AND NOT (NOT a AND NOT b) is a XOR b. Any other gate has none."""
    if len(fanins) != 2 or not fanins[0] & fanins[1] & 1:
        return ()
    both, neither = (fanins_of[literal >> 1] for literal in fanins)
    return both if len(both) == 2 and {*neither} == {both[0] ^ 1, both[1] ^ 1} else ()
