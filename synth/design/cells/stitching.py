"""Puts library cells into a design: in the place of a cut's gates, or on its constants."""

from itertools import count

from semsynth.backends.yosys.module import Cell as Instance
from semsynth.backends.yosys.module import Net
from semsynth.backends.yosys.wiring import Wiring
from semsynth.base.bits import Ints
from semsynth.design.cutting import Cut
from semsynth.design.stitching import first_free_net, new_cell, rewired
from semsynth.netlist import Netlist
from semsynth.targets.cells.library import Cell, Library


def stitched(cut: Cut, netlist: Netlist, kinds: Ints, library: Library) -> Wiring:
    fresh, nets, instances = count(first_free_net(cut.design)), ["0", *cut.inputs], list[Instance]()
    for kind, pins in zip(kinds.tolist(), (netlist.fanins >> 1).tolist(), strict=True):
        cell = library.cells[kind]
        nets.append(next(fresh) if cell.name else str(cell.table))
        instances += [_instance(cell, [nets[it] for it in pins], nets[-1])] * bool(cell.name)
    replaced = dict(zip(cut.outputs, (nets[it >> 1] for it in netlist.outputs), strict=True))
    return rewired(cut.design, {gate.cell for gate in cut.gates.values()}, instances, replaced)


def tied(design: Wiring, library: Library) -> Wiring:
    """With a tie cell for each constant on a pin or an output, if the library has them."""
    read = {pin.net for pin in design.sinks}.union(*(it.inputs for it in design.gates.values()))
    instances, replaced = list[Instance](), dict[Net, Net]()
    for value, constants in enumerate([{"0", "x"}, {"1"}]):
        cell, net = library.cells[library.smallest(0, value)], first_free_net(design) + value
        if cell.name and read & constants:
            instances.append(_instance(cell, [], net))
            replaced |= dict.fromkeys(constants, net)
    return rewired(design, (), instances, replaced)


def _instance(cell: Cell, inputs: list[Net], output: Net) -> Instance:
    pins = {pin: [net] for pin, net in zip(cell.inputs, inputs, strict=False)}
    return new_cell(cell.name, pins, cell.output, output)
