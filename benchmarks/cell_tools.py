"""Measures netlists of cells with outside tools: area by Yosys's `stat`, and delay by OpenSTA."""

import json
import re
from pathlib import Path

from fpga_tools import run_tool

from semsynth.backends.yosys import process as yosys
from semsynth.baselines.usual_flow import MAX_SECONDS
from semsynth.options import Options
from semsynth.targets.cells.liberty import parse_liberty


class Meter:
    """With semsynth's default driver and load. The library is read once, less its power tables."""

    def __init__(self, liberty: Path) -> None:
        self.name = liberty.name.partition("_")[0]
        self.library, self.conditions = Options(liberty=liberty).cells
        self.text = "\n".join(
            [*parse_liberty(liberty.read_bytes(), self.name).lines(), ""]
        ).encode()

    def areas(self, verilog: bytes) -> tuple[float, float]:
        """Of all cells, and of the flip-flops among them."""
        script = "read_verilog top.v; tee -q -o stat.json stat -json -liberty cells.lib"
        with yosys.run(script, {"top.v": verilog, "cells.lib": self.text}, MAX_SECONDS) as folder:
            (module,) = json.loads((folder / "stat.json").read_text())["modules"].values()
        return round(module.get("area", 0), 2), round(module.get("sequential_area", 0), 2)

    def delay(self, verilog: bytes) -> float:
        log = self._timed(verilog, "report_checks -unconstrained -digits 4")
        return max(map(float, re.findall(r"([\d.]+) +data arrival time", log)), default=0)

    def period(self, verilog: bytes, clock: str) -> float:
        """The shortest at which the paths between flip-flops are in time."""
        ends = "-from [all_registers -clock_pins] -to [all_registers -data_pins]"
        commands = f"create_clock -period 0 [get_ports {clock}]; report_checks {ends} -digits 4"
        return max(map(float, re.findall(r"-([\d.]+) +slack", self._timed(verilog, commands))))

    def _timed(self, verilog: bytes, commands: str) -> str:
        (top,) = re.findall(r"(?m)^module (\w+)", verilog.decode())
        script = f"""
            read_liberty cells.lib; read_verilog top.v; link_design {top}
            set_driving_cell -lib_cell {self.conditions.driver.name} [all_inputs]
            set_load {self.conditions.load} [all_outputs]
            {commands}
        """
        files = {"top.v": verilog, "cells.lib": self.text, "timing.tcl": script.encode()}
        log, _ = run_tool(["sta", "-no_splash", "-exit", "timing.tcl"], files)
        if "Error" in log.replace("Error: no network has been linked", ""):
            raise SystemExit(log)
        return log
