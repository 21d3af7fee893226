"""Reads the two sides of a check, which share one set of options for HDL."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any

from semsynth.backends.yosys import elaboration, verilog_text
from semsynth.backends.yosys.sources import VERILOG, NetlistSource, load
from semsynth.backends.yosys.synthesis import family_of
from semsynth.base.files import read_bytes
from semsynth.hdl.reading import MODULE_OPTIONS, is_module, read
from semsynth.spec import Spec


def read_pair(
    first: str, others: Sequence[str], device: str | None, reading: Mapping[str, Any]
) -> tuple[Spec, NetlistSource]:
    """The reference and the netlist. The options for HDL apply to each side that they fit.

    If a later file defines the top again, the netlist starts there, and both sides get the files
    in between.
    """
    hdl = {name: value for name, value in reading.items() if name in MODULE_OPTIONS}
    if not is_module(first) or reading.get("format"):
        table = read(first, **{name: it for name, it in reading.items() if name not in hdl})
        return table, _netlist(others, device, hdl)
    top = hdl.get("top")
    owners = [at for at, path in enumerate(others) if top and defines(path, top)]
    if owners and not defines(first, top or ""):
        reference = read(first, **{name: it for name, it in reading.items() if name != "top"})
    else:
        reference = read(first, *others[: min(owners, default=0)], **reading)
        hdl["top"] = top if owners else None
    code = "\n".join(_code(path) for path in others if PurePath(path).suffix.lower() in VERILOG)
    hdl["param"] = {
        name: value
        for name, value in elaboration.parameters(hdl.get("param", ())).items()
        if re.search(rf"\bparameter\b[^;]*\b{re.escape(name)}\s*=", code)
    }
    return reference, _netlist(others, device, hdl)


def _netlist(paths: Sequence[str], device: str | None, hdl: Mapping[str, Any]) -> NetlistSource:
    return load(paths, device=device or family_of(load(paths, **hdl)), **hdl)


def defines(path: str, module: str) -> bool:
    text = _code(path) if PurePath(path).suffix.lower() in VERILOG else _text(path)
    return bool(re.search(rf"(?:\bmodule|\.model)\s+\\?{re.escape(module)}(?![\w$])", text))


def modules_in(path: str) -> list[str]:
    return re.findall(r"\bmodule\s+(\w+)", _code(path))


def _code(path: str) -> str:
    return verilog_text.code_of(_text(path))


def _text(path: str) -> str:
    return read_bytes(path).decode("latin-1")
