"""Holds a file to a learned model, which is a netlist and may be far too wide to simulate.

Adders and XORs defeat a SAT solver, but the file has the model's structure, up to how each gate or
LUT is spelt. So both go into one circuit, with a window on the pins of each of the model's gates.
Every node that depends only on a window's leaves gets its truth table there, and two nodes with
one table in one window are equal. That merges the file into the model, gate by gate.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from itertools import product
from operator import and_

from semsynth.backends.circuit import Circuit
from semsynth.backends.equations import MAX_OPERANDS
from semsynth.netlist import FALSE, TRUE, Netlist
from semsynth.netlist.truth import all_ones, pin_tables

MAX_LEAVES = 6
_ONES = all_ones(MAX_LEAVES)

Window = frozenset[int]  # its leaves, as nodes


def add_model(model: Netlist, circuit: Circuit) -> tuple[list[int], list[Window]]:
    """Build the model in `circuit`. Returns the literal of each output, and the windows."""

    def looked_up(table: int, pins: list[int]) -> int:
        if not pins:
            return TRUE if table & 1 else FALSE
        *lower, top = pins
        if_one, if_zero = (looked_up(half, lower) for half in (table >> (1 << len(lower)), table))
        if if_one == if_zero:
            return if_one
        return circuit.any([circuit.all([top, if_one]), circuit.all([top ^ 1, if_zero])])

    copies = [FALSE, *circuit.inputs]
    for fanins, table in zip(model.fanins.tolist(), model.tables.tolist(), strict=True):
        copies.append(looked_up(table, [copies[pin >> 1] ^ pin & 1 for pin in fanins]))
    windows = [frozenset(copies[node] >> 1 for node in cut) - {0} for cut in _cuts(model)]
    outputs = [copies[literal >> 1] ^ literal & 1 for literal in model.outputs.tolist()]
    return outputs, list(dict.fromkeys(windows))


def _cuts(model: Netlist) -> list[Window]:
    """Each gate's pins, and the ends of each run of like gates, which a writer may regroup."""
    readers, first, tables = model.reader_counts(), model.first_gate, model.tables.tolist()
    cuts: list[list[Window]] = []
    for nodes, table in zip((model.fanins >> 1).tolist(), tables, strict=True):
        choices = [[frozenset([node])] for node in nodes]
        for node, own in zip(nodes, choices, strict=True):
            is_inner = model.num_pins == 2 and node >= first and readers[node] == 1
            own += cuts[node - first] if is_inner and tables[node - first] == table else []
        pins, *deeper = (frozenset[int]().union(*parts) for parts in product(*choices))
        cuts.append([pins, *{cut: None for cut in deeper if len(cut) <= MAX_OPERANDS}])
    return [cut for own in cuts for cut in own]


def representatives(circuit: Circuit, windows: Sequence[Window]) -> list[int]:
    """For each literal, an equal one; the same for all that the windows show to be equal."""
    as_leaf: dict[int, dict[int, int]] = defaultdict(dict)
    for window, leaves in enumerate(windows):
        for node, table in zip(sorted(leaves), pin_tables(MAX_LEAVES), strict=False):
            as_leaf[node][window] = table
    tables = [as_leaf[node] for node in range(1 + len(circuit.inputs))]  # by node, then by window
    equal = list(range(2 * len(tables)))
    seen: dict[tuple[int, int], int] = {}  # the literal that has a table in a window
    for fanins, literal in circuit.gates.items():
        pins = [(tables[equal[pin] >> 1], _ONES * (equal[pin] & 1)) for pin in fanins]
        own = {
            window: reduce(and_, [known[window] ^ inversion for known, inversion in pins])
            for window in reduce(and_, [known.keys() for known, _ in pins])
        }
        twin = min((seen[it] for it in own.items() if it in seen), default=literal)
        equal += twin, twin ^ 1
        tables.append({})
        # A leaf that other leaves determine keeps that table, so that both sides agree on it.
        for window, table in (as_leaf[literal >> 1] | own).items():
            tables[twin >> 1].setdefault(window, table ^ _ONES * (twin & 1))
            seen.setdefault((window, table), twin)
            seen.setdefault((window, table ^ _ONES), twin ^ 1)
    return equal
