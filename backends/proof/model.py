"""Holds a file to a learned model, which is a netlist and may be far too wide to simulate.

Adders and XORs defeat a SAT solver, but the file has the model's structure, up to how each gate or
LUT is spelt. So both go into one circuit, with a window on the pins of each of the model's gates.
Every node that depends only on a window's leaves gets its truth table there, and two nodes with
one table in one window are equal. That merges the file into the model, gate by gate.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import product
from operator import and_

from semsynth.backends.proof.circuit import Circuit
from semsynth.backends.proof.lookup import looked_up
from semsynth.backends.writers.equations import MAX_OPERANDS
from semsynth.netlist import FALSE, Netlist
from semsynth.netlist.truth import all_ones, pin_tables

MAX_LEAVES = 6
_ONES = all_ones(MAX_LEAVES)

Window = frozenset[int]  # its leaves, as nodes


def add_model(model: Netlist, circuit: Circuit) -> tuple[list[int], list[Window]]:
    """Build the model in `circuit`. Returns the literal of each output, and the windows."""
    copies, outputs = add_netlist(model, circuit)
    windows = [frozenset(copies[node] >> 1 for node in cut) - {0} for cut in _cuts(model)]
    return outputs, list(dict.fromkeys(windows))


def add_netlist(
    netlist: Netlist, circuit: Circuit, add: Callable[[int, list[int]], int] | None = None
) -> tuple[list[int], list[int]]:
    """Build it in `circuit`. Returns the literal of each node, and of each output.

    `add` may build each node instead, from its table and pins.
    """
    copies, add = [FALSE, *circuit.inputs], add or partial(looked_up, circuit)
    for fanins, table in zip(netlist.fanins.tolist(), netlist.tables.tolist(), strict=True):
        copies.append(add(table, [copies[pin >> 1] ^ pin & 1 for pin in fanins]))
    return copies, [copies[literal >> 1] ^ literal & 1 for literal in netlist.outputs.tolist()]


def _cuts(model: Netlist) -> list[Window]:
    """Each gate's pins, and the ends of each run of like gates, which a writer may regroup."""
    fanouts, first, tables = model.fanout_counts(), model.first_gate, model.tables.tolist()
    cuts: list[list[Window]] = []
    for nodes, table in zip((model.fanins >> 1).tolist(), tables, strict=True):
        choices = [[frozenset([node])] for node in nodes]
        for node, own in zip(nodes, choices, strict=True):
            is_inner = not model.is_mapped and node >= first and fanouts[node] == 1
            own += cuts[node - first] if is_inner and tables[node - first] == table else []
        pins, *deeper = (frozenset[int]().union(*parts) for parts in product(*choices))
        cuts.append([pins, *{cut: None for cut in deeper if len(cut) <= MAX_OPERANDS}])
    return [cut for own in cuts for cut in own]


def representatives(circuit: Circuit, windows: Sequence[Window]) -> list[int]:
    """For each literal, an equal one; the same for all that the windows show to be equal."""
    as_leaf: dict[int, dict[_View, int]] = defaultdict(dict)
    for leaves in windows:
        view = _View()
        as_leaf[0][view] = 0  # the constant is known in every window
        for node, table in zip(sorted(leaves), pin_tables(MAX_LEAVES), strict=False):
            as_leaf[node][view] = table
    tables = [as_leaf[node] for node in range(1 + len(circuit.inputs))]  # by node, then by window
    equal = list(range(2 * len(tables)))
    for node, known in enumerate(tables):
        for view, table in known.items():
            view.add(2 * node, table, table)

    def first(literal: int) -> int:
        while equal[literal] != literal:
            literal = equal[literal]
        return literal

    for fanins, literal in circuit.gates.items():
        equal += literal, literal ^ 1
        tables.append(as_leaf[literal >> 1])
        pins = [(tables[pin >> 1], _ONES * (pin & 1)) for pin in map(first, fanins)]
        facts = [
            (view, reduce(and_, [known[view] ^ inversion for known, inversion in pins]))
            for view in reduce(and_, [known.keys() for known, _ in pins])
        ]
        found = {first(it) for view, table in facts for it in view.find(table)}
        twin, *others = sorted({literal, *found})
        for other in others or [literal]:
            equal[other], equal[other ^ 1] = twin, twin ^ 1
            facts += [(view, it ^ _ONES * (other & 1)) for view, it in tables[other >> 1].items()]
        for view, table in facts:
            plain = table ^ _ONES * (twin & 1)
            view.add(twin & ~1, plain, tables[twin >> 1].setdefault(view, plain))
    return [first(literal) for literal in equal]


class _View:
    """The literals of one window, by their tables on the values that its leaves can take."""

    def __init__(self) -> None:
        self._possible = _ONES
        self._literals: dict[int, list[int]] = {}

    def find(self, table: int) -> list[int]:
        return self._literals.get(table & self._possible, [])

    def add(self, literal: int, table: int, known: int) -> None:
        """Both tables are the literal's, so the leaves never take a value where they differ."""
        entries = [(table, [literal]), (~table, [literal ^ 1])]
        if (table ^ known) & self._possible:
            self._possible &= ~(table ^ known)
            entries += self._literals.items()
            self._literals = {}
        elif literal in self.find(table):
            return
        for key, literals in entries:
            self._literals.setdefault(key & self._possible, []).extend(literals)
