"""Lists the values that some outputs of a circuit take together, by SAT."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from semsynth.base.stopping import checkpoint
from semsynth.netlist import TRUE, Netlist

MAX_CONFLICTS = 2000  # for one question


class Enumerator:
    """`outputs` are the solver's literals for those of a circuit of AND gates."""

    def __init__(self, netlist: Netlist, solver: Any) -> None:
        solver.add_clause([_signed(TRUE)])
        for node, pins in enumerate(netlist.fanins.tolist(), netlist.first_gate):
            gate, a, b = map(_signed, (2 * node, *pins))
            solver.append_formula([[-gate, a], [-gate, b], [gate, -a, -b]])
        self.outputs = [*map(_signed, netlist.outputs.tolist())]
        self._solver, self._num_variables = solver, netlist.first_gate + netlist.size

    def codes(
        self, word: Sequence[int], assumed: Sequence[int], limit: int, known: Iterable[int] = ()
    ) -> set[int] | None:
        """The known codes, and all that the word can spell where the `assumed` are true.

        None if there are more than `limit`, or if they are too hard to find.
        """
        self._num_variables += 1
        solver, codes, switch = self._solver, set(known), self._num_variables
        fresh = sorted(codes)
        while len(codes) <= limit:
            checkpoint()
            for code in fresh:
                solver.add_clause([-switch, *(-it for it in spelt(word, code))])
            solver.conf_budget(MAX_CONFLICTS)
            if not (verdict := solver.solve_limited([switch, *assumed])):
                return None if verdict is None else codes
            model = solver.get_model()
            fresh = [sum((model[abs(it) - 1] == it) << place for place, it in enumerate(word))]
            codes.update(fresh)
        return None


@contextmanager
def enumerating(netlist: Netlist) -> Iterator[Enumerator]:
    from pysat.solvers import Glucose4

    with Glucose4() as solver:
        yield Enumerator(_without_idle_inputs(netlist), solver)


def _without_idle_inputs(netlist: Netlist) -> Netlist:
    """A solver would have to give each of them a value."""
    read = np.append(netlist.fanins, netlist.outputs) >> 1
    is_read = np.isin(np.arange(1, netlist.first_gate), read)
    return netlist.fed_by(2 * np.cumsum(is_read, dtype=np.int32), int(is_read.sum()))


def spelt(word: Sequence[int], code: int) -> list[int]:
    """The literals that are true where a word, low bit first, spells a code."""
    return [it if code >> place & 1 else -it for place, it in enumerate(word)]


def _signed(literal: int) -> int:
    return (literal // 2 + 1) * (1 - 2 * (literal & 1))
