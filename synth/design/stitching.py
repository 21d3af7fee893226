"""Puts a netlist into a design, in the place of a cut's gates."""

from collections.abc import Collection, Mapping, Sequence
from itertools import count

from semsynth.backends.yosys.module import Cell, Net
from semsynth.backends.yosys.primitives import CARRY
from semsynth.backends.yosys.wiring import Wiring
from semsynth.design.cutting import Cut
from semsynth.netlist import AND, Netlist
from semsynth.netlist.truth import all_ones, composed, pin_tables
from semsynth.targets.luts.devices import DEVICES
from semsynth.targets.luts.mapper import tidied


def stitched(cut: Cut, netlist: Netlist, device: str | None) -> Wiring:
    design, fresh = cut.design, count(first_free_net(cut.design))
    netlist = tidied(netlist) if netlist.is_mapped and netlist.kinds is None else netlist
    nets: dict[int, Net] = {0: "0", 1: "1"} | {2 * k: net for k, net in enumerate(cut.inputs, 1)}
    cells, levels = list[Cell](), netlist.earliest(cut.arrivals).tolist()
    carries = {net for net, gate in design.gates.items() if gate.kind == CARRY}

    def net_of(literal: int) -> Net:
        if literal not in nets:
            nets[literal] = next(fresh)
            cells.append(new_cell("$_NOT_", {"A": [nets[literal ^ 1]]}, "Y", nets[literal]))
        return nets[literal]

    gates = zip(netlist.fanins.tolist(), netlist.tables.tolist(), strict=True)
    for node, (pins, table) in enumerate(gates, netlist.first_gate):
        output = nets[2 * node] = next(fresh)
        if device and (tier := netlist.kind(node - netlist.first_gate)):
            kind, names, result = DEVICES[device].muxes[tier - 1]
            wires = {name: [nets[it]] for name, it in zip(names, pins, strict=False)}
            cells.append(new_cell(kind, wires, result, output))
        elif netlist.is_mapped:
            # The last pin is the quickest, and on an iCE40 the only one that a carry reaches.
            pins = [it for it in pins if it]
            order = sorted(pins, key=lambda it: (nets[it] in carries, levels[it >> 1]))
            cells.append(
                lut_cell(
                    device, [nets[it] for it in pins], table, [nets[it] for it in order], output
                )
            )
        else:
            inputs = {name: [net_of(it)] for name, it in zip("AB", pins, strict=True)}
            cells.append(new_cell("$_AND_" if table == AND else "$_XOR_", inputs, "Y", output))
    replaced = dict(zip(cut.outputs, map(net_of, netlist.outputs.tolist()), strict=True))
    return rewired(design, {gate.cell for gate in cut.gates.values()}, cells, replaced)


def first_free_net(design: Wiring) -> int:
    words = [it["bits"] for it in design.module["netnames"].values()]
    words += [nets for cell in design.cells.values() for nets in cell["connections"].values()]
    return 1 + max((net for nets in words for net in nets if isinstance(net, int)), default=1)


def rewired(
    design: Wiring, removed: Collection[str], added: Sequence[Cell], replaced: Mapping[Net, Net]
) -> Wiring:
    """With other cells, and readers moved to other nets. Removed cells' nets lose their names."""
    stale = {net for net, gate in design.gates.items() if gate.cell in removed}

    def moved(nets: Sequence[Net]) -> list[Net]:
        return [replaced.get(net, net) for net in nets]

    cells = {
        name: cell | {"connections": {pin: moved(it) for pin, it in cell["connections"].items()}}
        for name, cell in design.cells.items()
        if name not in removed
    }
    names = (name for number in count() if (name := f"$semsynth${number}") not in design.cells)
    cells |= zip(names, added, strict=False)
    ports = {name: it | {"bits": moved(it["bits"])} for name, it in design.module["ports"].items()}
    wires = {}
    for name, wire in design.module["netnames"].items():
        bits = (
            ports[name]["bits"]
            if name in ports
            else ["x" if it in stale else it for it in wire["bits"]]
        )
        if name in ports or set(bits) != {"x"}:
            wires[name] = wire | {"bits": bits}
    return design.with_parts(cells=cells, ports=ports, netnames=wires)


def lut_cell(
    device: str | None, pins: Sequence[Net], table: int, order: Sequence[Net], output: Net
) -> Cell:
    """A LUT that computes `table` of the `pins`, which are its last inputs in this `order`."""
    if device:
        kind, inputs, result = next(
            it for it in DEVICES[device].luts if len(it.inputs) >= len(order)
        )
        order = ["0"] * (len(inputs) - len(order)) + list(order)
    ones, columns = all_ones(len(order)), dict(zip(order, pin_tables(len(order)), strict=True))
    columns |= {"0": 0, "1": ones}
    digits = f"{composed(table, tuple(columns[it] for it in pins), ones):0{1 << len(order)}b}"
    if not device:
        return new_cell(
            "$lut", {"A": list(order)}, "Y", output, LUT=digits, WIDTH=f"{len(order):032b}"
        )
    connections = {pin: [net] for pin, net in zip(inputs, order, strict=True)}
    return new_cell(kind, connections, result, output, **{DEVICES[device].table_parameter: digits})


def new_cell(
    kind: str, inputs: dict[str, list[Net]], pin: str, output: Net, **parameters: str
) -> Cell:
    return {
        "hide_name": 1,
        "type": kind,
        "parameters": parameters,
        "attributes": {},
        "port_directions": dict.fromkeys(inputs, "input") | {pin: "output"},
        "connections": inputs | {pin: [output]},
    }
