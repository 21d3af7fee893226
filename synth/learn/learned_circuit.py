"""From a task to its circuit, and what can be done with that."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from semsynth import backends, report
from semsynth.anneal.budget import Monitor
from semsynth.base.bits import Words, unpack
from semsynth.base.errors import InputError
from semsynth.base.files import StrPath
from semsynth.baselines import Baseline
from semsynth.flow.result import Result
from semsynth.flow.synthesis import keyword_options
from semsynth.learn.data.features import training_set_of
from semsynth.learn.data.port_encoding import Ports
from semsynth.learn.finish import finish, for_learners, inputs_read, over_inputs
from semsynth.learn.labelled_rows import take
from semsynth.learn.learners.selection import learn_models
from semsynth.learn.model_report import extras
from semsynth.learn.scores import Score, accuracies, score
from semsynth.learn.task import LearningTask
from semsynth.learn.training_set import Model
from semsynth.netlist import Netlist
from semsynth.netlist.simulate import simulate
from semsynth.options import Options
from semsynth.spec import Spec, Table

SAMPLE_ROWS = 4096  # of the training rows, for a testbench and the header's example
NOT_FOR_LEARNING = ("start", "xor_cost", "arrival")
_TASK_KEYWORDS = {"validate", "test", "encoding", "max_size", "gate_price", "header", "sheet"}
_TASK_KEYWORDS |= {"decimal", "label", "ignore", "categorical", "group", "port", "class_weight"}


@dataclass(eq=False, kw_only=True, repr=False)
class LearnedCircuit(Result):
    """A `Result` whose files are proven equal to `netlist`, on which `scores` were measured.

    `front` holds the models that beat every smaller one; `model` is the chosen one, in gates.
    """

    ports: Ports
    model: Model
    front: Sequence[Model]
    scores: Mapping[str, Score]
    sample: Spec

    @property
    def accuracies(self) -> dict[str, float | None]:
        """For `train`, `validate` and `test`; None where there were no such rows."""
        return accuracies(self.scores, self.model)

    @property
    def design(self) -> backends.Design:
        legends = self.ports.legends
        return replace(super().design, spec=self.sample, legends=legends, model=self.netlist)

    def predict_packed(self, inputs: Words) -> Words:
        """The outputs for rows packed 64 to a word. Both are [port bit, word], in port order."""
        if inputs.dtype != np.uint64 or inputs.shape[:-1] != (self.netlist.num_inputs,):
            raise InputError(f"give a uint64 array of the shape ({self.netlist.num_inputs}, words)")
        places = inputs_read(self.netlist)  # copying the others would take most of the time
        return simulate(over_inputs(self.netlist, places), inputs[places])

    def record(
        self, sizes: Mapping[str, Baseline] | None = None, files: Sequence[backends.Written] = ()
    ) -> report.Record:
        if sizes and not len(self.spec.cubes):
            sizes = dict.fromkeys(sizes, Baseline(reason="the training set is too large"))
        return super().record(sizes, files)


def learn_circuit(train: StrPath, **options: Any) -> LearnedCircuit:
    """A small circuit that classifies rows like those in a file; proven unless `prove=False`.

    The keywords are the options of `semsynth learn`, such as `label="class"` or `max_size=100`.
    """
    if not isinstance(train, str | os.PathLike):
        raise InputError("give the path of a file; for rows in memory, use CircuitClassifier")
    own = {name: options.pop(name) for name in _TASK_KEYWORDS & options.keys()}
    checked = keyword_options(options, without=NOT_FOR_LEARNING)
    task, monitor = LearningTask.read(train, **own), Monitor()
    if checked.prove:
        backends.warm_up()
    with monitor.timed("searching"):
        circuit = learn_task(task, checked, monitor)
    if checked.prove:
        with monitor.timed("proving"):
            circuit.prove()
    circuit.stage_seconds = monitor.stage_seconds
    return circuit


def learn_task(task: LearningTask, options: Options, monitor: Monitor) -> LearnedCircuit:
    """The circuit, not yet proven. Test rows are first looked at when it is finished."""
    ports, train, validate = task.ports, task.examples["train"], task.examples.get("validate")
    data = training_set_of(ports, train.table, validate.table if validate else None, task.encoding)
    gate_options, max_gates = for_learners(options, task.max_size)
    learned = learn_models(
        data,
        gate_options,
        monitor,
        max_size=max_gates,
        gate_price=task.gate_price,
        weights=task.weights,
    )
    monitor.stage, monitor.done = "Shrinking", 0
    chosen, netlist = finish(learned, ports, options, task.max_size, monitor)
    model = chosen if netlist.is_mapped else replace(chosen, netlist=netlist)
    smaller = [
        it for it in learned.front if it is not chosen and it.netlist.size < model.netlist.size
    ]
    larger = [it for it in learned.front if it.netlist.size > chosen.netlist.size]
    front = sorted([*smaller, model, *larger], key=lambda it: it.netlist.size)
    notes = [*learned.notes]
    if chosen is not learned.model:
        notes.append("The best model broke --max-size or --max-depth, so this is a smaller one.")
    scores = {name: score(netlist, it, len(ports.classes)) for name, it in task.examples.items()}
    return LearnedCircuit(
        task.spec(),
        options,
        netlist,
        interrupted=monitor.stop.is_set(),
        command=task.command(options),
        extras=extras(task, model, front, scores, notes),
        ports=ports,
        model=model,
        front=front,
        scores=scores,
        sample=ports.spec(_answers(netlist, train.table), train.source),
    )


def _answers(netlist: Netlist, table: Table) -> Table:
    """The first rows, with what the circuit makes of them."""
    rows = take(table, np.arange(min(table.num_rows, SAMPLE_ROWS)))
    inputs, on = (unpack(it, rows.num_rows) for it in (rows.inputs, simulate(netlist, rows.inputs)))
    return Table.from_bits(on, inputs=inputs)
