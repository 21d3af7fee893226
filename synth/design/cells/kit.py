"""All of a library that a whole design draws on, and Yosys's usual flow for it."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property

from semsynth.backends.yosys.library_models import MODELLED
from semsynth.backends.yosys.module import Unreadable
from semsynth.backends.yosys.sources import NetlistSource
from semsynth.backends.yosys.synthesis import LOGGED, Flow, Synthesised, synthesised
from semsynth.backends.yosys.wiring import Wiring
from semsynth.base.errors import InputError
from semsynth.hdl.usual import cell_mapping
from semsynth.options import Options
from semsynth.targets.cells.boxes import BoxCell, read_boxes
from semsynth.targets.cells.library import Cell, Conditions, Library
from semsynth.targets.cells.reading import read_library

_BEFORE = f"""
blackbox =A:{MODELLED}
read_liberty -wb -ignore_miss_func -ignore_miss_data_latch -setattr {MODELLED} n0/models.lib
read_liberty -lib -nooverwrite -ignore_miss_dir -setattr {MODELLED} n0/boxes.lib
hierarchy -check; flatten; tribuf -logic; deminout; {LOGGED} synth -flatten
dfflibmap -liberty n0/storage.lib
"""
_DUMP = "\ndelete t:$scopeinfo; opt_clean; write_json n0/{}.json\n"


@dataclass(frozen=True, eq=False)
class Kit:
    """`library` has the logic that may be chosen, `logic` all of it, and `boxes` every cell."""

    library: Library
    conditions: Conditions
    logic: Library
    boxes: dict[str, BoxCell]
    dont_use: tuple[str, ...]

    @classmethod
    def of(cls, options: Options) -> "Kit":
        """For options with a Liberty file."""
        path = options.liberty or ""
        return cls(*options.cells, read_library(path), read_boxes(path), options.dont_use)

    @cached_property
    def others(self) -> list[Cell]:
        """What is timed but never chosen: flip-flops' outputs, and logic that was left out."""
        chosen = {cell.name for cell in self.library.cells}
        launches = [cell for box in self.boxes.values() for cell in box.launches.values()]
        return launches + [cell for cell in self.logic.cells if cell.name not in chosen]

    @cached_property
    def cells(self) -> list[Cell]:
        """By kind."""
        return [*self.library.cells, *self.others]

    @cached_property
    def kinds(self) -> dict[tuple[str, str], int]:
        """By the names of a cell and of its output."""
        return {(cell.name, cell.output): kind for kind, cell in enumerate(self.cells)}

    def instances(self, design: Wiring, *, of_logic: bool = True) -> Counter[str]:
        """Of the library's cells, in its submodules too."""
        kinds = (
            it["type"] for name, it in design.cells.items() if (name in design.boxes) != of_logic
        )
        parts = (self.instances(it, of_logic=of_logic) for it in design.submodules)
        return sum(parts, Counter(kind for kind in kinds if kind in self.boxes))

    def area_of(self, instances: Counter[str]) -> float:
        return round(sum(count * self.boxes[kind].area for kind, count in instances.items()), 6)

    def synthesised(self, source: NetlistSource, *, maps: bool = True) -> Synthesised:
        storage = [name for name, it in self.boxes.items() if it.is_storage]
        allowed = [
            name
            for name in storage
            if not self.boxes[name].is_special
            and not any(fnmatchcase(name, it) for it in self.dont_use)
        ]
        texts = replace(self.logic, texts={name: it.text for name, it in self.boxes.items()})
        files = {
            "models.lib": texts.text([*self.logic.texts, *storage]),
            "boxes.lib": texts.text(it for it in self.boxes if it not in self.logic.texts),
            "storage.lib": texts.text(allowed),
        }
        mapping = cell_mapping(self.library, self.conditions, files, "n0/")
        flow = Flow("synth and dfflibmap", _BEFORE, mapping, nodes="cells", dump=_DUMP)
        source = replace(source, files={**source.files, **files})
        try:
            return synthesised(source, None, maps=maps, flow=flow)
        except Unreadable as error:
            if not (found := re.search("cannot be legalized: (.*) are not supported", str(error))):
                raise
            cause = f"it has no flip-flop for the {found[1]} in {source.label}; change those"
            remedy = ", or allow one that --dont-use leaves out" * bool(self.dont_use)
            raise InputError(cause + remedy, self.library.source) from None
