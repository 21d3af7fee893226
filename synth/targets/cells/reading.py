"""Takes from a Liberty file the cells that are meant for logic, with their tables of delays."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from semsynth.base.files import StrPath, read_bytes
from semsynth.netlist.truth import depends_on
from semsynth.targets.cells.functions import function_table
from semsynth.targets.cells.liberty import Group, parse_liberty
from semsynth.targets.cells.library import (
    DELAY,
    FALL,
    MAX_PINS,
    RISE,
    SLEW,
    Cell,
    Floats,
    Library,
    WireLoad,
)
from semsynth.targets.cells.storage import stored

MAX_AXIS_POINTS = 16
FINER_PLACES = 0.25, 0.5, 0.75, 1.5, 2.5  # between the points of an axis

_SPECIAL_FLAGS = """dont_use is_isolation_cell is_level_shifter always_on pad_cell is_pad
    is_macro_cell is_clock_cell is_decap_cell is_filler_cell is_tap_cell""".split()  # noqa: SIM905
_SPECIAL_GROUPS = {"ff", "ff_bank", "latch", "latch_bank", "statetable", "bus", "bundle"}
# Libraries seldom mark their clock, delay, probe and power-gating cells other than by name.
_SPECIAL_NAMES = re.compile("clk|dly|delay|probe|lpflow|spare", re.IGNORECASE)
_PLAIN_NAME = re.compile(r"[A-Za-z_][\w$]*", re.ASCII)
EDGES = {RISE: "rise", FALL: "fall"}
_SLEW_AXIS, _LOAD_AXIS = "input_net_transition", "total_output_net_capacitance"


class Lookup(NamedTuple):
    slews: Floats
    loads: Floats
    values: Floats

    def on(self, slews: Floats, loads: Floats) -> Floats:
        return _weights(self.slews, slews) @ self.values @ _weights(self.loads, loads).T


def read_library(path: StrPath) -> Library:
    data, source = read_bytes(path), os.fspath(path)
    library = stored(data, lambda: Reader(parse_liberty(data, source)).library())
    return replace(library, source=source)


class Reader:
    def __init__(self, top: Group) -> None:
        self.top = top
        self._templates = {group.name: group for group in top.children("lu_table_template")}
        self._ns = self._unit("time_unit", {"ps": 1e-3, "ns": 1, "us": 1e3})
        self._pf = self._unit("capacitive_load_unit", {"ff": 1e-3, "pf": 1})
        self._kilohms = self._unit("pulling_resistance_unit", {"ohm": 1e-3, "kohm": 1})

    def special_names(self) -> set[str]:
        """Of the cells that synthesis should not choose."""
        groups = self.top.children("cell")
        prefix = os.path.commonprefix([it.name for it in groups]).rpartition("_")[0]  # noqa: RUF071
        return {
            group.name
            for group in groups
            if _SPECIAL_NAMES.search(group.name.removeprefix(prefix))
            or any(group.get(flag).lower() == "true" for flag in _SPECIAL_FLAGS)
        }

    @cached_property
    def max_slew(self) -> float:
        """The most that every input of logic allows."""
        special, default = self.special_names(), self.top.amount("default_max_transition", np.inf)
        limits = [
            pin.amount("max_transition", default)
            for group in self.top.children("cell")
            if _is_logic(group) and group.name not in special
            for pin in pins_of(group, "input").values()
        ]
        return self._ns * min(limits, default=np.inf)

    def library(self) -> Library:
        top, groups = self.top, {group.name: group for group in self.top.children("cell")}
        special = self.special_names()
        cells = [cell for it in groups.values() if _is_logic(it) for cell in self._cells(it)]
        untimed = {cell.name for cell in cells if np.isnan(cell.timing).all((1, 2, 3, 4, 5)).any()}
        if all(cell.name in untimed for cell in cells if cell.inputs):
            cells = [replace(cell, timing=np.zeros_like(cell.timing)) for cell in cells]
        else:
            cells = [cell for cell in cells if cell.name not in untimed]
        cells = [replace(cell, is_special=cell.name in special) for cell in cells]
        texts = {cell.name: "\n".join(groups[cell.name].lines()) for cell in cells}
        header = "\n".join([*top.lines(without="cell")][:-1])
        left_out = tuple(name for name in groups if name not in texts)
        wire_load, measure = self._wire_load(), self._slew_measure()
        return Library(top.name, "", tuple(cells), wire_load, header, texts, left_out, measure)

    def _slew_measure(self) -> tuple[float, float, float]:
        low = self.top.amount("slew_lower_threshold_pct_rise", 20) / 100
        high = self.top.amount("slew_upper_threshold_pct_rise", 80) / 100
        if not 0 < low < 0.5 < high < 1:
            raise self.top.error("the thresholds of a slew must lie on both sides of 50%")
        return low, high, self.top.amount("slew_derate_from_library", 1)

    def _unit(self, name: str, units: dict[str, float]) -> float:
        if not (attribute := self.top.find(name)):
            return 1.0
        found = re.fullmatch(r"(\d{1,9}\.?\d*)([a-z]+)", "".join(attribute.words).lower())
        if not found or found[2] not in units or not float(found[1]):
            raise self.top.error(f"{name} is not a number of {' or '.join(units)}", attribute)
        return float(found[1]) * units[found[2]]

    def _wire_load(self) -> WireLoad:
        name = self.top.get("default_wire_load")
        for model in self.top.children("wire_load"):
            points = [model.numbers(it) for it in model.attributes if it.name == "fanout_length"]
            if model.name == name and points:
                if min(map(len, points)) < 2:
                    raise model.error("a fanout_length of this wire load lacks its length")
                fanouts, lengths = zip(*sorted(point[:2] for point in points), strict=True)
                capacitance = self._pf * model.amount("capacitance", 0)
                resistance = self._kilohms * model.amount("resistance", 0)
                return WireLoad(fanouts, lengths, model.amount("slope", 0), capacitance, resistance)
        return WireLoad()

    def _cells(self, group: Group) -> list[Cell]:
        inputs, outputs = pins_of(group, "input"), pins_of(group, "output")
        if not group.find("area"):
            raise group.error(f"the cell {group.name} has no area")
        capacitances = np.array([self.capacitances(pin) for pin in inputs.values()]).reshape(-1, 2)
        cells: list[Cell] = []
        for name, pin in outputs.items():
            try:
                table = function_table(pin.get("function"), list(inputs))
            except ValueError as error:
                cause = f"the function of {group.name} cannot be read: {error}"
                raise pin.error(cause, pin.find("function")) from None
            related = {
                it for arc in pin.children("timing") for it in arc.get("related_pin").split()
            }
            if not related <= inputs.keys() or not all(
                depends_on(table, place, len(inputs)) for place in range(len(inputs))
            ):
                return []
            slews, loads, timing = self.timing(pin.children("timing"), list(inputs))
            max_load, max_fanout = self.limits(pin, slews, loads, timing, self.max_slew)
            is_twin = bool(cells and inputs)
            area, has_twins = group.amount("area", 0), bool(inputs) and len(outputs) > 1
            cells.append(
                Cell(
                    *(group.name, area * (not is_twin), tuple(inputs), name, table),
                    *(capacitances * (not is_twin), max_load, slews, loads, timing),
                    max_fanout=max_fanout,
                    is_twin=is_twin,
                    has_twins=has_twins and not is_twin,
                )
            )
        return cells

    def limits(
        self, pin: Group, slews: Floats, loads: Floats, timing: Floats, input_slew: float
    ) -> tuple[float, float]:
        """An output's greatest load, which also keeps its slew legal, and its greatest fan-out."""
        own_slew = min(self.max_slew, self._ns * pin.amount("max_transition", np.inf))
        load = pin.amount("max_capacitance", self.top.amount("default_max_capacitance", np.inf))
        load = min(self._pf * load, _load_at_slew(slews, loads, timing, own_slew, input_slew))
        return load, pin.amount("max_fanout", np.inf)

    def capacitances(self, pin: Group) -> list[float]:
        either = pin.amount("capacitance", self.top.amount("default_input_pin_cap", 0))
        return [self._pf * pin.amount(f"{edge}_capacitance", either) for edge in EDGES.values()]

    def timing(self, groups: list[Group], inputs: list[str]) -> tuple[Floats, Floats, Floats]:
        """All arcs on one grid. Where several join the same edges, the worst counts."""
        arcs = list(self._arcs(groups, inputs))
        slews, loads = (merged_axis([lookup[axis] for _, lookup in arcs]) for axis in range(2))
        if len({place for place, _ in arcs}) < len(arcs):
            slews, loads = _refined(slews), _refined(loads)
        timing = np.full((len(inputs), 2, 2, len(slews), len(loads), 2), np.nan)
        for (*edges, part), lookup in arcs:
            place: tuple = (*edges, ..., part)
            timing[place] = np.fmax(timing[place], lookup.on(slews, loads))
        has_delay = ~np.isnan(timing[..., DELAY, None])
        return slews, loads, np.where(has_delay, np.nan_to_num(timing), np.nan)

    def _arcs(
        self, groups: list[Group], inputs: list[str]
    ) -> Iterator[tuple[tuple[int, ...], Lookup]]:
        for arc in groups:
            flips = {"positive_unate": [0], "negative_unate": [1]}.get(
                arc.get("timing_sense"), [0, 1]
            )
            pins = [inputs.index(name) for name in arc.get("related_pin").split()]
            for edge, word in EDGES.items():
                for part, kind in (DELAY, f"cell_{word}"), (SLEW, f"{word}_transition"):
                    lookups = map(self.lookup, arc.children(kind))
                    for lookup, pin, flip in product(lookups, pins, flips):
                        yield (pin, edge ^ flip, edge, part), lookup

    def lookup(self, table: Group, by: tuple[str, str] = (_SLEW_AXIS, _LOAD_AXIS)) -> Lookup:
        template = self._templates.get(table.name)
        if not template and table.name != "scalar":
            raise table.error(f"there is no lu_table_template called {table.name}")
        axes: dict[str, Floats] = {}
        for number in (1, 2, 3):
            if template and (variable := template.get(f"variable_{number}")):
                index = table.find(f"index_{number}") or template.find(f"index_{number}")
                if variable not in {*by} - axes.keys() or not index:
                    raise table.error(f"this table cannot be looked up by {variable}")
                axes[variable] = np.array(table.numbers(index))
                if (np.diff(axes[variable]) <= 0).any():
                    raise table.error(f"index_{number} does not rise", index)
        slews, loads = (axes.setdefault(name, np.zeros(1)) for name in by)
        found = table.find("values")
        values = np.array(table.numbers(found) if found else [])
        if len(values) != (size := len(slews) * len(loads)):
            raise table.error(f"this table has {len(values)} values, and needs {size}", found)
        values = values.reshape([len(axis) for axis in axes.values()])
        by_slew = values if next(iter(axes)) == by[0] else values.T
        second_unit = self._pf if by[1] == _LOAD_AXIS else self._ns
        return Lookup(self._ns * slews, second_unit * loads, self._ns * by_slew)


