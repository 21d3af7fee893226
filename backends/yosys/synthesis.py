"""Runs Yosys's own flow on a whole design, keeping it from before and after it maps LUTs."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from semsynth.backends.yosys import process as yosys
from semsynth.backends.yosys import readback, verilog_text
from semsynth.backends.yosys.module import Mismatch, Net, Unreadable, nets_of
from semsynth.backends.yosys.sources import NetlistSource
from semsynth.backends.yosys.wiring import DECLARED, INITIALISED, SIGNED, Json, Wiring, is_defined

UNNAMED = "unnamed"  # with a number, for a box that drives no named signal
_WORDS_DONE = "# Words are optimised, and nothing is mapped yet."
LOGGED = "tee -o n0/flow.log"
_DUMP = """
delete t:$scopeinfo; chtype -map semsynth_buffer $_TBUF_
opt_clean; hierarchy -purge_lib; blackbox =A:whitebox
write_json n0/{}.json
"""


class Flow(NamedTuple):
    """Yosys's commands up to the mapping of logic, that mapping, and what is needed without it."""

    name: str
    before: str
    mapping: str
    instead: str = ""
    nodes: str = "LUTs"
    dump: str = _DUMP


# Without pads, `synth_xilinx` refuses tri-state buffers, so they pass through it as black boxes.
_HIDE_BUFFERS = """
flatten; tribuf -logic; simplemap t:$tribuf; chtype -map $_TBUF_ semsynth_buffer
read_verilog -lib <<EOT
module semsynth_buffer (input A, input E, output Y); endmodule
EOT
"""


def _device_flow(command: str, instead: str, first: str = "", rams: str = "map_ram") -> Flow:
    before = (
        f"{first}{LOGGED} {command} -run :{rams}\n{_WORDS_DONE}\n{command} -run {rams}:map_luts"
    )
    return Flow(command.split()[0], before, f"{command} -run map_luts:check", instead)


# Pads and clock buffers are left to the design that holds this one.
DEVICE_FLOWS = {
    "ice40": _device_flow("synth_ice40", "ice40_wrapcarry -unwrap; techmap -map +/ice40/ff_map.v"),
    "ecp5": _device_flow("synth_ecp5", ""),
    "xilinx": _device_flow(
        "synth_xilinx -flatten -noiopad -noclkbuf",
        "opt_expr -mux_undef -noclkinv; xilinx_srl -fixed -minlen 3\n"
        "techmap -map +/xilinx/cells_map.v",
        _HIDE_BUFFERS,
        "map_memory",
    ),
    # Its last step would give the LUTs names, which only the user's own instances may have.
    "gowin": _device_flow("synth_gowin -noiopads", "")._replace(
        mapping="synth_gowin -run map_luts:map_cells\n"
        "techmap -map +/gowin/cells_map.v; opt_lut_ins -tech gowin"
    ),
}
GATE_MAPPINGS = {
    "xaig": "abc -g AND,NAND,OR,NOR,ANDNOT,ORNOT,XOR,XNOR",
    "aig": "abc -g AND,NAND,OR,NOR,ANDNOT,ORNOT",
}
_TO_GATES = f"""
hierarchy -check; flatten; tribuf -logic; deminout; {LOGGED} synth -run coarse:fine
{_WORDS_DONE}
opt -fast -full; memory_map -rom-only; opt -full; techmap; opt -fast
# These get one form, as Yosys may read their Verilog back with other levels or an enable.
dfflegalize -cell $_DFFSR_?PP_ 01 -cell $_ALDFF_?P_ 01 t:$_DFFSR* t:$_ALDFF*
"""
_MARK = f"""
proc
delete t:$print t:$check t:$assert t:$assume t:$cover
setattr -set {DECLARED} 1 t:$*dff* %co:+[Q] w:* %i
setattr -set {INITIALISED} 1 a:init
"""
INSTANCE = re.compile(r"(?ms)^  \\?(\S+) +#\(\n(.*?)^  \)")  # as Yosys writes one with parameters
_KEEP_CODES = 'setattr -set fsm_encoding "none" w:* a:fsm_encoding %d'
_CONFLICT = re.compile(r"multiple conflicting drivers for \S+?\.\\([\w.]+)")
_LATCH = re.compile(r"Latch inferred for signal `\S+?\.\\(\S+?)[' ].*process (.*)")
_FAMILIES = {
    "ice40": r"SB_(?:LUT4|DFF\w*|CARRY)",
    "ecp5": r"TRELLIS_FF|CCU2C|PFUMX",
    "xilinx": r"FD[RSCP]E|CARRY4|LUT[56]",
    "gowin": r"MUX2_LUT5|DFFN?[RSCP]E",
}


