"""What lies around a circuit that is timed: ports, flip-flops, or the rest of a larger circuit."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from semsynth.base.bits import Ints
from semsynth.targets.cells.library import Floats

NEVER = -1e9  # when a constant changes, and the tail of a path that is not timed


class Sources(NamedTuple):
    """By input: the kind of cell that drives it, and what is added to that cell's times."""

    kinds: Ints
    arrivals: Floats  # [input, edge]
    slews: Floats

    @classmethod
    def of(cls, kinds: Sequence[int] | Ints) -> "Sources":
        return cls(np.array(kinds, np.int32), *np.zeros((2, len(kinds), 2)))


class Ends(NamedTuple):
    """What reads each input from outside, and then each output.

    A *tail* is how long a path goes on from there, such as a flip-flop's setup time.
    """

    fanouts: Ints
    pin_loads: Floats  # [end, edge]
    port_loads: Floats  # which no wire's resistance delays
    slews: Floats  # [end, 0, point]: the axis of the tails, padded with infinity
    tails: Floats  # [end, edge, point]

    @classmethod
    def idle(cls, count: int, num_points: int = 2) -> "Ends":
        """With no load, and not timed."""
        slews = np.full((count, 1, num_points + 1), np.inf)
        slews[:, 0, :2] = 0, 1
        tails = np.full((count, 2, num_points), NEVER)
        return cls(np.zeros(count, np.int32), np.zeros((count, 2)), np.zeros(count), slews, tails)

    def make_port(self, end: int, load: float) -> None:
        self.fanouts[end], self.port_loads[end], self.tails[end] = 1, load, 0
