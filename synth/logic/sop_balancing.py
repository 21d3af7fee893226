"""Restructures a gate netlist to meet a depth bound, for few extra gates.

A pass works like a technology mapper. From the inputs on, each gate on a path that is too long
gets several formulas, over cuts that reach ever further back along its latest signals. From the
outputs back, each gate that is still needed takes the cheapest formula that is early enough.
Passes repeat while they gain enough to arrive.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from semsynth.base.stopping import abandoned_if, checkpoint
from semsynth.logic.formulas import Formula, build, delays, fastest
from semsynth.netlist import AND, FALSE, Builder, Netlist
from semsynth.netlist.balance import balance
from semsynth.netlist.basis import Basis
from semsynth.netlist.cones import Cones
from semsynth.netlist.netlist import Times, keeps_origin

MAX_LEAVES = 6
MAX_CONE = 12  # gates that one formula replaces
HORIZON = 4  # signals this many levels before the latest all count as equally early
MAX_PASSES_AHEAD = 30  # at the last pass's gain: a divider can lose a level in each of thousands


class _Option(NamedTuple):
    level: int
    added_gates: int
    leaves: list[int]
    formula: Formula | None  # None keeps the gate


@keeps_origin
def sop_balance(
    netlist: Netlist,
    max_depth: int,
    *,
    basis: Basis,
    arrivals: Times = 0,
    should_stop: Callable[[], bool] = lambda: False,
    max_visits: float = math.inf,
) -> Netlist:
    """An equivalent netlist of at most `max_depth` levels, or else the shallowest one found.

    No pass begins once the passes have visited `max_visits` gates in all.
    """
    if netlist.delay_after(arrivals) > max_depth:
        netlist = balance(netlist, arrivals)
    depth = netlist.delay_after(arrivals)
    with abandoned_if(should_stop):
        while depth > max_depth and max_visits > 0 and not should_stop():
            restructured = _BalancingPass(netlist, max_depth, basis, arrivals).result(should_stop)
            shallower = balance(restructured, arrivals)
            gain, max_visits = depth - shallower.delay_after(arrivals), max_visits - netlist.size
            if gain > 0:
                netlist, depth = shallower, depth - gain
            if depth - max_depth > gain * MAX_PASSES_AHEAD:
                break
    return netlist


class _BalancingPass:
    def __init__(self, netlist: Netlist, max_depth: int, basis: Basis, arrivals: Times) -> None:
        self.netlist, self.max_depth, self.basis = netlist, max_depth, basis
        self.first = netlist.first_gate
        self.fanins = [[FALSE, FALSE]] * self.first + netlist.fanins.tolist()
        self.tables = [AND] * self.first + netlist.tables.tolist()
        self.fanouts = netlist.fanout_counts()
        self.cones = Cones.of(netlist)
        self.levels = netlist.earliest(arrivals)
        self.earliest: list[int] = self.levels[: self.first].tolist()
        self.choices: dict[int, list[_Option]] = {}

    def result(self, should_stop: Callable[[], bool]) -> Netlist:
        heights = self.netlist.heights
        for node in range(self.first, len(self.fanins)):
            checkpoint()
            leaves = [literal >> 1 for literal in self.fanins[node]]
            choices = [_Option(1 + max(self.earliest[leaf] for leaf in leaves), 0, leaves, None)]
            if self.levels[node] + heights[node] > self.max_depth and not should_stop():
                choices += self._faster(node, choices[0].level)
            self.choices[node] = choices
            self.earliest.append(min(choice.level for choice in choices))
        return self._built(self._chosen())

    def _faster(self, node: int, plain_level: int) -> list[_Option]:
        """Formulas for a gate that are earlier than the gate itself."""
        earliest, choices = self.earliest, []
        cone, leaves = [node], sorted({literal >> 1 for literal in self.fanins[node]})
        leaves.sort(key=earliest.__getitem__)
        while leaves[-1] >= self.first and len(cone) < MAX_CONE:
            opened = leaves[-1]
            cone.append(opened)
            leaves = sorted({*leaves, *(lit >> 1 for lit in self.fanins[opened])}.difference(cone))
            leaves.sort(key=earliest.__getitem__)
            latest = earliest[leaves[-1]]
            if len(leaves) > MAX_LEAVES + 1:
                break
            if len(leaves) > MAX_LEAVES or latest + 1 >= plain_level:
                continue
            base = max(latest - HORIZON, earliest[leaves[0]])
            levels = tuple([max(earliest[leaf] - base, 0) for leaf in leaves])
            formula = fastest(self.cones.table(node, leaves), levels, self.basis)
            level = max(0, base + formula[0])
            if level < plain_level:
                choices.append(_Option(level, formula[1] - self._mffc_size(cone), leaves, formula))
        return choices

    def _mffc_size(self, cone: list[int]) -> int:
        """How many of a cone's gates nothing else needs."""
        unread: list[int] = []
        freed = 0
        for node in sorted(cone, reverse=True):
            if node == cone[0] or unread.count(node) == self.fanouts[node]:
                freed += 1
                unread += [literal >> 1 for literal in self.fanins[node]]
        return freed

    def _chosen(self) -> dict[int, _Option]:
        outputs = (self.netlist.outputs >> 1).tolist()
        depth = max(self.max_depth, *(self.earliest[node] for node in outputs))
        required, chosen = dict.fromkeys(outputs, depth), {}
        for node in reversed(self.choices):
            if node in required:
                timely = (choice for choice in self.choices[node] if choice.level <= required[node])
                choice = chosen[node] = min(timely, key=lambda c: (c.added_gates, c.level))
                for index, delay in delays(choice.formula) if choice.formula else [(0, 1), (1, 1)]:
                    leaf = choice.leaves[index]
                    required[leaf] = min(required.get(leaf, depth), required[node] - delay)
        return chosen

    def _built(self, chosen: dict[int, _Option]) -> Netlist:
        builder = Builder(self.netlist.num_inputs, basis=self.basis)
        copies = [FALSE, *builder.inputs] + [FALSE] * self.netlist.size
        for node, choice in reversed(chosen.items()):
            if choice.formula:
                copies[node] = build(choice.formula, builder, [copies[n] for n in choice.leaves])
            else:
                a, b = (copies[literal >> 1] ^ literal & 1 for literal in self.fanins[node])
                copies[node] = builder.and_(a, b) if self.tables[node] == AND else builder.xor(a, b)
        return builder.finish(copies[out >> 1] ^ out & 1 for out in self.netlist.outputs.tolist())