@dataclass(frozen=True)
class Synthesised:
    """`reference` is what a result is proven against, and `mapped` has the same boxes.

    State machines keep their codes in both. If the flow left to itself recodes some `machines`,
    which are words of flip-flops, `recoded` is what it then gives.
    """

    flow: str
    reference: Wiring
    mapped: Wiring
    trusted: str  # the steps that made the reference, in words
    elaborated: frozenset[str] = frozenset()  # the source's modules that are part of the design
    initialised: frozenset[str] = frozenset()  # flip-flops to which the source gives a value
    recoded: "Synthesised | None" = None
    machines: Sequence[Sequence[str]] = ()
    shared: Wiring | None = None  # another mapping, in which shifts share a unit; not proven

    @property
    def usual(self) -> Wiring:
        return (self.recoded or self).mapped


class _Outcome(NamedTuple):
    designs: dict[str, Wiring]  # by the names of their files
    modules: frozenset[str]
    recoded_wires: list[str]


def word_of(box: str) -> str:
    """The signal that a box is named after: `cpu.pc` for `cpu.pc[3]_reg`."""
    return re.sub(r"(\[\d+\])?_(reg|cell)_*$|(\.\d+)+(\.genblk.*)?$", "", box)


def flow_for(device: str | None, target: str) -> Flow:
    if device:
        return DEVICE_FLOWS[device]
    mapping = GATE_MAPPINGS.get(target) or f"abc -lut {target.removeprefix('lut')}"
    return Flow("synth", _TO_GATES, mapping, nodes="gates")


def synthesised(
    source: NetlistSource,
    device: str | None,
    target: str = "xaig",
    *,
    maps: bool = True,
    flow: Flow | None = None,
) -> Synthesised:
    """Raises `Unreadable` for a loop, or if Yosys fails. Only if it `maps` are LUTs made."""
    flow = flow or flow_for(device, target)
    source = readback.with_top(source, None, has_boxes=True)
    try:
        if _is_synthesised(source, device):
            given = _run(source, "flatten" + _DUMP.format("given")).designs["given"]
            given = _with_loose_logic(given)
            return Synthesised("the JSON's own", given, given, "the script that wrote the JSON")
        return _through(flow, source, maps)
    except Mismatch as fault:
        raise Unreadable(str(fault)) from None


def _through(flow: Flow, source: NetlistSource, maps: bool) -> Synthesised:
    mapping = (
        "design -save unmapped",
        flow.mapping + flow.dump.format("mapped"),
        "design -load unmapped",
    )
    script = "\n".join([flow.before, *mapping * maps, flow.instead + flow.dump.format("reference")])
    usual = None
    with suppress(_Crash):  # some versions of Yosys fail to extract some state machines
        usual = _run(source, _MARK + script) if maps else None
    if usual and not usual.recoded_wires:
        return _named(flow, usual)
    # Recoding would lose a machine's recovery from illegal codes.
    own = _named(flow, _run(source, f"{_MARK}{_KEEP_CODES}\n{script}"))
    if not usual:
        return own
    wires, registers = own.reference.module["netnames"], own.reference.registers.items()
    words = [wires.get(name, {}).get("bits", ()) for name in usual.recoded_wires]
    machines = [[name for name, it in registers if it.output in word] for word in words]
    recoded = _named(flow, usual)
    recoded = replace(recoded, trusted=f"{recoded.trusted}, and its recoding of state machines")
    return replace(own, recoded=recoded, machines=[it for it in machines if it])


