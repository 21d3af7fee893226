"""Has Yosys read netlists, check their structure and flatten them to simple cells."""

import json
import re
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from semsynth.backends import yosys
from semsynth.errors import InputError, SemsynthError

Module = dict[str, Any]  # as Yosys's `write_json` gives it

READ_COMMANDS = {
    ".v": "read_verilog -noblackbox",
    ".sv": "read_verilog -noblackbox -sv",
    ".blif": "read_blif -sop",
    ".aig": "read_aiger -module_name netlist",
    ".aag": "read_aiger -module_name netlist",
    ".il": "read_rtlil",
}

# Without `insbuf`, two assignments to one wire would just merge their sources.
_CHECK = """
proc -noopt
setattr -mod -unset keep_hierarchy
setattr -unset keep_hierarchy
flatten -wb
insbuf
check -assert
opt_clean -purge
"""
# Tables stay whole: breaking them up takes Yosys a hundred times longer than evaluating them.
# They are hidden from `techmap` under other names. Signed shifts are left to it.
_TABLES = "$lut", "$sop", "$mem_v2", "$shiftx", "$shift", "$shr"
_LOWER = f"""
memory_collect
chtype {" ".join(f"-map {kind} kept{kind}" for kind in _TABLES)} t:* r:A_SIGNED=1 %d r:B_SIGNED=1 %d
techmap
chtype {" ".join(f"-map kept{kind} {kind}" for kind in _TABLES)}
"""
_COMPLAINTS = {
    r"found logic loop": "it has a combinational loop",
    r"(?:multiple conflicting drivers for|Drivers conflicting with a constant \S+ driver:\s+"
    r"(?:port \S+ of cell )?) ?(?:\S+?\.\\)?(.+?):?$": "{} has more than one driver",
    r"Wire \S+?\.\\?(.+) is used but has no driver": "{} has no driver",
}
_HINTS = {
    r"\.v:\d+: ERROR: syntax error": "a SystemVerilog file's name must end in .sv",
    r"is not part of the design": "`include its file, or for an FPGA's primitives give --device",
}


class Mismatch(SemsynthError):
    """A netlist does not implement its table."""

    exit_status = 1


class Unreadable(InputError):
    """Yosys refused a netlist."""


@dataclass(frozen=True)
class Source:
    """A netlist as text. `label` names it to the user; `beside` holds the files that it reads."""

    text: bytes
    suffix: str
    label: str
    top: str | None = None
    clocked: bool = False
    beside: Mapping[str, bytes] = field(default_factory=dict)
    libraries: Sequence[str] = ()  # Verilog files that define its cells; they need a `top`

    @classmethod
    def of_component(cls, component: Any, label: str, platform: Any = None) -> "Source":
        """An Amaranth component, elaborated."""
        from amaranth.back import rtlil

        text = rtlil.convert(component, platform=platform, emit_src=False)
        return cls(text.encode(), ".il", label, "top")


def read_back(sources: Sequence[Source], seconds: float) -> Generator[Module, None, None]:
    """Each source's top module. One run of Yosys reads them all."""
    files, script = dict[str, bytes](), []
    for number, source in enumerate(sources):
        files |= {**source.beside, f"netlist{number}{source.suffix}": source.text}
        script += [
            "design -reset",
            *(f"read_verilog -defer -overwrite {library}" for library in source.libraries),
            f"{READ_COMMANDS[source.suffix]} netlist{number}{source.suffix}",
            f"hierarchy -check {_top_option(source)}",
            _CHECK,
            "opt_dff -nosdff" if source.clocked else "",
            _LOWER,
            f"write_json module{number}.json",
        ]
    try:
        with yosys.run("\n".join(script), files, seconds) as folder:
            for number, source in enumerate(sources):
                text = (folder / f"module{number}.json").read_text(errors="replace")
                yield _top_module(json.loads(text)["modules"], source)
    except yosys.ScriptError as error:
        raise _explained(str(error), sources) from None


def _top_option(source: Source) -> str:
    if source.top is None:
        return "-auto-top"
    if not re.fullmatch(r"\w[\w$.-]*", source.top, re.ASCII):
        raise InputError(f"--top {source.top!r} is not a plain module name")
    return f"-top {source.top}"


def _top_module(modules: dict[str, Module], source: Source) -> Module:
    for module in modules.values():
        if "top" in module["attributes"]:
            return module
    raise Unreadable("it holds no module", source.label)


def _explained(console: str, sources: Sequence[Source]) -> SemsynthError:
    label = ", ".join(dict.fromkeys(source.label for source in sources))
    for pattern, complaint in _COMPLAINTS.items():
        if "check -assert" in console and (found := re.search(pattern, console, re.MULTILINE)):
            return Mismatch(f"{label}: {complaint.format(*found.groups())}".replace(" [", "["))
    error = next(line for line in console.splitlines() if "ERROR" in line)
    line = re.match(r"netlist\d+\.\w+:(\d+)", error)
    cause = error.partition("ERROR: ")[2].rstrip(".")
    cause += "".join(f"; {hint}" for sign, hint in _HINTS.items() if re.search(sign, error))
    return Unreadable(f"Yosys cannot read it: {cause}", label, int(line[1]) if line else None)
