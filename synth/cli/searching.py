"""The options that shape a search, shared by the commands that run one."""

from collections.abc import Callable, Collection
from typing import Any

import click

from semsynth import methods, targets
from semsynth.cli.completion import FILE, offering
from semsynth.cli.grouping import Command, grouped, under

DEVICE_NAMES = ("ice40", "ecp5", "xilinx", "gowin")  # importing their table would slow --help down


def _depth(_context: click.Context, _option: click.Parameter, text: str | None) -> int | str | None:
    return int(text) if text and text.isdecimal() else text


def _delay(
    _context: click.Context, _option: click.Parameter, text: str | None
) -> float | str | None:
    try:
        return float(text or "")
    except ValueError:
        return text


# `Options` checks the values and holds the defaults.
_GOAL: dict[str, dict[str, Any]] = {
    "target": {
        "type": click.Choice(targets.NAMES),
        "help": "What is counted: AND and XOR gates (xaig, the default), ANDs alone, LUTs, "
        "or NAND or NOR gates.",
    },
    "xor_cost": {
        "type": float,
        "metavar": "X",
        "help": "Count an XOR as X gates, from 1 (the default) to 3.",
    },
    "device": {
        "metavar": "|".join(DEVICE_NAMES),
        "shell_complete": offering(*DEVICE_NAMES),
        "help": "Count this FPGA family's LUTs, and write its primitives.",
    },
    "max_depth": {
        "metavar": "N|min|none",
        "callback": _depth,
        "shell_complete": offering("min", "none"),
        "help": "The most logic levels. Default: where more would save little.",
    },
}
CELL_OPTIONS: dict[str, dict[str, Any]] = {
    "liberty": {
        "metavar": "FILE",
        "type": FILE,
        "help": "Minimise area in this library (.lib or .lib.gz), and write its cells.",
    },
    "dont_use": {
        "metavar": "PATTERN",
        "multiple": True,
        "help": "Leave out the cells that match, as in '*_0'. May be repeated.",
    },
    "max_delay": {
        "metavar": "NS|min|none",
        "callback": _delay,
        "shell_complete": offering("min", "none"),
        "help": "The longest path. Default: that of Yosys's usual flow.",
    },
    "driver": {"metavar": "CELL", "help": "What drives each input. Default: the smallest buffer."},
    "load": {
        "type": float,
        "metavar": "PF",
        "help": "The load on each output. Default: four of the smallest inverter.",
    },
    "arrival": {
        "metavar": "PORT=TIME",
        "multiple": True,
        "help": "An input that comes late, in levels, or with --liberty in ns. May be repeated.",
    },
}
_SEARCH: dict[str, dict[str, Any]] = {
    "method": {
        "metavar": "NAME",
        "shell_complete": offering(*methods.NAMES),
        "help": f"Where the search starts: {', '.join(methods.NAMES)}. The default, auto, races "
        "all that suit the table.",
    },
    "start": {
        "metavar": "NETLIST",
        "type": FILE,
        "help": "Continue from this BLIF or AIGER circuit, once it is proven against the table.",
    },
    "effort": {
        "type": float,
        "metavar": "X",
        "help": "Search X times as long as usual, repeatably. 0 gives the method's own circuit.",
    },
    "time": {
        "type": float,
        "metavar": "SECONDS",
        "help": "Search for this long instead. Two such runs may differ.",
    },
    "seed": {
        "type": int,
        "metavar": "N",
        "help": "Another seed gives another circuit. Default: 0.",
    },
    "chains": {
        "type": int,
        "metavar": "N",
        "help": "Anneal N chains side by side, each for as long as usual; give one for each core. "
        "Default: 2, or with --time one for each thread.",
    },
    "jobs": {"type": int, "metavar": "N", "help": "Cores to use. Default: all."},
}
_OPTIONS = (
    under("What to minimise", _GOAL)
    | under("Library cells and timing", CELL_OPTIONS)
    | under("Searching", _SEARCH)
)


def search_options(*, without: Collection[str] = ()) -> Callable[[Command], Command]:
    """The command gets those given as `searching`, for `Options(**searching)`."""
    return grouped("searching", {name: it for name, it in _OPTIONS.items() if name not in without})


_RESET = {
    "metavar": "PORT[=0]",
    "help": "A design starts with this input high, or with =0 low, so the codes that its registers "
    "never reach from there are free.",
}
reset_option = click.option("--reset", **under("Whole designs", {"reset": _RESET})["reset"])
