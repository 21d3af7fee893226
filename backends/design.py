"""A circuit together with everything that the files written from it must say."""

import keyword
import re
from dataclasses import dataclass
from pathlib import PurePath

from semsynth.backends.keywords import VERILOG_KEYWORDS
from semsynth.luts.devices import lut_count
from semsynth.netlist import XOR, Netlist
from semsynth.spec import Spec
from semsynth.text import counted


@dataclass(frozen=True, eq=False)
class Design:
    """`name` is any text; `command` regenerates the files; `stages` is the latency in cycles."""

    spec: Spec
    netlist: Netlist
    name: str
    command: str = ""
    stages: int = 0
    device: str | None = None
    interrupted: bool = False

    @property
    def identifier(self) -> str:
        """The name of the module or class: `7-seg` becomes `table_7_seg`."""
        name = "_".join(re.findall("[A-Za-z0-9_]+", self.name))
        if not name[:1].isalpha():
            name = f"table_{name}".rstrip("_")
        return f"{name}_" if name in VERILOG_KEYWORDS or keyword.iskeyword(name) else name

    @property
    def source(self) -> str:
        """The table's file name. Its directory would make the output depend on the machine."""
        return PurePath(self.spec.source).name

    @property
    def size(self) -> int:
        """Gates, or LUTs. A device's wide multiplexers are free, but a pipeline does without."""
        return lut_count(self.netlist, None if self.stages else self.device)

    @property
    def cost(self) -> str:
        """Such as `21 two-input gates (3 XOR), 5 levels`."""
        netlist = self.netlist
        if netlist.num_pins > 2:
            size = counted(self.size, f"LUT{netlist.num_pins}")
            if num_muxes := netlist.size - self.size:
                size += f" and {counted(num_muxes, 'wide multiplexer')}"
        else:
            size = counted(netlist.size, "two-input gate")
            if num_xors := int((netlist.tables == XOR).sum()):
                size += f" ({num_xors} XOR)"
        return f"{size}, {counted(netlist.depth, 'level')}"
