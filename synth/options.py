"""What the user may choose about a synthesis, checked once."""

import os
import shlex
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

import numpy as np

from semsynth import methods, targets
from semsynth.base.children import usable_cores
from semsynth.base.errors import InputError, flag
from semsynth.base.stopping import PROOF_SECONDS
from semsynth.base.text import STANDARD_INPUT, STANDARD_INPUT_NAME
from semsynth.netlist.basis import AIG, ANDS_PER_XOR, Basis
from semsynth.netlist.netlist import Times
from semsynth.targets.arrivals import arrival_times, parsed_arrival
from semsynth.targets.cells.choices import chosen_library, default_conditions
from semsynth.targets.cells.gate_libraries import GATE_DELAY, GATE_TABLES, gate_library
from semsynth.targets.cells.library import PICOSECONDS, Conditions, Library
from semsynth.targets.depth import DepthGoal
from semsynth.targets.luts.devices import DEVICES

if TYPE_CHECKING:
    from semsynth.targets.cells.cell_target import Cells
    from semsynth.targets.target import Target

MAX_STAGES = 64
MAX_JOBS = 1024
MAX_DEPTH = 1 << 20
MAX_DELAY, MAX_LOAD = 1_000_000, 1000
CELL_XOR_COST = 2.3  # an XOR cell's area in NANDs, for the gates that cells are mapped from
_REPEATED = {"enum", "include", "define", "param", "init", "dont_use", "arrival"}
_NOT_IN_THE_CIRCUIT = {"jobs", "prove", "proof_time"}


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of the main command, under the same names. docs/commands.md explains them."""

    target: str = ""  # xaig, or the device's LUTs
    xor_cost: float = 1.0
    device: str | None = None
    method: str = "auto"
    start: str | os.PathLike[str] | None = None
    effort: float = 1.0
    time: float | None = None
    max_depth: int | str | None = "default"  # or "min"; None is the same as "none"
    liberty: str | os.PathLike[str] | None = None
    dont_use: Any = ()  # a pattern, or several
    max_delay: float | str | None = "default"  # or "min"; None is the same as "none"
    driver: str | None = None
    load: float | None = None
    arrival: Any = ()  # times by port; kept as the command's words
    stages: int = 0
    registered: bool = False
    init: Any = ()  # a value, or values by port; kept as the command's words
    seed: int = 0
    chains: int | None = None  # two, or under `time` one for each thread
    jobs: int | None = None
    name: str | None = None
    prove: bool = True
    proof_time: float = PROOF_SECONDS

    def __post_init__(self) -> None:
        object.__setattr__(self, "target", self._checked_target())
        if self.max_depth is None:
            object.__setattr__(self, "max_depth", "none")
        check_choice("method", self.method, methods.NAMES)
        if self.max_depth not in ("default", "min", "none"):
            check_number("max_depth", self.max_depth, Integral, 0, MAX_DEPTH, ", min or none")
        check_number("xor_cost", self.xor_cost, Real, 1, ANDS_PER_XOR)
        if self.xor_cost != 1 and self.target != "xaig":
            raise InputError(
                f"--xor-cost prices XOR gates, and {self.target} has none; leave it out"
            )
        self._check_cells()
        check_number("stages", self.stages, Integral, 0, MAX_STAGES)
        object.__setattr__(self, "init", _settings(self.init))
        if self.init and not self.registered:
            raise InputError("--init is the first value of the output registers; add --registered")
        check_number("seed", self.seed, Integral, 0, 2**64 - 1)
        for name in ("chains", "jobs"):
            if getattr(self, name) is not None:
                check_number(name, getattr(self, name), Integral, 1, MAX_JOBS)
        for name in ("effort", "time", "proof_time"):
            if getattr(self, name) is not None:
                check_number(name, getattr(self, name), Real, 0, 1_000_000)
        for name, value in list(vars(self).items()):
            if isinstance(value, Integral) and not isinstance(value, int):  # such as NumPy's
                object.__setattr__(self, name, int(value))
        if self.time is not None and self.effort != 1:
            raise InputError("--effort and --time both set the length of the search; give one")
        if self.start is not None and self.method != "auto":
            raise InputError("--start and --method both say where the search starts; give one")

    @property
    def basis(self) -> Basis:
        if self.has_cells:
            return Basis(xor_cost=CELL_XOR_COST)
        return AIG if self.target == "aig" else Basis(xor_cost=self.xor_cost)

    @property
    def lut_pins(self) -> int | None:
        return int(self.target.removeprefix("lut")) if self.target.startswith("lut") else None

    @property
    def has_cells(self) -> bool:
        return self.liberty is not None or self.target in GATE_TABLES

    @property
    def cells(self) -> tuple[Library, Conditions]:
        """For options that have cells."""
        if self.liberty is None:
            return (library := gate_library(self.target)), default_conditions(library)
        return chosen_library(self.liberty, self.dont_use, self.driver, self.load)

    @property
    def latency(self) -> int:
        """In clock cycles."""
        return self.stages + bool(self.registered)

    @property
    def depth(self) -> DepthGoal:
        """With a Liberty file, its levels are picoseconds."""
        if self.liberty is None:
            return DepthGoal.of(self.max_depth)
        bound = self.max_delay
        return DepthGoal.of(
            bound if isinstance(bound, str | None) else int(round(PICOSECONDS * bound, 6))
        )

    def bounded(self, bound: int | str) -> "Options":
        """The same with another bound, in the unit of `Netlist.delay`, or "min" or "none"."""
        if self.liberty is None:
            return replace(self, max_depth=bound)
        return replace(self, max_delay=bound if isinstance(bound, str) else bound / PICOSECONDS)

    def arrival_levels(self, inputs: Sequence[str]) -> Times:
        """For gates and LUTs, rounded up."""
        if self.has_cells or not (self.arrival and inputs):
            return 0
        return np.ceil(arrival_times(self.arrival, inputs)).astype(np.int32)

    def cell_target(self, inputs: Sequence[str] = ()) -> "Cells":
        from semsynth.targets.cells.cell_target import Cells

        library, conditions = self.cells
        if self.arrival and inputs:
            unit = GATE_DELAY if library.is_gates else 1
            times = [unit * time for time in arrival_times(self.arrival, inputs)]
            conditions = replace(conditions, arrivals=times)
        return Cells(library, conditions, self.basis)

    def make_target(self, inputs: Sequence[str] = ()) -> "Target":
        """This imports numba, which a run that finds its circuit in the cache does without.

        `inputs` are the names that `arrival` refers to.
        """
        from semsynth.targets.gates import Gates
        from semsynth.targets.luts.lut_target import Luts

        if self.has_cells:
            return self.cell_target(inputs)
        if not self.lut_pins:
            return Gates(self.basis, self.arrival_levels(inputs))
        # A pipeline's registers could come between a wide multiplexer and its LUTs.
        muxes = DEVICES[self.device].muxes if self.device and not self.stages else ()
        return Luts(self.lut_pins, len(muxes), self.arrival_levels(inputs))

    @property
    def threads(self) -> int:
        return self.jobs or usable_cores()

    def chosen(self) -> dict[str, object]:
        """The options that shape the circuit and are not at their defaults."""
        default = Options(device=self.device, liberty=self.liberty)
        names = [field.name for field in fields(self) if field.name not in _NOT_IN_THE_CIRCUIT]
        return {
            name: value
            for name in names
            if (value := getattr(self, name)) != getattr(default, name)
            or name in ("device", "liberty")
        }

    def _check_cells(self) -> None:
        patterns = [self.dont_use] if isinstance(self.dont_use, str) else self.dont_use
        object.__setattr__(self, "dont_use", tuple(map(str, patterns or ())))
        object.__setattr__(self, "arrival", _settings(self.arrival))
        object.__setattr__(self, "max_delay", "none" if self.max_delay is None else self.max_delay)
        if self.max_delay not in ("default", "min", "none"):
            check_number("max_delay", self.max_delay, Real, 0, MAX_DELAY, " ns, min or none")
        if self.load is not None:
            check_number("load", self.load, Real, 0, MAX_LOAD, " pF")
        for setting in self.arrival:
            parsed_arrival(setting)
        if self.arrival and self.stages:
            raise InputError("a pipeline's stages take no account of --arrival; leave one out")
        if self.has_cells and self.latency:
            raise InputError(
                "registers are not mapped to cells; leave --stages and --registered out"
            )
        if self.liberty is None:
            for name in ("dont_use", "max_delay", "driver", "load"):
                if getattr(self, name) not in ((), None, "default"):
                    raise InputError(f"{flag(name)} is for library cells; give --liberty too")
        elif self.max_depth != "default":
            raise InputError("levels say little about cells; give --max-delay for --max-depth")
        elif not self.cells[0].has_timing and self.max_delay not in ("default", "none"):
            cause = "it has no tables of delays, such as cell_rise; leave --max-delay out"
            raise InputError(cause, os.fspath(self.liberty))

    def _checked_target(self) -> str:
        if self.liberty is not None:
            if self.device or self.target not in ("", "cells"):
                raise InputError("--liberty is the target; leave --target and --device out")
            return "cells"
        if self.device is None:
            check_choice("target", self.target or "xaig", targets.NAMES)
            return self.target or "xaig"
        check_choice("device", self.device, DEVICES)
        target = f"lut{DEVICES[self.device].num_pins}"
        if self.target not in ("", target):
            raise InputError(
                f"--device {self.device} has {target}, not {self.target}; leave --target out"
            )
        return target


def _settings(value: Any) -> tuple[str, ...]:
    """`("3",)` for 3, and `("op=3",)` for `{"op": 3}`. An enum's member stands for its value."""
    if isinstance(value, Mapping):
        return tuple(f"{name}={word}" for name, it in value.items() for word in _settings(it))
    items = value if isinstance(value, list | tuple) else [] if value is None else [value]
    plain = (getattr(it, "value", it) for it in items)
    return tuple(str(int(it) if isinstance(it, bool) else it) for it in plain)


