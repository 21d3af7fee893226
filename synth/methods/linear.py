"""Rebuilds the XORs at a circuit's inputs, such as those of a CRC, a scrambler or a syndrome.

Each sum that other logic reads is a vector over the inputs. The one that takes the fewest terms is
built next, and it and its partial sums may be terms of all later ones, with cancellation. Finding
few terms is decoding a linear code, which is done by information sets: after Lee and Brickell, with
the single exchanges of Canteaut and Chabaud, IEEE Transactions on Information Theory, 1998.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from semsynth.base.bits import Bits, Ints, Words, pack
from semsynth.base.kernel import inlined, kernel, popcount, random_below, random_state
from semsynth.base.stopping import checkpoint
from semsynth.netlist import XOR, Builder, Netlist

MIN_GATES, MIN_TERMS = 32, 5  # the second is the mean of the sums
MAX_SUMS, MAX_INPUTS = 256, 1024
DECODING_WORK = 5e7  # words compared, for one start
SPARE_LEVELS = 0, 4, math.inf  # of gates, by which a term may be deeper than the longest sum alone


def linear_starts(netlist: Netlist, arity: int, work: float = DECODING_WORK) -> Iterator[Netlist]:
    """From shallow to small, if it has many XORs of inputs. A node will take `arity` terms."""
    vectors = _vectors(netlist)
    is_linear = np.isin(netlist.first_gate + np.arange(netlist.size), [*vectors])
    read = np.append(netlist.fanins[~is_linear], netlist.outputs) >> 1
    roots = [it for it in np.unique(read).tolist() if (vectors.get(it, 0) >> 1).bit_count() > 1]
    sums = [vectors[it] >> 1 for it in roots]
    lengths = [it.bit_count() for it in sums]
    is_dense = is_linear.sum() >= MIN_GATES and sum(lengths) >= MIN_TERMS * len(sums)
    if not (is_dense and 1 < len(sums) <= MAX_SUMS and netlist.num_inputs <= MAX_INPUTS):
        return
    for spare in SPARE_LEVELS:
        builder = Builder(netlist.num_inputs)
        depth = (math.log2(max(lengths)) + spare) / math.log2(arity)
        built = _Network(builder, sums, arity, depth).finished(work)
        known = {it: literal ^ vectors[it] & 1 for it, literal in zip(roots, built, strict=True)}
        yield builder.finish(builder.include(netlist, known=known))


def _vectors(netlist: Netlist) -> dict[int, int]:
    """For each node that is a sum of inputs, a bit for each of their nodes. Bit 0 inverts."""
    vectors = {node: 1 << node for node in range(1, netlist.first_gate)}
    gates = zip(netlist.fanins.tolist(), netlist.tables.tolist(), strict=True)
    for node, ((a, b), table) in enumerate(gates, netlist.first_gate):
        if table == XOR and a >> 1 in vectors and b >> 1 in vectors:
            vectors[node] = vectors[a >> 1] ^ vectors[b >> 1] ^ (a ^ b) & 1
    return vectors


class _Network:
    """Its signals are numbered. Those that are early enough to be terms have `_coordinates`."""

    def __init__(self, builder: Builder, sums: Sequence[int], arity: int, depth: float) -> None:
        self._builder, self._arity, self._depth = builder, arity, depth
        self._literals, self._levels = list(builder.inputs), [0] * len(builder.inputs)
        alike = defaultdict[tuple[int, ...], list[int]](list)  # inputs that are in the same sums
        for signal in range(len(builder.inputs)):
            alike[tuple(it >> signal & 1 for it in sums)].append(signal)
        self._usable = [self._sum(signals)[-1][0] for signals in alike.values()]
        width = len(alike)
        self._basis = np.arange(width, dtype=np.int32)  # places among the usable signals
        self._coordinates = _packed(np.eye(width, dtype=np.bool_))
        self._wanted = _packed(np.array([*alike], np.bool_).T)
        self._random = random_state(0)

    def finished(self, work: float) -> list[int]:
        """The literal of each sum."""
        waiting, literals = [*range(len(self._wanted))], dict[int, int]()
        work /= len(waiting)
        terms = np.zeros((len(waiting), len(self._basis) + 1), np.int32)
        counts = np.full(len(waiting), terms.shape[1] + 1, np.int32)
        while waiting:
            checkpoint()
            steps = 1 + int(work / len(self._wanted) / self._coordinates.size)
            state = self._coordinates, self._basis, self._wanted
            _decode(*state, terms, counts, steps, self._random)
            best = int(counts.argmin())
            literals[waiting.pop(best)] = self._built(terms[best, : counts[best]].tolist())
            left = np.arange(len(counts)) != best
            self._wanted, terms, counts = self._wanted[left], terms[left], counts[left]
        return [literal for _, literal in sorted(literals.items())]

    def _built(self, places: list[int]) -> int:
        rows = {self._usable[place]: self._coordinates[place] for place in places}
        steps = self._sum([*rows])
        for signal, operands in (it for it in steps if it[1]):
            rows[signal] = np.bitwise_xor.reduce([rows[it] for it in operands])
            if self._levels[signal] <= self._depth and rows[signal].any():
                self._usable.append(signal)
                self._coordinates = np.vstack([self._coordinates, rows[signal]])
        return self._literals[steps[-1][0]]

    def _sum(self, signals: list[int]) -> list[tuple[int, list[int]]]:
        """A shallow tree, as each new signal with its operands. The last is the whole sum."""
        waiting = sorted((self._levels[it], it) for it in signals)
        steps = [(signals[0], list[int]())]
        while len(waiting) > 1:
            count = 2 + (len(waiting) - 2) % (self._arity - 1)
            levels, operands = zip(*(heapq.heappop(waiting) for _ in range(count)), strict=True)
            steps.append((len(self._literals), [*operands]))
            heapq.heappush(waiting, (levels[-1] + 1, len(self._literals)))
            self._literals.append(self._builder.parity_of(self._literals[it] for it in operands))
            self._levels.append(levels[-1] + 1)
        return steps


def _packed(rows: Bits) -> Words:
    return np.stack([pack(row) for row in rows])


@kernel
def _decode(
    signals: Words, basis: Ints, wanted: Words, terms: Ints, counts: Ints, steps: int, random: Words
) -> None:
    """Walks among bases of the signals, and keeps the fewest `terms` found for each wanted vector.

    Both sets of vectors are in the coordinates of the present basis, and change with it.
    """
    for _ in range(steps):
        for index in range(len(wanted)):
            for signal in range(len(signals)):
                count = 1
                for word in range(signals.shape[1]):
                    count += popcount(wanted[index, word] ^ signals[signal, word])
                if count < counts[index]:
                    counts[index], terms[index, 0], count = count, signal, 1
                    for axis in range(len(basis)):
                        if _has(wanted, index, axis) != _has(signals, signal, axis):
                            terms[index, count] = basis[axis]
                            count += 1
        if len(signals) == len(basis):
            return
        signal = axis = -1
        while signal < 0 or basis[axis] == signal or not _has(signals, signal, axis):
            signal, axis = random_below(random, len(signals)), random_below(random, len(basis))
        _exchange(wanted, signals, signal, axis, -1)
        _exchange(signals, signals, signal, axis, signal)
        for word in range(signals.shape[1]):
            signals[signal, word] = np.uint64(word == axis >> 6) << np.uint64(axis & 63)
        basis[axis] = signal


@inlined
def _has(vectors: Words, index: int, axis: int) -> bool:
    return vectors[index, axis >> 6] >> np.uint64(axis & 63) & np.uint64(1) != 0


@inlined
def _exchange(vectors: Words, signals: Words, signal: int, axis: int, spared: int) -> None:
    """Puts the vectors into the basis that has this signal for that axis."""
    for index in range(len(vectors)):
        if index != spared and _has(vectors, index, axis):
            for word in range(vectors.shape[1]):
                vectors[index, word] ^= signals[signal, word]
            vectors[index, axis >> 6] |= np.uint64(1) << np.uint64(axis & 63)
