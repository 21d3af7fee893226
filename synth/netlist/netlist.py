"""A combinational circuit of two-input gates or of LUTs.

Node 0 is the constant 0, nodes 1 to n are the inputs in the table's column order, and the gates
follow, each after its fan-ins. A literal is 2 * node, plus 1 if inverted: 7 is NOT node 3.
A gate's table has bit k set if it is 1 when its fan-ins spell k, fan-in 0 being the low bit.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from typing import Concatenate, NamedTuple, ParamSpec, Self

import numpy as np
from numpy.typing import NDArray

from semsynth.netlist import paths

FALSE, TRUE = 0, 1  # literals
AND, XOR = 0b1000, 0b0110  # tables
LUT = 0  # a kind of node; k above it is a wide multiplexer over two nodes of kind k - 1

Times = int | NDArray[np.int32]  # in levels and not negative: one for all ports, or one for each
_Rest = ParamSpec("_Rest")


class Scope(NamedTuple):
    """Nodes that were rebuilt together, and the gates before them that this relied on."""

    window: range
    feed: NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class Netlist:
    """`fanins` is [gate, pin] of literals, `tables` is [gate], and `outputs` are literals.

    With two pins every table is AND or XOR, and inverters are free. With more the netlist is
    mapped: its nodes are LUTs, whose unused pins come last and are FALSE. Once it is bound to a
    device, `kinds` says of each node whether it takes a LUT, or which tier of wide multiplexer.
    `origin` names the start that it descends from, for the summary. `stones` are earlier forms of
    it, from that start on, by way of which a proof may go. A stone's `scopes` tell how the next one
    was made of it.
    """

    num_inputs: int
    fanins: NDArray[np.int32]
    tables: NDArray[np.uint64]
    outputs: NDArray[np.int32]
    kinds: NDArray[np.int32] | None = None
    origin: str = ""
    stones: tuple["Netlist", ...] = field(default=(), repr=False)
    scopes: tuple[Scope, ...] = field(default=(), repr=False)

    def named(self, origin: str) -> Self:
        """With this origin, unless it has one."""
        return self if self.origin or not origin else replace(self, origin=origin)

    def after(self, parent: "Netlist") -> "Netlist":
        """With the origin and stones of the circuit that it was made from, unless it has some."""
        child = self.named(parent.origin)
        return child if self.stones or not parent.stones else replace(child, stones=parent.stones)

    def as_stone(self, scopes: Iterable[Scope] = ()) -> "Netlist":
        """With itself as its last stone."""
        return replace(self, stones=(*self.stones, replace(self, stones=(), scopes=tuple(scopes))))

    @property
    def size(self) -> int:
        return len(self.tables)

    @property
    def num_counted(self) -> int:
        """Its size without a device's wide multiplexers, which are free."""
        return self.size if self.kinds is None else int(np.count_nonzero(self.kinds == LUT))

    def cost(self, xor_cost: float) -> float:
        """What its target minimises."""
        return self.num_counted + (xor_cost - 1) * self.num_xors

    @property
    def is_mapped(self) -> bool:
        return self.num_pins > 2

    def kind(self, gate: int) -> int:
        return LUT if self.kinds is None else int(self.kinds[gate])

    @property
    def num_xors(self) -> int:
        """How many of its gates are XORs; LUTs never count."""
        return 0 if self.is_mapped else int(np.count_nonzero(self.tables == XOR))

    @property
    def first_gate(self) -> int:
        return 1 + self.num_inputs

    @property
    def num_pins(self) -> int:
        return self.fanins.shape[1]

    @property
    def structure(self) -> bytes:
        """Equal for two netlists just if they are the same, gate for gate."""
        return self.fanins.tobytes() + self.tables.tobytes() + self.outputs.tobytes()

    @cached_property
    def levels(self) -> NDArray[np.int32]:
        """For each node, the most gates on a path from an input, itself included."""
        return paths.levels(self.fanins >> 1, self.first_gate)

    @cached_property
    def heights(self) -> NDArray[np.int32]:
        """For each node, the most gates between it and an output, or `paths.UNUSED`."""
        return paths.heights(self.fanins >> 1, self.first_gate, self.outputs >> 1)

    @property
    def depth(self) -> int:
        return int(self.levels[self.outputs >> 1].max())

    @property
    def delay(self) -> int:
        """What its target bounds: levels, but for library cells picoseconds."""
        return self.depth

    def delay_after(self, arrivals: Times) -> int:
        """Its `delay`, if the inputs come at these levels."""
        if not np.any(arrivals):
            return self.delay
        return int(self.earliest(arrivals)[self.outputs >> 1].max())

    @property
    def literals(self) -> NDArray[np.int32]:
        """A new array of each node's plain literal, in which to note what replaces it."""
        return 2 * np.arange(self.first_gate + self.size, dtype=np.int32)

    def outputs_among(self, copies: NDArray[np.int32]) -> NDArray[np.int32]:
        """The outputs, where each node has become a literal of `copies`."""
        return copies[self.outputs >> 1] ^ self.outputs & 1

    def fanout_counts(self) -> list[int]:
        """For each node, how many pins and outputs read it."""
        read = np.append(self.fanins, self.outputs) >> 1
        return np.bincount(read, minlength=self.first_gate + self.size).tolist()

    def earliest(self, arrivals: Times) -> NDArray[np.int32]:
        """For each node, the level at which it is ready if the inputs come at these levels."""
        if not np.any(arrivals):
            return self.levels
        return paths.levels(self.fanins >> 1, self.first_gate, arrivals)

    def latest(self, required_times: Times) -> NDArray[np.int32]:
        """For each node, the highest level at which it makes no output late."""
        last, sources = np.max(required_times), self.fanins >> 1
        beyond = np.asarray(last - required_times, np.int32)
        return last - paths.heights(sources, self.first_gate, self.outputs >> 1, beyond)

    def lateness(self, required_times: Times, arrivals: Times = 0) -> NDArray[np.int32]:
        """For each output, the levels by which it comes after its required time."""
        return np.maximum(0, self.earliest(arrivals)[self.outputs >> 1] - required_times)

    def negative_slack(self, required_times: Times, arrivals: Times = 0) -> int:
        return int(self.lateness(required_times, arrivals).sum())

    def swept(self) -> "Netlist":
        """The same circuit without the gates that no output depends on."""
        needed = self.heights != paths.UNUSED
        needed[: self.first_gate] = True
        kept = needed[self.first_gate :]
        renamed = (2 * np.cumsum(needed) - 2).astype(np.int32)
        fanins, outputs = (renamed[old >> 1] | old & 1 for old in (self.fanins[kept], self.outputs))
        kinds = None if self.kinds is None else self.kinds[kept]
        return Netlist(self.num_inputs, fanins, self.tables[kept], outputs, kinds)

    def fed_by(self, inputs: NDArray[np.int32], num_inputs: int) -> "Netlist":
        """The same gates in a circuit of `num_inputs`, whose literals `inputs` feed it."""
        copies = self.literals + 2 * (num_inputs - self.num_inputs)
        copies[0], copies[1 : self.first_gate] = FALSE, inputs
        fanins = copies[self.fanins >> 1] ^ self.fanins & 1
        return Netlist(num_inputs, fanins, self.tables, self.outputs_among(copies), self.kinds)


def keeps_origin(
    rebuild: Callable[Concatenate[Netlist, _Rest], Netlist],
) -> Callable[Concatenate[Netlist, _Rest], Netlist]:
    """For a pass that makes a new netlist of its first argument."""

    @wraps(rebuild)
    def rebuilt(netlist: Netlist, /, *arguments: _Rest.args, **keywords: _Rest.kwargs) -> Netlist:
        return rebuild(netlist, *arguments, **keywords).after(netlist)

    return rebuilt
