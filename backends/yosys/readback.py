"""Reads netlists as flat modules of simple cells. Yosys reads HDL, and flattens any hierarchy."""

import contextlib
import json
import posixpath
import re
import sys
from collections.abc import Generator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from semsynth.backends.proof.cells.word_cells import KEPT_WHOLE
from semsynth.backends.yosys import elaboration, network_cells, verilog_text
from semsynth.backends.yosys import process as yosys
from semsynth.backends.yosys.module import Mismatch, Module, Unreadable, port_of
from semsynth.backends.yosys.sources import NetlistSource
from semsynth.backends.yosys.verilog_statements import STALE_CELL, TWO_STATE, TWO_STATE_CELL
from semsynth.backends.yosys.verilog_text import automatic_routines
from semsynth.base.errors import InputError, SemsynthError
from semsynth.base.text import printable
from semsynth.netlist.parsing import PARSERS

_READ_COMMANDS = {".v": "read_verilog", ".sv": "read_verilog -sv"}
# Modules with ports, less those that such a module instantiates.
_CANDIDATES = "x:* %m x:* %m %M %d"
_BELOW_PARENT = f"""\
-top {elaboration.PARENT}
setattr -mod -set top 1 {elaboration.PARENT}/* %M
delete {elaboration.PARENT}
"""
LIST_PARAMETERS = """
tee -q -o {folder}/parameters.txt chparam -list A:top
tee -q -o {folder}/header.txt dump -m A:top x:* %i
"""
# `proc` without `proc_rmdead`: an `x` reaches the default of a `case` that lists every value.
_SIMULATED_PROC = """
proc_clean; proc_prune; proc_init; proc_arst; proc_rom; proc_mux
proc_dlatch; proc_dff; proc_memwr; proc_clean
"""
# `check` and `techmap` follow paths by recursion, and some thousands of levels exhaust the stack.
# So `check` sees these cells as black boxes, and `techmap` sees no gates. The proof finds loops.
_GATES = "$not", "$and", "$or", "$xor"
_BOXED = *_GATES, "$_BUF_", "$mux", "$shr", "$shift", "$shiftx", "$lut", "$sop"
_BOX_PORTS = "wire input 1 \\A\nwire input 2 \\B\nwire input 3 \\S\nwire output 4 \\Y"
_BOXES = "".join(f"attribute \\blackbox 1\nmodule \\box{it}\n{_BOX_PORTS}\nend\n" for it in _BOXED)
# Without `insbuf`, two assignments to one wire would just merge their sources.
_FLATTEN = f"""
setattr -mod -unset keep_hierarchy
setattr -unset keep_hierarchy
flatten -wb
insbuf
read_rtlil boxes.il
chtype {" ".join(f"-map {kind} box{kind}" for kind in _BOXED)}
tee -q -o {{folder}}/check.txt check
chtype {" ".join(f"-map box{kind} {kind}" for kind in _BOXED)}
{{marks}}
opt_clean -purge
memory_unpack
"""
# Tables and arithmetic are hidden from `techmap` under other names. It would lose their `x`s, and
# it takes a hundred times longer to break up a table than it takes to evaluate it.
_LOWER = f"""
chtype {" ".join(f"-map {kind} kept{kind}" for kind in KEPT_WHOLE)}
simplemap {" ".join(f"t:{kind}" for kind in _GATES)}
techmap
chtype {" ".join(f"-map kept{kind} {kind}" for kind in (*KEPT_WHOLE, "$mux"))}
"""
_DRIVERS = re.compile(
    r"(?:multiple conflicting drivers for|Drivers conflicting with a constant \S+ driver:\s+"
    r"(?:port \S+ of cell )?) ?(?:\S+?\.\\)?(.+?):?$",
    re.MULTILINE,
)
_HINTS = {
    r"\.v:\d+: ERROR: (syntax error|.* SystemVerilog mode)": (
        "a SystemVerilog file's name must end in .sv"
    ),
    r"Can not open file": "if a parameter names it from another module, give --top",
    r"is not part of the design": "give its file too, or for an FPGA's primitives give --device",
}


def read_back(sources: Sequence[NetlistSource], seconds: float) -> Generator[Module, None, None]:
    """Each source's top module. One run of Yosys reads all that need it."""
    sources = [with_top(source, seconds) for source in sources]
    flat = [network_cells.flat_module(source) for source in sources]
    pending = {f"n{index}": sources[index] for index, it in enumerate(flat) if it is None}
    files, script = dict[str, bytes](), list[str]()
    for folder, source in pending.items():
        script += _script(source, folder, files)
    run = yosys.run("\n".join(script), files, seconds) if pending else contextlib.nullcontext()
    try:
        with run as results:
            for index, module in enumerate(flat):
                yield module or _top_module(Path(results or "", f"n{index}"), sources[index])
    except yosys.ScriptError as error:
        raise explained(str(error), pending) from None


