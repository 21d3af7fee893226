"""Writes a whole design as Yosys's JSON or as Verilog, and reads that text back for the proof."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

from semsynth.backends.writers.header import one_line
from semsynth.backends.writers.library_cells import for_timers, hidden_from_timers
from semsynth.backends.writers.verilog import escaped, parameter_guards
from semsynth.backends.yosys import process as yosys
from semsynth.backends.yosys.library_models import MODELLED
from semsynth.backends.yosys.module import Cell, Mismatch, Net
from semsynth.backends.yosys.sources import JSON
from semsynth.backends.yosys.synthesis import INSTANCE
from semsynth.backends.yosys.wiring import DECLARED, INITIALISED, SIGNED, Json, Wiring, is_defined

SUFFIXES = ".v", JSON
_OURS = {DECLARED, INITIALISED, SIGNED, "unused_bits", "force_downto", "module_not_derived"}
_NOT_IN_VERILOG = {"src", "hdlname", "top", "dynports", "cells_not_processed", "nosync"}
_WRITE = "read_json design.json; opt_clean; write_verilog design.v"
_WRITE_CELLS = (
    "read_json design.json; splitnets; opt_clean -purge; write_verilog -simple-lhs design.v"
)
_READ_BACK = """
read_verilog -noblackbox written.v; proc -noopt -norom
opt_clean; simplemap
write_json written.json
"""


def rendered(design: Wiring, suffix: str, header: Sequence[str], seconds: float | None) -> bytes:
    if suffix == JSON:
        modules = {name: _tidied(it, design, set()) for name, it in design.modules.items()}
        return json.dumps({"creator": header[0], "modules": modules}, indent=1).encode() + b"\n"
    has_cells = any(MODELLED in it["attributes"] for it in design.modules.values())
    unwanted = _NOT_IN_VERILOG | ({"init"} if has_cells else set())
    modules = {name: _tidied(it, design, unwanted) for name, it in _wrapped(design).items()}
    files = {"design.json": json.dumps({"modules": modules}).encode()}
    with yosys.run(_WRITE_CELLS if has_cells else _WRITE, files, seconds) as folder:
        text = (folder / "design.v").read_text(errors="replace")
    text = re.sub(r"\A/\*.*?\*/\s*", "", text)
    text = INSTANCE.sub(partial(_with_types, design), text)
    declarations = [f"parameter {escaped(name)} = {it};" for name, it in design.parameters.items()]
    guards = parameter_guards(design.name, design.parameters, "semsynth_guard")
    lines = declarations + guards
    if has_cells:
        text, lines = for_timers(text), hidden_from_timers(lines)
    body = "".join(f"\n  {line}".rstrip(" ") for line in lines)
    opening = rf"(?ms)^module \\?{re.escape(design.name)} ?\(.*?\);$"
    text = re.sub(opening, lambda found: found[0] + body, text, count=1)
    return ("".join(f"// {one_line(line)}\n" for line in header) + "\n" + text).encode()


def _with_types(design: Wiring, instance: re.Match[str]) -> str:
    """An instance's parameters, with the real numbers and the signs that JSON has lost."""
    text = re.sub(r'(?m)^(    \.\w+\()"(-?\d+\.\d{6})"(\),?)$', r"\1\2\3", instance[0])
    for name in design.modules.get(instance[1], {}).get("attributes", {}).get(SIGNED, "").split():
        text = re.sub(rf"(\.{name}\(\d+')(?=[bdh])", r"\1s", text)
    return text


