"""Builds gate netlists from literals, folding constants and sharing equal gates."""

import heapq
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from semsynth.base.stopping import checkpoint
from semsynth.netlist.basis import XAIG, Basis
from semsynth.netlist.netlist import AND, FALSE, TRUE, XOR, Netlist


class Builder:
    """A growing circuit. `literal ^ 1` inverts. An XOR outside the basis becomes three ANDs."""

    def __init__(self, num_inputs: int, *, basis: Basis = XAIG) -> None:
        self.inputs = [2 * (1 + index) for index in range(num_inputs)]
        self.basis = basis
        self._gates: dict[tuple[int, int, int], int] = {}
        self._levels = [0] * (1 + num_inputs)

    @property
    def size(self) -> int:
        """Gates made so far, used or not."""
        return len(self._gates)

    def level(self, literal: int) -> int:
        return self._levels[literal >> 1]

    def and_(self, a: int, b: int) -> int:
        if a > b:
            a, b = b, a
        if a in (FALSE, b ^ 1):
            return FALSE
        return b if a in (TRUE, b) else self._gate(a, b, AND)

    def or_(self, a: int, b: int) -> int:
        return self.and_(a ^ 1, b ^ 1) ^ 1

    def xor(self, a: int, b: int) -> int:
        if not self.basis.has_xor:
            # This form holds a AND b, which an adder's carry then shares.
            return self.and_(self.and_(a, b) ^ 1, self.or_(a, b))
        inverted = (a ^ b) & 1
        a, b = sorted((a & ~1, b & ~1))
        if a in (FALSE, b):
            return a ^ b ^ inverted
        return self._gate(a, b, XOR) ^ inverted

    def mux(self, select: int, if_one: int, if_zero: int) -> int:
        if if_one == if_zero:
            return if_one
        if if_one == if_zero ^ 1:
            return self.xor(select, if_zero)
        if if_one == TRUE:
            return self.or_(select, if_zero)
        if if_zero == TRUE:
            return self.or_(select ^ 1, if_one)
        return self.or_(self.and_(select, if_one), self.and_(select ^ 1, if_zero))

    def all_of(self, literals: Iterable[int]) -> int:
        return self._shallowest_tree(self.and_, literals, TRUE)

    def any_of(self, literals: Iterable[int]) -> int:
        return self._shallowest_tree(self.or_, literals, FALSE)

    def parity_of(self, literals: Iterable[int]) -> int:
        return self._shallowest_tree(self.xor, literals, FALSE)

    def include(
        self,
        netlist: Netlist,
        inputs: Sequence[int] | None = None,
        known: Mapping[int, int] | None = None,
    ) -> list[int]:
        """Copy a gate netlist in, fed by `inputs` (default: ours), and return its outputs.

        Those of its gates that are `known` become these literals.
        """
        copies = [FALSE, *(self.inputs if inputs is None else inputs)]
        for (a, b), table in zip(netlist.fanins.tolist(), netlist.tables.tolist(), strict=True):
            gate = self.and_ if table == AND else self.xor
            copy = gate(copies[a >> 1] ^ a & 1, copies[b >> 1] ^ b & 1)
            copies.append(known.get(len(copies), copy) if known else copy)
        return [copies[literal >> 1] ^ literal & 1 for literal in netlist.outputs.tolist()]

    def finish(self, outputs: Iterable[int]) -> Netlist:
        """The netlist of the gates that `outputs` need. The builder stays usable."""
        literals = np.array(list(outputs), np.int32)
        gates = np.array(list(self._gates), np.int32).reshape(-1, 3)
        return Netlist(
            len(self.inputs), gates[:, :2], gates[:, 2].astype(np.uint64), literals
        ).swept()

    def _gate(self, a: int, b: int, table: int) -> int:
        fresh = 2 * len(self._levels)
        literal = self._gates.setdefault((a, b, table), fresh)
        if literal == fresh:
            self._levels.append(1 + max(self._levels[a >> 1], self._levels[b >> 1]))
            if not fresh & 0xFFF:
                checkpoint()
        return literal

    def _shallowest_tree(
        self, gate: Callable[[int, int], int], literals: Iterable[int], empty: int
    ) -> int:
        waiting = sorted((self.level(literal), literal) for literal in literals)
        while len(waiting) > 1:
            joined = gate(heapq.heappop(waiting)[1], heapq.heappop(waiting)[1])
            heapq.heappush(waiting, (self.level(joined), joined))
        return waiting[0][1] if waiting else empty