def pins_of(cell: Group, direction: str) -> dict[str, Group]:
    pins = (pin for pin in cell.children("pin") if pin.get("direction") == direction)
    return {name: pin for pin in pins for name in pin.title.words}


def _is_logic(cell: Group) -> bool:
    inputs, outputs = pins_of(cell, "input"), pins_of(cell, "output")
    return (
        not any(group.kind in _SPECIAL_GROUPS for group in cell.groups)
        and not (cell.find("clock_gating_integrated_cell") or pins_of(cell, "inout"))
        and all(_PLAIN_NAME.fullmatch(name) for name in (cell.name, *inputs, *outputs))
        and all(pin.find("function") and not pin.find("three_state") for pin in outputs.values())
        and len(inputs) <= MAX_PINS
        and bool(outputs)
    )


def merged_axis(axes: list[Floats]) -> Floats:
    points = np.unique(np.concatenate([[], *(axis for axis in axes if len(axis) > 1)]))
    if len(points) < 2:
        return np.array([0.0, 1.0])
    return points[np.unique(np.linspace(0, len(points) - 1, MAX_AXIS_POINTS).round().astype(int))]


def _refined(axis: Floats) -> Floats:
    """The worst of two arcs bends where they cross, so the much-used start gets more points."""
    places = [it for it in FINER_PLACES if it < len(axis) - 1][: MAX_AXIS_POINTS - len(axis)]
    return np.union1d(axis, np.interp(places, range(len(axis)), axis))


def _weights(axis: Floats, points: Floats) -> Floats:
    """[point, place on the axis], for linear interpolation that goes on past both ends."""
    if len(axis) == 1:
        return np.ones((len(points), 1))
    low = np.clip(np.searchsorted(axis, points) - 1, 0, len(axis) - 2)
    share = ((points - axis[low]) / (axis[low + 1] - axis[low]))[:, None]
    units = np.eye(len(axis))
    return (1 - share) * units[low] + share * units[low + 1]


def _load_at_slew(
    slews: Floats, loads: Floats, timing: Floats, max_slew: float, input_slew: float
) -> float:
    """The load at which the output's slew reaches its limit, given the input's."""
    at_input = _weights(slews, np.array([min(input_slew, slews[-1])]))[0]
    worst = (at_input @ np.nan_to_num(timing[..., SLEW])).max((0, 1, 2), initial=0)
    rising = np.maximum.accumulate(worst)
    return float(np.interp(max_slew, rising, loads, right=np.inf))
