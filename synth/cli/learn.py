"""`semsynth learn TRAIN -o OUT`: a circuit that generalises from examples."""

from typing import Any

import click

from semsynth.cli.completion import FILE, offering
from semsynth.cli.grouping import TopicalCommand, grouped, under
from semsynth.cli.searching import CELL_OPTIONS, search_options
from semsynth.cli.writing import writing_options

_TASK_OPTIONS: dict[str, dict[str, Any]] = {
    "validate": {
        "metavar": "FILE",
        "type": FILE,
        "help": "Rows that choose among models. Default: some training rows are held out.",
    },
    "test": {"metavar": "FILE", "type": FILE, "help": "Rows that only measure the circuit."},
    "label": {
        "metavar": "COLUMN",
        "help": "The column with the class, by name or by number from 1. Default: one headed "
        "class, label or target, or else the last.",
    },
    "ignore": {"metavar": "COLUMNS", "multiple": True, "help": "Columns to leave out, as 1,5-7."},
    "categorical": {
        "metavar": "COLUMNS|all",
        "multiple": True,
        "help": "Columns whose numbers are only names, and get codes from 0.",
    },
    "port": {
        "metavar": "COLUMNS=FORMAT",
        "multiple": True,
        "help": "A number's port, such as u8, or s12.4: signed, 12 bits, 4 of them fraction. "
        "Default: the narrowest that holds the training values. May be repeated.",
    },
    "group": {
        "metavar": "NAME=CLASSES",
        "multiple": True,
        "help": "Merge classes into one, as ok=good,fair. May be repeated.",
    },
    "encoding": {
        "type": click.Choice(["auto", "binary", "one-hot", "thresholds"]),
        "help": "What the learners see of each port. The ports are the same for all.",
    },
    "max_size": {"type": int, "metavar": "N", "help": "The most gates or LUTs in the circuit."},
    "gate_price": {
        "type": float,
        "metavar": "PERCENT",
        "help": "The accuracy that 1,000 more gates must buy. Default: 2; 0 asks for the "
        "most accurate model.",
    },
    "class_weight": {
        "metavar": "balanced|CLASS=WEIGHT",
        "multiple": True,
        "shell_complete": offering("balanced"),
        "help": "Make every class count the same, however rare; or count each row of one class so "
        "many times. May be repeated.",
    },
}
_SHEET_OPTIONS: dict[str, dict[str, Any]] = {
    "header": {"is_flag": True, "default": None, "help": "The first row names the columns."},
    "no_header": {"is_flag": True, "default": None, "help": "The first row is data."},
    "sheet": {"metavar": "NAME", "help": "The sheet of a workbook that holds the rows."},
    "decimal": {
        "type": click.Choice(["point", "comma"]),
        "help": "The decimal mark, where the numbers leave it open.",
    },
}

# The command gets those given as `sheet`, for `read_sheet(path, **sheet)`.
sheet_options = grouped("sheet", under("Reading the rows", _SHEET_OPTIONS))


@click.command(cls=TopicalCommand, no_args_is_help=True)
@click.argument("train", type=FILE)
@grouped("choices", under("Learning", _TASK_OPTIONS))
@sheet_options
@writing_options()
@search_options(without=("start", "xor_cost", *CELL_OPTIONS))
def learn(
    train: str,
    choices: dict[str, Any],
    sheet: dict[str, Any],
    writing: dict[str, Any],
    searching: dict[str, Any],
) -> None:
    """Learn a circuit that classifies rows it has not seen.

    TRAIN is a PLA of examples, or a data set as CSV, spaced text or .xlsx. Each column becomes a
    port, whose codes are in the file's header. The file is proven equal to the learned model; how
    accurate that model is, only rows can show.

    \b
    Examples:
      semsynth learn pumps.csv --test later.csv -o pumps.v
      semsynth learn car.data --group ok=acc,good,vgood --max-size 30 -o car.py
      semsynth learn train.pla --validate valid.pla --target aig --time 60 -o model.aig
    """
    from semsynth.cli.job import Job
    from semsynth.learn.task import LearningTask

    job = Job(**searching, **writing)
    with job.stage("reading"):
        task = LearningTask.read(train, **choices, **sheet)
    with job.stage("loading"):
        from semsynth.learn.learned_circuit import learn_task
    sources = [examples.source for examples in task.examples.values()]
    job.run(
        task.spec(), lambda _, options, monitor: learn_task(task, options, monitor), inputs=sources
    )
