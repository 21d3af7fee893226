"""Finds words among LUTs: the bits of one word are trees that read the same control signals."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from semsynth.targets.luts.datapath.network import Gate, Net

MIN_SLICES, MIN_LUTS = 4, 2
POPULAR = 7  # slices that read a signal, if it may be a control


class Slice(NamedTuple):
    """The `gates` that only its root needs, in order and with the root last."""

    gates: list[Gate]
    leaves: list[Net]

    @property
    def root(self) -> Net:
        return self.gates[-1].output


class Word(NamedTuple):
    slices: list[Slice]
    controls: list[Net]


def words(gates: dict[Net, Gate], outputs: Collection[Net]) -> Iterator[Word]:
    """Those with the largest slices first. No slice is in two."""
    slices = [it for it in _slices(gates, outputs) if len(it.gates) >= MIN_LUTS]
    readers = Counter(leaf for it in slices for leaf in it.leaves)
    waiting = [(it, {leaf for leaf in it.leaves if readers[leaf] >= POPULAR}) for it in slices]
    waiting = sorted((it for it in waiting if len(it[1]) > 1), key=lambda it: -len(it[0].gates))
    while waiting:
        shared = waiting[0][1]
        is_near = [2 * len(shared & own) > min(len(shared), len(own)) + 1 for _, own in waiting]
        members = [it for (it, _), near in zip(waiting, is_near, strict=True) if near]
        if len(members) < MIN_SLICES:
            del waiting[0]
            continue
        waiting = [it for it, near in zip(waiting, is_near, strict=True) if not near]
        yield Word(members, _controls(gates, members))


def _slices(gates: dict[Net, Gate], outputs: Collection[Net]) -> list[Slice]:
    roots: dict[Net, Net] = {net: net for net in outputs}
    for net, gate in reversed(gates.items()):
        for source in gate.inputs if net in roots else ():
            if roots.setdefault(source, roots[net]) != roots[net]:
                roots[source] = source
    members: dict[Net, list[Gate]] = {}
    for net, gate in gates.items():
        if net in roots:
            members.setdefault(roots[net], []).append(gate)
    slices = []
    for root, own in members.items():
        read = dict.fromkeys(net for gate in own for net in gate.inputs)
        slices.append(Slice(own, [it for it in read if it not in gates or roots[it] != root]))
    return slices


def _controls(gates: Mapping[Net, Gate], slices: list[Slice]) -> list[Net]:
    """The leaves that many slices read, and any others that depend only on those."""
    readers = Counter(leaf for it in slices for leaf in it.leaves)
    least = max(MIN_SLICES, min(POPULAR, len(slices) // 4))
    common = {leaf for leaf, count in readers.items() if count >= least}
    sources = common | {net for it in common if it in gates for net in gates[it].inputs}
    return [
        it
        for it in readers
        if it in common or (it in gates and sources.issuperset(gates[it].inputs))
    ]