def mapped_after(
    steps: str, source: NetlistSource, flow: Flow, should_stop: Callable[[], bool]
) -> Wiring:
    """What the flow gives if these steps change its words. State machines keep their codes."""
    before = flow.before.replace(_WORDS_DONE, steps)
    script = _MARK + _KEEP_CODES, before, flow.mapping + flow.dump.format("mapped")
    source = readback.with_top(source, None, has_boxes=True)
    mapped = _run(source, "\n".join(script), should_stop).designs["mapped"]
    return renamed(mapped, _box_names(mapped))


def _named(flow: Flow, outcome: _Outcome) -> Synthesised:
    reference = outcome.designs["reference"]
    mapped, names = outcome.designs.get("mapped", reference), _box_names(reference)
    initialised = frozenset(names.get(it, it) for it in _initialised(reference))
    reference, mapped = renamed(reference, names), renamed(mapped, _box_names(mapped) | names)
    trusted = f"Yosys's {flow.name} up to the mapping of {flow.nodes}"
    others = [it.boxes.keys() - it.registers.keys() for it in (reference, mapped)]
    if others[0] != others[1] or mapped.registers.keys() - reference.registers.keys():
        reference, trusted = mapped, f"all of Yosys's {flow.name}"
    return Synthesised(flow.name, reference, mapped, trusted, outcome.modules, initialised)


class _Crash(Unreadable):
    pass


def _run(
    source: NetlistSource, steps: str, should_stop: Callable[[], bool] = lambda: False
) -> _Outcome:
    files = dict[str, bytes]()
    script = readback.elaborating(source, "n0", files, has_boxes=True)
    script += readback.LIST_PARAMETERS.format(folder="n0"), "tee -q -o n0/modules.txt ls", steps
    if any(verilog_text.has_stubs(text) for _, text in source.verilog()) or not [*source.verilog()]:
        script.append("write_verilog -noattr n0/instances.v")
    try:
        with yosys.run("\n".join(script), files, None, should_stop) as results:
            readback.require_one_top(folder := results / "n0", source)
            log, listing = (
                it.read_text(errors="replace") if it.exists() else ""
                for it in (folder / "flow.log", folder / "modules.txt")
            )
            if found := _CONFLICT.search(log):
                name = re.escape(found[1].rpartition(".")[2])
                place = source.line_of(rf"\b{name}\b[^;=\n]*<?=(?!=)") or source.label
                raise Unreadable(f"{found[1]} has more than one driver", place)
            return _Outcome(
                {it.stem: _read(it, source) for it in folder.glob("*.json")},
                frozenset(re.findall(r"(?m)^  (?:\$paramod[^\\]*\\)?(\w+)", listing)),
                re.findall(r"Recoding FSM `\$fsm\$\\?(.+?)\$\d+'", log),
            )
    except yosys.ScriptError as error:
        if "check -assert" in str(error) and (latch := _LATCH.search(str(error))):
            cause = "is a latch, which this device lacks; assign it on every path, or use a clock"
            raise Unreadable(f"{latch[1]} {cause}", source.place(latch[2])) from None
        explained = readback.explained(str(error), {"n0": source})
        raise _Crash(str(explained)) if "ERROR: Assert" in str(error) else explained from None


def _with_loose_logic(design: Wiring) -> Wiring:
    """Without the names of its logic, by which it would count as the user's own instances."""
    cells = {it if it in design.boxes else f"${it}": cell for it, cell in design.cells.items()}
    return design.with_parts(cells=cells)


def _read(path: Path, source: NetlistSource) -> Wiring:
    modules: dict[str, Json] = json.loads(path.read_text(errors="replace"))["modules"]
    top = next((name for name, it in modules.items() if "top" in it["attributes"]), None)
    if top is None:
        raise Unreadable("it holds no module with ports", source.label)
    name = source.top if source.top and source.parameters else top.removeprefix("\\")
    # A module that stays, and was made for some parameters, has a name that only Yosys can read.
    derived = [it for it in modules if it.startswith("$") and is_defined(modules[it])]
    names = {it: f"{name}_part{number}" for number, it in enumerate(sorted(derived))} | {top: name}
    for module in modules.values():
        for cell in module["cells"].values():
            cell["type"] = names.get(cell["type"], cell["type"])
    modules = {names.get(it, it): module for it, module in modules.items()}
    _note_signs(modules, path.with_name("instances.v"))
    for cell in (it for it in modules[name]["cells"].values() if "port_directions" not in it):
        raise Unreadable(f"it does not define the module {cell['type']}", source.label)
    wiring = Wiring(source, name, modules, readback.parameters_of(path.parent, source, name))
    _ = wiring.gates  # which finds any loop
    return wiring


