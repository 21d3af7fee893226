"""Parities of any columns, found by information-set decoding (Lee and Brickell).

Gaussian elimination over GF(2) gives the parity that is right on as many random rows as there are
columns, and for each of those rows the parity that corrects it alone. If at most two of them are
wrongly labelled, that many corrections give the true parity, which further rows then confirm.
"""

from collections.abc import Iterator

import numpy as np

from semsynth.bits import Bits, Words, pack, unpack
from semsynth.learn.forms.sample import Form, Sample, literal

CHECK_WORDS = 2  # of rows that choose among the corrections
SPARE_ROWS = 32  # so that the rows solved are likely to have full rank
MAX_PIVOTS = 2_000  # over all attempts


def linear_forms(sample: Sample) -> Iterator[Form]:
    """The XOR of some columns, if one fits."""
    terms = np.vstack([sample.bits, np.ones(sample.num_rows, np.bool_)])
    packed, labels = pack(terms), pack(sample.labels)
    # The first attempt solves no rows, and so tries all parities of two columns.
    for num_solved in [0] + [len(terms) + SPARE_ROWS] * (1 + MAX_PIVOTS // len(terms)):
        num_checked = min(64 * CHECK_WORDS, sample.num_rows // 2)
        rows = sample.rng.permutation(sample.num_rows)[: num_checked + num_solved]
        chosen = _decode(np.vstack([terms[:, rows], sample.labels[rows]]), num_checked)
        misses = int(np.bitwise_count(np.bitwise_xor.reduce(packed[chosen]) ^ labels).sum())
        # A parity fits as many rows as there are terms whatever their labels.
        if sample.is_promising(misses + len(terms) / 2):
            builder = sample.builder()
            parity = builder.parity_of(map(literal, np.flatnonzero(chosen[:-1])))
            yield "parity", builder.finish([parity ^ int(chosen[-1])])
            return


def _decode(vectors: Bits, num_checked: int) -> Bits:
    """Which vectors add up to about the last. The first `num_checked` rows are not solved."""
    num_terms = len(vectors) - 1
    parts = vectors[:, num_checked:], vectors[:, :num_checked], np.eye(len(vectors), dtype=np.bool_)
    solved, checked, _ = packed = [pack(part) for part in parts]
    matrix = np.hstack(packed)
    _eliminate(matrix, solved.shape[1])
    _, checked, recipes = np.split(matrix, np.cumsum([solved.shape[1], checked.shape[1]]), axis=1)
    # Entry (i, j) corrects by vectors i and j; the last vector stands for no correction.
    misses = np.zeros((len(vectors), len(vectors)), np.uint8)
    for word in checked.T:
        corrections = np.append(word[:-1], np.uint64(0))
        misses += np.bitwise_count(corrections[:, None] ^ corrections ^ word[-1])
    best = [index for index in divmod(int(misses.argmin()), len(vectors)) if index < num_terms]
    return unpack(np.bitwise_xor.reduce(recipes[[*best, -1]]), num_terms)


def _eliminate(matrix: Words, num_words: int) -> None:
    """Give each vector but the last a bit of the first words that no other has, if it can be."""
    for index, vector in enumerate(matrix[:-1]):
        if len(occupied := vector[:num_words].nonzero()[0]):
            word = int(vector[occupied[0]])
            others = matrix[:, occupied[0]] & np.uint64(word & -word) != 0
            others[index] = False
            matrix[others] ^= vector
