"""What a report adds for a circuit of library cells: its conditions, critical path and cells."""

from collections.abc import Mapping

from semsynth.backends import Design
from semsynth.backends.writers import verilog
from semsynth.base.text import counted
from semsynth.markup import Block, Grid
from semsynth.targets.cells.cell_netlist import CellNetlist
from semsynth.targets.cells.library import RISE

Path = list[tuple[str, str, str, float]]  # each net, its driver, its edge and when that comes


def cell_rows(design: Design) -> list[tuple[str, str]]:
    if not (netlist := design.library_cells):
        return []
    return library_rows(netlist.setting, netlist.num_overloaded)


def library_rows(setting: str, num_overloaded: int) -> list[tuple[str, str]]:
    rows = [("Library", setting)]
    if num_overloaded:
        nets = counted(num_overloaded, "net")
        rows.append(("", f"The library's limits on load, slew or fan-out are exceeded on {nets}."))
    return rows


def path_fields(path: Path) -> list[dict[str, object]]:
    return [dict(zip(("net", "cell", "edge", "arrival"), it, strict=True)) for it in path]


def cell_fields(design: Design) -> dict[str, object]:
    if not (netlist := design.library_cells):
        return {}
    return {
        "area": netlist.area,
        "delay": netlist.nanoseconds,
        "library": netlist.library.name,
        "driver": netlist.conditions.driver.name,
        "load": netlist.conditions.load,
        "overloaded_nets": netlist.num_overloaded,
        "cells": dict(netlist.counts.most_common()),
        "critical_path": path_fields(_path(design, netlist)),
    }


def cell_sections(design: Design) -> list[Block]:
    if not (netlist := design.library_cells):
        return []
    areas = {cell.name: cell.area for cell in netlist.cells if not cell.is_twin}
    return timing_grids(_path(design, netlist), dict(netlist.counts.most_common()), areas)


def timing_grids(path: Path, cells: Mapping[str, int], areas: Mapping[str, float]) -> list[Block]:
    counts = [[name, f"{count:,}", f"{count * areas[name]:,.2f}"] for name, count in cells.items()]
    steps = [[*words, f"{time:.3f}"] for *words, time in path]
    grids = [
        Grid("Critical path", ["net", "driven by", "edge", "arrival in ns"], steps),
        Grid("Cells", ["cell", "count", "area"], counts),
    ]
    return [grid for grid in grids if grid.rows]


def _path(design: Design, netlist: CellNetlist) -> Path:
    """Nets have their names in the Verilog."""
    if not netlist.library.has_timing:
        return []
    nets = ["", *verilog.references(verilog.interface(design).inputs), *verilog.net_names(design)]
    cells = [netlist.conditions.driver] * netlist.first_gate + netlist.cells
    return [
        (nets[node], cells[node].name, "rise" if edge == RISE else "fall", round(time, 4))
        for node, edge, time in netlist.critical_path
    ]