def with_top(
    source: NetlistSource, seconds: float | None, *, has_boxes: bool = False
) -> NetlistSource:
    """Parameters can be set only on a module whose name is known."""
    if source.parameters and source.has_only_bits:
        raise InputError("BLIF and AIGER have no parameters; leave --param out", source.label)
    if source.top or not source.parameters:
        return source
    files = dict[str, bytes]()
    script = elaborating(replace(source, parameters={}), "n0", files, has_boxes=has_boxes)
    try:
        with yosys.run("\n".join(script), files, seconds) as folder:
            return replace(source, top=require_one_top(folder / "n0", source))
    except yosys.ScriptError as error:
        raise explained(str(error), {"n0": source}) from None


def require_one_top(folder: Path, source: NetlistSource) -> str | None:
    """The one module that could be the top, if none was named."""
    if not (listing := folder / "candidates.txt").exists():
        return None
    names = re.findall(r"(?m)^  (\S+)$", listing.read_text(errors="replace"))
    if len(names) > 1:
        cause = f"it has the modules {', '.join(names)}; choose one with --top"
        raise Unreadable(cause, source.label)
    if not names:
        raise Unreadable("it holds no module with ports", source.label)
    return names[0]


def elaborating(
    source: NetlistSource, folder: str, files: dict[str, bytes], *, has_boxes: bool = False
) -> list[str]:
    """The commands that read one source and mark its top. What they need is added to `files`.

    If it `has_boxes`, an empty module is a black box, and the cells of a library may follow later.
    """
    hierarchy = "hierarchy" if has_boxes else "hierarchy -check"
    files |= {f"{folder}/{name}": data for name, data in source.files.items()}
    libraries = [f"{folder}/{it}" if it in source.files else it for it in source.libraries]
    script = ["design -reset"]
    for path in libraries:
        script.append(
            f"read_liberty -wb {path}"
            if path.endswith(".lib")
            else f"read_verilog -defer -overwrite {path}"
        )
    top = source.top
    for name in source.netlists:
        suffix, path = posixpath.splitext(name)[1], f"{folder}/{name}"
        if suffix in PARSERS:
            first, files[path] = network_cells.as_json(source, name)
            script.append(f"read_json {path}")
            top = top or (first if name == source.netlists[0] else None)
        elif suffix in _READ_COMMANDS:
            # Without latches, a variable is `x` until it is assigned.
            # A black box that is deferred would take in the parameters of its instances.
            has_stubs = has_boxes and verilog_text.has_stubs("\n".join(source.lines(name)))
            flags = (
                "-defer " * bool(source.top and not has_stubs) + "-nolatches" * source.is_simulated
            )
            flags += " -noblackbox" * (not has_boxes)
            script.append(f"{_READ_COMMANDS[suffix]} {flags} {path}")
        else:
            script.append(f"{'read_json' if suffix == '.json' else 'read_rtlil'} {path}")
    if top is None:
        script += "setattr -mod -unset top", f"setattr -mod -set top 1 {_CANDIDATES}"
        script += f"tee -q -o {folder}/candidates.txt ls {_CANDIDATES}", hierarchy
    elif not re.fullmatch(r"\w[\w$.-]*", top, re.ASCII):
        raise InputError(f"--top {top!r} is not a plain module name")
    elif source.parameters:
        files[f"{folder}/parent.v"] = elaboration.parent(top, source.parameters)
        script += f"read_verilog {folder}/parent.v", f"{hierarchy} {_BELOW_PARENT}"
    else:
        script.append(f"{hierarchy} -top {top}")
    return script


def _script(source: NetlistSource, folder: str, files: dict[str, bytes]) -> list[str]:
    files["boxes.il"] = _BOXES.encode()
    return [
        *elaborating(source, folder, files),
        LIST_PARAMETERS.format(folder=folder),
        _SIMULATED_PROC if source.is_simulated else "proc -noopt",
        _FLATTEN.format(folder=folder, marks=_marks(source)),
        "memory_nordff",
        "opt_dff -nosdff" if source.clocked else "",
        "chtype -map $mux kept$mux c:*$procmux$*" if source.is_simulated else "",
        _LOWER,
        f"write_json {folder}/module.json",
    ]


