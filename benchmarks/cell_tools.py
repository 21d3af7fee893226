"""Measures netlists of cells with outside tools: area by Yosys's `stat`, and delay by OpenSTA."""

import json
import re
from dataclasses import replace
from pathlib import Path

from fpga_tools import run_tool

from semsynth.backends.yosys import process as yosys
from semsynth.baselines.usual_flow import MAX_SECONDS
from semsynth.options import Options
from semsynth.targets.cells.liberty import parse_liberty


class Meter:
    """With semsynth's default driver and load. The tools read only the cells that are used."""

    def __init__(self, liberty: Path) -> None:
        self.path, self.name = liberty, liberty.name.partition("_")[0]
        self.library, self.conditions = Options(liberty=liberty).cells
        cells = parse_liberty(liberty.read_bytes(), self.name).children("cell")
        self._all = replace(self.library, texts={it.name: "\n".join(it.lines()) for it in cells})

    def areas(self, verilog: bytes) -> tuple[float, float]:
        """Of all cells, and of the flip-flops among them."""
        script = "read_verilog top.v; tee -q -o stat.json stat -json -liberty cells.lib"
        with yosys.run(script, self._files(verilog), MAX_SECONDS) as folder:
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

    def _files(self, verilog: bytes) -> dict[str, bytes]:
        words = {*verilog.decode().split(), self.conditions.driver.name}
        return {
            "top.v": verilog,
            "cells.lib": self._all.text(sorted(words & self._all.texts.keys())),
        }

    def _timed(self, verilog: bytes, commands: str) -> str:
        (top,) = re.findall(r"(?m)^module (\w+)", verilog.decode())
        script = f"""
            read_liberty cells.lib; read_verilog top.v; link_design {top}
            set_driving_cell -lib_cell {self.conditions.driver.name} [all_inputs]
            set_load {self.conditions.load} [all_outputs]
            {commands}
        """
        files = {**self._files(verilog), "timing.tcl": script.encode()}
        log, _ = run_tool(["sta", "-no_splash", "-exit", "timing.tcl"], files)
        if "Error" in log.replace("Error: no network has been linked", ""):
            raise SystemExit(log)
        return log