def command_line(
    sources: str | Sequence[str], options: Mapping[str, object], *subcommand: str
) -> str:
    """The command for a table and keyword options. Files go without their directories."""
    words = ["semsynth", *subcommand]
    words += map(_file_word, [sources] if isinstance(sources, str) else sources)
    for name, value in options.items():
        if name in ("define", "param") and isinstance(value, Mapping):
            value = [f"{key}={it}" for key, it in value.items()]
        if name in ("start", "liberty") and value:
            value = PurePath(str(value)).name
        elif name == "header" and value is False:
            name, value = "no_header", True
        elif isinstance(value, float):
            value = f"{value:.15g}"
        elif isinstance(value, list | tuple):
            # An item with commas of its own needs the option to itself.
            if name in _REPEATED or (name == "ignore" and any("," in str(it) for it in value)):
                words += [word for item in value for word in (flag(name), str(item))]
                continue
            value = ",".join(map(str, value))
        if value is True:
            words.append(flag(name))
        elif value is not None and value is not False:
            words += flag(name), str(value)
    return shlex.join(words)


def _file_word(source: str) -> str:
    file = STANDARD_INPUT if source == STANDARD_INPUT_NAME else PurePath(source).name
    is_ambiguous = file.isalpha() or (file.startswith("-") and file != "-")  # a command or option?
    return f"./{file}" if is_ambiguous else file


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"{flag(name)} is {value!r}; give one of {', '.join(choices)}")


def check_number(
    name: str, value: object, kind: type, least: int, most: int, others: str = ""
) -> None:
    if not (isinstance(value, kind) and least <= value <= most):  # type: ignore[operator]
        number = "a whole number" if kind is Integral else "a number"
        raise InputError(
            f"{flag(name)} is {value!r}; give {number} from {least} to {most:,}{others}"
        )
