"""A module's own structure as gates, and where its outputs matter."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from semsynth.backends.module_spec import ModuleSpec
from semsynth.backends.proof.circuit import Circuit
from semsynth.netlist import AND, FALSE, TRUE, XOR, Builder, Netlist
from semsynth.netlist.basis import Basis
from semsynth.spec import Cell
from semsynth.spec.facts import Facts


@dataclass(frozen=True)
class Structure:
    """AND gates. The first of the `forms` is 0 where an output is `x`, and any second is 1 there.

    Output k of `care` is 1 where output k is not `x`. It is None if there is no `x`.
    """

    forms: list[Netlist]
    care: Netlist | None


def structure(spec: ModuleSpec) -> Structure:
    builder, copies = _built(spec.circuit)
    certain, possible = (
        [copies[literal >> 1] ^ literal & 1 for literal in rail]
        for rail in zip(*spec.results, strict=True)
    )
    care = [builder.or_(on, may ^ 1) for on, may in zip(certain, possible, strict=True)]
    if set(care) == {TRUE}:
        return Structure([builder.finish(certain)], None)
    return Structure([builder.finish(certain), builder.finish(possible)], builder.finish(care))


def and_gates(circuit: Circuit, outputs: Iterable[int]) -> Netlist:
    builder, copies = _built(circuit)
    return builder.finish(copies[literal >> 1] ^ literal & 1 for literal in outputs)


def _built(circuit: Circuit) -> tuple[Builder, list[int]]:
    """With each node's literal."""
    builder = Builder(len(circuit.inputs))
    copies = [FALSE, *builder.inputs]
    for fanins in circuit.gates:
        pins = [copies[literal >> 1] ^ literal & 1 for literal in fanins]
        copies.append(builder.and_(*pins) if len(pins) == 2 else builder.all_of(pins))
    return builder, copies


def in_basis(netlist: Netlist, basis: Basis) -> Netlist:
    """With an XOR for each three ANDs that spell one, if the basis has XORs and that is cheaper."""
    if not basis.has_xor or not netlist.size:
        return netlist
    fanins, is_and = netlist.fanins, netlist.tables == AND
    below = np.maximum((fanins >> 1) - netlist.first_gate, 0)  # [gate, pin]
    is_nand = (fanins & 1 == 1) & (fanins >> 1 >= netlist.first_gate) & is_and[below]
    first, second = np.sort(fanins[below[:, 0]]), np.sort(fanins[below[:, 1]])
    # NOT (a AND b) AND NOT (NOT a AND NOT b) is a XOR b.
    is_xor = is_and & is_nand.all(axis=1) & (first ^ 1 == second).all(axis=1)
    marked = replace(
        netlist,
        fanins=np.where(is_xor[:, None], first, fanins),
        tables=np.where(is_xor, np.uint64(XOR), netlist.tables),
    )
    builder = Builder(netlist.num_inputs, basis=basis)
    return min(builder.finish(builder.include(marked.swept())), netlist, key=basis.cost)


def structure_facts(spec: ModuleSpec) -> Facts:
    """As much as shows in the structure of a module that is too wide to list."""
    forms = structure(spec).forms
    read = {node for it in forms for node in (np.append(it.fanins, it.outputs) >> 1).tolist()}
    cells = {(FALSE, FALSE): Cell.ZERO, (TRUE, TRUE): Cell.ONE, (FALSE, TRUE): Cell.FREE}
    constants, alike = {}, defaultdict(list)
    for name, value in zip(spec.outputs, spec.results, strict=True):
        if value in cells:
            constants[name] = cells[value]
        else:
            alike[value].append(name)
    unused = [name for node, name in enumerate(spec.inputs, 1) if node not in read]
    return Facts(None, unused, constants, [names for names in alike.values() if names[1:]])
