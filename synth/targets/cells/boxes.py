"""Takes from a Liberty file what a whole design needs beside logic: flip-flops and other boxes."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from semsynth.base.files import StrPath, read_bytes
from semsynth.targets.cells.liberty import Group, parse_liberty
from semsynth.targets.cells.library import Cell, Floats
from semsynth.targets.cells.reading import EDGES, Lookup, Reader, merged_axis, pins_of
from semsynth.targets.cells.storage import stored

_SETUP_AXES = "constrained_pin_transition", "related_pin_transition"


class InputPin(NamedTuple):
    capacitances: Floats  # by edge
    slews: Floats
    setups: Floats  # [edge, slew], before an ideal clock


@dataclass(frozen=True)
class BoxCell:
    """Any cell. `launches` are a flip-flop's outputs, each as a cell whose one input is the clock.

    `text` is the file's own words for Yosys, without timing.
    """

    area: float
    text: str
    is_storage: bool  # a flip-flop or a latch
    is_special: bool
    inputs: Mapping[str, InputPin]
    launches: Mapping[str, Cell]


def read_boxes(path: StrPath) -> dict[str, BoxCell]:
    data = read_bytes(path)
    return stored(b"boxes" + data, lambda: _BoxReader(parse_liberty(data, os.fspath(path))).boxes())


class _BoxReader(Reader):
    def boxes(self) -> dict[str, BoxCell]:
        special = self.special_names()
        return {it.name: self._box(it, it.name in special) for it in self.top.children("cell")}

    def _box(self, cell: Group, is_special: bool) -> BoxCell:
        is_gate = cell.find("clock_gating_integrated_cell") or cell.children("statetable")
        is_storage = bool((cell.children("ff") or cell.children("latch")) and not is_gate)
        is_timed = is_storage and bool(cell.children("ff"))
        inputs = {name: self._input(pin, is_timed) for name, pin in pins_of(cell, "input").items()}
        outputs = pins_of(cell, "output").items() if is_timed else ()
        launches = {name: self._launch(cell, name, pin) for name, pin in outputs}
        text = "\n".join(cell.lines(without="timing"))
        return BoxCell(cell.amount("area", 0), text, is_storage, is_special, inputs, launches)

    def _input(self, pin: Group, is_timed: bool) -> InputPin:
        tables: list[tuple[int, Lookup]] = [
            (edge, self.lookup(table, _SETUP_AXES))
            for arc in pin.children("timing")
            if is_timed and arc.get("timing_type").startswith("setup")
            for edge, word in EDGES.items()
            for table in arc.children(f"{word}_constraint")
        ]
        slews = merged_axis([table.slews for _, table in tables])
        setups = np.full((2, len(slews)), np.nan)
        for edge, table in tables:
            setups[edge] = np.fmax(setups[edge], table.on(slews, np.zeros(1))[:, 0])
        return InputPin(np.array(self.capacitances(pin)), slews, np.nan_to_num(setups))

    def _launch(self, cell: Group, name: str, pin: Group) -> Cell:
        arcs = [it for it in pin.children("timing") if it.get("timing_type").endswith("_edge")]
        clocks = [*dict.fromkeys(word for it in arcs for word in it.get("related_pin").split())]
        slews, loads, timing = self.timing(arcs, clocks)
        worst = np.fmax.reduce(timing, initial=np.nan, keepdims=True)
        worst = np.zeros_like(worst) if np.isnan(worst).all() else worst
        limits = self.limits(pin, slews, loads, worst, 0)
        pins = np.zeros((1, 2))
        return Cell(
            cell.name, 0, ("clock",), name, 0, pins, limits[0], slews, loads, worst, limits[1]
        )