def _note_signs(modules: dict[str, Json], verilog: Path) -> None:
    """JSON does not say which of an instance's parameters are signed, so its black box must."""
    text = verilog.read_text(errors="replace") if verilog.exists() else ""
    for kind, settings in (it for it in INSTANCE.findall(text) if it[0] in modules):
        attributes = modules[kind]["attributes"]
        signed = attributes.get(SIGNED, "").split() + re.findall(
            r"\.(\w+)\(-?\d+(?:'s|\))", settings
        )
        attributes[SIGNED] = " ".join(dict.fromkeys(signed))


def _is_synthesised(source: NetlistSource, device: str | None) -> bool:
    """Whether it is JSON with nothing left to map."""
    if not all(name.endswith(".json") for name in source.netlists):
        return False
    kinds = set[str]()
    for name in source.netlists:
        try:
            modules = filter(is_defined, json.loads(source.files[name])["modules"].values())
            kinds |= {cell["type"] for module in modules for cell in module["cells"].values()}
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            cause = "it is not a netlist as Yosys's write_json gives it"
            raise Unreadable(cause, source.labels[name]) from None
    for family, pattern in _FAMILIES.items():
        for kind in sorted(it for it in kinds if re.fullmatch(pattern, it) and family != device):
            raise Unreadable(f"it has {kind} cells; give --device {family}", source.label)
    is_unmapped = re.compile(r"\$(?!scopeinfo|paramod|_TBUF_)").match
    return bool(device) and not any(map(is_unmapped, kinds))


def family_of(source: NetlistSource) -> str | None:
    """The device whose primitives a netlist has instances of, without defining them."""
    text = "\n".join(line for name in source.netlists for line in source.lines(name))
    for family, pattern in _FAMILIES.items():
        if re.search(rf'(?m)^\s*(?:"type": ")?(?:{pattern})\b(?!": )', text):
            return None if re.search(rf"\bmodule\s+(?:{pattern})\b", text) else family
    return None


def _visible(wiring: Wiring) -> dict[Net, Net]:
    """For each net without a name, a named inverse. A flip-flop may hold its register inverted."""
    return {
        gate.inputs[0]: net
        for net, gate in wiring.gates.items()
        if (len(gate.inputs), gate.table) == (1, 0b01) and gate.inputs[0] not in wiring.names
    }


def _box_names(wiring: Wiring) -> dict[str, str]:
    """Names for the boxes that Yosys has only numbered, from the signals that they drive."""
    visible, taken = _visible(wiring), {*wiring.cells, *wiring.module["netnames"]}
    names, unnamed = dict[str, str](), (f"{UNNAMED}{it}" for it in count())
    for old in (it for it in wiring.boxes if it.startswith("$")):
        nets = (visible.get(net, net) for net in nets_of(wiring.cells[old], "output"))
        signal = next((wiring.names[net][0] for net in nets if net in wiring.names), None)
        name = (signal or next(unnamed)) + ("_reg" if old in wiring.registers else "_cell")
        while name in taken:
            name += "_"
        taken.add(names.setdefault(old, name))
    return names


def _initialised(wiring: Wiring) -> list[str]:
    wires, visible = wiring.module["netnames"].values(), _visible(wiring)
    nets = {net for wire in wires if INITIALISED in wire["attributes"] for net in wire["bits"]}
    return [
        name
        for name, it in wiring.registers.items()
        if visible.get(it.output, it.output) in nets and it.initial != "x"
    ]


def renamed(wiring: Wiring, names: Mapping[str, str]) -> Wiring:
    cells = {names.get(name, name): cell for name, cell in wiring.cells.items()}
    # A generic flip-flop is written as a variable, by whose name it must be found again.
    wires = {
        f"{names[name]}_q": {"bits": [it.output], "attributes": {}}
        for name, it in wiring.registers.items()
        if name in names and it.output not in wiring.names and cells[names[name]]["type"][0] == "$"
    }
    return wiring.with_parts(cells=cells, netnames=wiring.module["netnames"] | wires)
