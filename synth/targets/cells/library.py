"""The cells that circuits are built from. Times are in ns, loads in pF and resistances in kΩ."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from semsynth.base.errors import InputError
from semsynth.netlist.truth import NOT

MAX_PINS = 6
RISE, FALL = 0, 1  # edges
DELAY, SLEW = 0, 1  # what a timing table gives
BUFFER = 0b10  # a table
PICOSECONDS = 1000  # in a ns

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Cell:
    """One output of a library's cell. Bit k of `table` is its value when the `inputs` spell k.

    A cell with several outputs is listed once for each. Its first output carries the area and the
    capacitances, and each other one `is_twin`: it is free beside the first, and cannot be without.
    """

    name: str
    area: float
    inputs: tuple[str, ...]
    output: str
    table: int
    capacitances: Floats  # [pin, edge]
    max_load: float
    slews: Floats  # the axes of `timing`, each with at least two points
    loads: Floats
    timing: Floats  # [pin, input edge, output edge, slew, load, DELAY or SLEW]; NaN without an arc
    max_fanout: float = np.inf
    is_twin: bool = False
    has_twins: bool = False
    is_special: bool = False  # not meant for logic, though it may be the driver of the inputs

    @classmethod
    def ideal(cls, name: str, area: float, num_pins: int, table: int, delay: float) -> "Cell":
        """A cell whose delay does not depend on its surroundings."""
        timing, axis = np.zeros((num_pins, 2, 2, 2, 2, 2)), np.array([0.0, 1.0])
        timing[..., DELAY] = delay
        pins = tuple("ABCDEF"[:num_pins])
        return cls(
            name, area, pins, "Y", table, np.zeros((num_pins, 2)), np.inf, axis, axis, timing
        )

    @property
    def is_single(self) -> bool:
        return not (self.is_twin or self.has_twins)


@dataclass(frozen=True)
class Conditions:
    """What drives each input and loads each output. `arrivals` is empty if no input is late."""

    driver: Cell
    load: float
    arrivals: Sequence[float] = ()


@dataclass(frozen=True)
class WireLoad:
    """The estimate of a net's wire from its fan-out, which timing tools use before placement."""

    fanouts: Sequence[float] = (0,)
    lengths: Sequence[float] = (0,)
    slope: float = 0  # of the length, outside those fan-outs
    capacitance: float = 0  # for a unit of length
    resistance: float = 0


@dataclass(frozen=True, eq=False)
class Library:
    """`header` and `texts`, by cell, are the file's own words, for Yosys to read.

    A library that `is_gates` is built in, and its cells are Verilog's gate primitives.
    """

    name: str
    source: str
    cells: tuple[Cell, ...]
    wire_load: WireLoad = WireLoad()
    header: str = ""
    texts: Mapping[str, str] = field(default_factory=dict)
    left_out: tuple[str, ...] = ()  # the names of the file's other cells
    slew_measure: tuple[float, float, float] = 0.2, 0.8, 1.0  # two thresholds, and the derating
    is_gates: bool = False

    def without(self, patterns: Sequence[str]) -> "Library":
        """The cells for logic that match no pattern. They must be enough for any circuit."""
        for pattern in patterns:
            if not any(fnmatchcase(name, pattern) for name in (*self.texts, *self.left_out)):
                cause = f"--dont-use {pattern} matches no cell; a pattern such as '*_1' must fit "
                raise InputError(cause + "the whole name", self.source)
        kept = [
            cell
            for cell in self.cells
            if not cell.is_special and not any(fnmatchcase(cell.name, it) for it in patterns)
        ]
        ties = {cell.table for cell in kept if not cell.inputs}
        kept += [Cell.ideal("", 0, 0, value, 0) for value in (0, 1) if value not in ties]
        library = replace(self, cells=tuple(kept))
        lack = ""
        if not any(pins == 2 and table.bit_count() % 2 for pins, table in library.families):
            lack = "two-input NAND, NOR, AND or OR"
        if (1, NOT) not in library.families:
            lack = "inverter"
        if lack:
            remedy = "allow one that --dont-use leaves out" if patterns else "give a full library"
            raise InputError(
                f"it has no usable {lack}, so some logic cannot be built; {remedy}", self.source
            )
        return library

    @cached_property
    def families(self) -> dict[tuple[int, int], list[int]]:
        """For each number of pins and table, the sizes of that cell, from the smallest."""
        families: dict[tuple[int, int], list[int]] = {}
        for kind, cell in sorted(enumerate(self.cells), key=lambda it: it[1].area):
            if cell.is_single:
                families.setdefault((len(cell.inputs), cell.table), []).append(kind)
        return families

    @cached_property
    def areas(self) -> Floats:
        return np.array([cell.area for cell in self.cells])

    @cached_property
    def tables(self) -> NDArray[np.uint64]:
        return np.array([cell.table for cell in self.cells], np.uint64)

    @property
    def unit_area(self) -> float:
        """That of the smallest two-input cell, usually the NAND."""
        return min(it.area for it in self.cells if len(it.inputs) == 2 and it.is_single) or 1.0

    @property
    def unit_load(self) -> float:
        """The capacitance of the smallest inverter."""
        return float(self.cells[self.smallest(1, NOT)].capacitances.mean())

    @cached_property
    def has_timing(self) -> bool:
        return any(np.nan_to_num(cell.timing).any() for cell in self.cells)

    def smallest(self, num_pins: int, table: int) -> int:
        return self.families[num_pins, table][0]

    def text(self, names: Iterable[str]) -> bytes:
        """A Liberty file of only those cells."""
        cells = (self.texts[name] for name in dict.fromkeys(names) if name)
        return "\n".join([self.header, *cells, "}\n"]).encode("latin-1")