def _marks(source: NetlistSource) -> str:
    """Gives cells of their own to the variables that have a value where Yosys has an `x`."""
    if source.is_simulated:
        return f"chtype -set {TWO_STATE_CELL} a:{TWO_STATE} %ci1 t:$_BUF_ %i"
    fresh = (name for _, text in source.verilog() for name in automatic_routines(text))
    others = "".join(f" w:{name}$func$* %d w:*.{name}$func$* %d" for name in fresh)
    return f"chtype -set {STALE_CELL} w:*$func$* a:nosync %i{others} %ci1 t:$_BUF_ %i"


def _top_module(folder: Path, source: NetlistSource) -> Module:
    require_one_top(folder, source)
    text = (folder / "module.json").read_text(errors="replace")
    modules = json.loads(text, object_hook=_compact)["modules"]  # any hook lets Ctrl-C in
    del text
    name = next((name for name, it in modules.items() if "top" in it["attributes"]), None)
    if name is None:
        raise Unreadable("it holds no module with ports", source.label)
    top = modules[name]
    wires = top["netnames"]
    ports = [port_of(it, wires.get(it, {}) | port) for it, port in top["ports"].items()]
    cells, memories = list(top["cells"].values()), top.get("memories", {})
    name = source.top if source.top and source.parameters else name.removeprefix("\\")
    parameters = parameters_of(folder, source, name)
    module = Module(source, name, ports, cells, wires, memories, parameters=parameters)
    if found := _DRIVERS.search((folder / "check.txt").read_text(errors="replace")):
        raise _two_drivers(module, found[1].replace(" [", "["))
    return module


def parameters_of(folder: Path, source: NetlistSource, top: str) -> dict[str, str]:
    """The top's parameters as Verilog constants, after `LIST_PARAMETERS`."""
    listing, header = (
        (folder / it).read_text(errors="replace") for it in ("parameters.txt", "header.txt")
    )
    if "  parameter " not in header:
        return {}
    code = "\n".join(verilog_text.code_of(text) for _, text in source.verilog())
    given = {**elaboration.real_defaults(code, top), **source.parameters}
    return elaboration.declared(listing, header, given)


def _compact(entry: dict[str, Any]) -> dict[str, Any]:
    """Cells share what they have in common, as there may be a million of them."""
    if isinstance(entry.get("type"), str) and isinstance(entry.get("port_directions"), dict):
        entry["type"] = sys.intern(entry["type"])
        for key in "port_directions", "parameters":
            entry[key] = _shared(*entry[key].items())
    return entry


@lru_cache(maxsize=256)
def _shared(*items: tuple[str, Any]) -> dict[str, Any]:
    return dict(items)


def _two_drivers(module: Module, wire: str) -> SemsynthError:
    """That is a fault, unless it is one of two things that a simulator resolves."""
    source, array = module.source, re.escape(wire.partition("[")[0].rpartition(".")[2])
    if any(re.search(rf"\$readmem[^;]*,\s*{array}\b", text) for _, text in source.verilog()):
        return Unreadable(f"{wire} has two initialisations, one by $readmem", source.label)
    for cell in module.cells:
        if "TBUF" in cell["type"] or any("z" in nets for nets in cell["connections"].values()):
            return Unreadable(f"{wire} is a tri-state bus, which is not supported", source.label)
    return Mismatch(f"{source.label}: {wire} has more than one driver\n  module    {module.name}")


def explained(console: str, sources: dict[str, NetlistSource]) -> SemsynthError:
    error = console[console.rfind("\n", 0, console.index("ERROR")) + 1 :]
    mention, _, cause = error.partition("ERROR:")
    cause = " ".join(cause.split()).rstrip(".")
    cause += "".join(f"; {hint}" for sign, hint in _HINTS.items() if re.search(sign, error))
    folder = re.match(r"n\d+", mention)
    source = sources[folder[0]] if folder else next(iter(sources.values()))
    label = ", ".join(dict.fromkeys(it.label for it in sources.values()))
    if located := source.located(mention):
        name, line = located
        label, quoted = source.place(mention), source.lines(name)[line - 1 : line]
        cause += "".join(f"\n  {printable(text.strip()[:100])}" for text in quoted if text.strip())
    if missing := re.search(r"Module `\\(\w+)' referenced", error):
        if elaboration.PARENT in error and "part of the design" in error:
            return Unreadable(f"it has no module {source.top}; give --top another", label)
        label = source.line_of(rf"(?<!module )\b{missing[1]}\s*(#|\s\w+\s*[(\[])") or label
    unknown = re.search(r"(?:defparam `|parameter named ')(\w+)", error)
    if unknown and unknown[1] in source.parameters:
        return Unreadable(f"{source.top} has no parameter {unknown[1]} for --param", label)
    cause = re.sub(r"n\d+/\S*?file\d+\.\w+(:\d+)?", lambda it: source.place(it[0]), cause)
    return Unreadable(f"Yosys cannot read it: {cause}", label)