def read_back(text: bytes, suffix: str, like: Wiring, seconds: float) -> Wiring:
    """The design that the text holds. `like` gives its black boxes, and the cells in wrappers."""
    if suffix == JSON:
        return replace(like, modules=json.loads(text)["modules"])
    wrapped = _wrapped(like)
    inner = {
        cell["type"]: like.modules[name]["cells"][box]
        for name in wrapped.keys() & like.modules.keys()
        for box, cell in wrapped[name]["cells"].items()
        if cell["type"] in wrapped and cell["type"] not in like.modules
    }
    for name in inner:  # which Yosys wrote, and would not read as the same cell
        text = re.sub(rb"(?ms)^module \\?%s ?\(.*?^endmodule" % re.escape(name.encode()), b"", text)
    try:
        with yosys.run(_READ_BACK, {"written.v": text}, seconds) as folder:
            modules = json.loads((folder / "written.json").read_bytes())["modules"]
    except yosys.ScriptError as error:
        raise Mismatch(f"Yosys cannot read the written Verilog: {error}") from None
    boxes = {name: it for name, it in like.modules.items() if not is_defined(it)}
    for cell in (cell for module in modules.values() for cell in module["cells"].values()):
        if original := inner.get(cell["type"]):
            cell |= {key: original[key] for key in ("type", "parameters", "port_directions")}
        elif box := boxes.get(cell["type"]):
            cell["port_directions"] = {
                pin: box["ports"][pin]["direction"] for pin in cell["connections"]
            }
        elif cell["type"] == "$shr":
            _make_lut(cell)
    return replace(like, modules=boxes | modules)


def _make_lut(cell: Cell) -> None:
    """Yosys writes a LUT as a constant that its inputs shift."""
    table, inputs, (output, *_) = (cell["connections"][pin] for pin in "ABY")
    if set(table) <= {"0", "1"}:
        cell["type"], cell["parameters"] = "$lut", {"LUT": "".join(reversed(table))}
        cell["connections"] = {"A": inputs, "Y": [output]}


def _wrapped(design: Wiring) -> dict[str, Json]:
    """The modules to write. Each generic box but a plain flip-flop gets a module of its own."""
    modules = dict[str, Json]()
    for name in (name for name, module in design.modules.items() if is_defined(module)):
        own = design.part(name)
        cells = dict(own.cells)
        for box in sorted(own.boxes.keys() - own.registers.keys()):
            if cells[box]["type"].startswith("$"):
                kind = re.sub(r"\W", "_", f"{name}_{box}", flags=re.ASCII)
                while kind in modules or kind in design.modules:
                    kind += "_"
                modules[kind] = _wrapper(cells[box], own)
                pins = {pin: nets for pin, nets in cells[box]["connections"].items() if nets}
                cells[box] = cells[box] | {"type": kind, "parameters": {}, "connections": pins}
        modules[name] = own.module | {"cells": cells}
    return modules


def _wrapper(cell: Cell, design: Wiring) -> Json:
    """Inside, the cell has its constants, and one net on any pins that share one."""
    ports, wires, inside, fresh = dict[str, Any](), dict[str, Any](), dict[Net, Net](), count(2)
    for pin, nets in (it for it in cell["connections"].items() if it[1]):
        bits = [next(fresh) for _ in nets]
        ports[pin] = {"direction": cell["port_directions"][pin], "bits": bits}
        initial = design.initial.get(nets[0]) if pin == "Q" else None
        wires[pin] = {"bits": bits, "attributes": {"init": initial} if initial else {}}
        inside = {
            net: bit for net, bit in zip(nets, bits, strict=True) if isinstance(net, int)
        } | inside
    pins = {pin: [inside.get(it, it) for it in nets] for pin, nets in cell["connections"].items()}
    inner = cell | {"connections": pins}
    if cell["type"] == "$_TBUF_":  # which Yosys writes as logic only in its other form
        pins["EN"] = pins.pop("E")
        inner = {"type": "$tribuf", "parameters": {"WIDTH": 1}, "connections": pins}
    cells = {"inner": inner}
    return {"attributes": {}, "ports": ports, "cells": cells, "netnames": wires}


def _tidied(module: Json, design: Wiring, unwanted: set[str]) -> Json:
    """Without nameless wires and Yosys's own notes, and with the user's names for files."""

    def tidy(item: dict[str, Any]) -> dict[str, Any]:
        given = item.get("attributes", {})
        kept = {key: it for key, it in given.items() if key not in _OURS and key not in unwanted}
        if design.source.located(src := kept.pop("src", "")):
            kept["src"] = design.source.place(src)
        if kept.get("fsm_encoding") == "none":
            del kept["fsm_encoding"]
        return item | {"attributes": kept}

    wires = {
        name: tidy(wire)
        for name, wire in module["netnames"].items()
        if name[0] != "$" or {"init", "keep"} & wire["attributes"].keys()
    }
    cells = {name: tidy(cell) for name, cell in module["cells"].items()}
    return tidy(module) | {"cells": cells, "netnames": wires}
