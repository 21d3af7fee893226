"""Runs methods over seeds, and measures what the thesis measures."""

import gc
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from time import process_time
from timeit import repeat
from typing import Any

import semsynth
from semsynth import baselines
from semsynth.baselines.usual_flow import usual_flow
from semsynth.compare.contender import Contender
from semsynth.compare.subject import Subject
from semsynth.errors import InputError, LimitError
from semsynth.methods import semantic
from semsynth.methods.semantic.record import Progress
from semsynth.netlist import Netlist
from semsynth.netlist.simulate import simulate

MEASURES = ("accuracy", "size", "nodes", "depth", "evaluations", "train_seconds", "eval_seconds")
EVALUATION_REPEATS = 3  # one simulation takes microseconds, so the least of a few counts
WARM_UP_PROBLEM = "random4"


@dataclass(frozen=True)
class Trial:
    """One run. A measure that does not apply to it is missing from `measures`."""

    measures: dict[str, float]
    seed: int | None = None
    history: Sequence[Progress] = ()


@dataclass(frozen=True)
class Entry:
    """A method or baseline on one table. If it has no trials, `reason` says why."""

    table: str
    method: str
    trials: list[Trial] = field(default_factory=list)
    reason: str | None = None
    is_baseline: bool = False

    def values(self, measure: str) -> list[float]:
        return [trial.measures[measure] for trial in self.trials if measure in trial.measures]


@dataclass(frozen=True, kw_only=True)
class Setting:
    """What all contenders share. The fields that are set go to `semsynth.synthesize`."""

    target: str | None = None
    device: str | None = None
    effort: float = 1
    jobs: int | None = None

    @property
    def unit(self) -> str:
        return "LUTs" if self.device or self.target in ("lut4", "lut6") else "gates"


def compare(
    subjects: Sequence[Subject],
    contenders: Sequence[Contender],
    seeds: Sequence[int],
    setting: Setting,
    announce: Callable[[str], None] = lambda text: None,
) -> list[Entry]:
    """Every contender and baseline on every subject. `announce` hears of each run as it starts."""
    warm_up(contenders, setting)
    entries = []
    for subject in subjects:
        for contender in contenders:
            entries.append(measure(subject, contender, seeds, setting, announce))
        announce(f"{subject.spec.source}: baselines")
        entries += baseline_entries(subject, setting)
    return entries


def warm_up(contenders: Sequence[Contender], setting: Setting) -> None:
    """Load every kernel, so that no trial's time includes that; bad parameters show here too."""
    for contender in contenders:
        with suppress(LimitError):
            _trial(Subject.load(WARM_UP_PROBLEM), contender, 0, setting)
    # A full collection would otherwise walk numba's many objects, and charge it to some trial.
    gc.collect()
    gc.freeze()


def measure(
    subject: Subject,
    contender: Contender,
    seeds: Sequence[int],
    setting: Setting,
    announce: Callable[[str], None] = lambda text: None,
) -> Entry:
    source, trials = subject.spec.source, []
    try:
        for seed in seeds:
            announce(f"{source}: {contender.label}, seed {seed}")
            trials.append(_trial(subject, contender, seed, setting))
    except LimitError as error:
        return Entry(source, contender.label, reason=str(error))
    return Entry(source, contender.label, trials)


def baseline_entries(subject: Subject, setting: Setting) -> list[Entry]:
    """Espresso, DNF and CNF against gates; Yosys's usual flow against a device's LUTs."""
    spec = subject.spec
    if setting.device:
        usage = usual_flow(spec, setting.device)
        trial = Trial({"size": usage.luts, "depth": usage.levels})
        return [Entry(spec.source, "yosys", [trial], is_baseline=True)]
    if setting.unit != "gates":
        return []
    running = baselines.start(spec)
    try:
        found = running.result()
    finally:
        running.cancel()
    return [
        Entry(
            spec.source,
            name,
            [] if it.size is None else [Trial({"size": it.size})],
            it.reason,
            True,
        )
        for name, it in found.items()
    ]


def _trial(subject: Subject, contender: Contender, seed: int, setting: Setting) -> Trial:
    if contender.is_refined:
        return _main_job_trial(subject, contender.name, seed, vars(setting) | contender.parameters)
    if setting.unit == "gates":
        return _paper_trial(subject, contender, seed, xor=setting.target != "aig")
    if contender.parameters:
        raise InputError(f"{contender.label}: a method's parameters need --target xaig or aig")
    return _main_job_trial(subject, contender.name, seed, vars(setting) | {"effort": 0})


def _paper_trial(subject: Subject, contender: Contender, seed: int, *, xor: bool) -> Trial:
    search, table, started = semantic.method(contender.name), subject.table, process_time()
    run = search(table, xor=xor, seed=seed, **contender.parameters)
    measures = {"train_seconds": process_time() - started, "accuracy": run.accuracy}
    measures |= {"nodes": run.size, "evaluations": run.evaluations}
    history = [step for step in run.history if isinstance(step, Progress)]
    return Trial(measures | _circuit_measures(run.netlist, subject), seed, history)


def _main_job_trial(subject: Subject, method: str, seed: int, options: dict[str, Any]) -> Trial:
    given = {name: value for name, value in options.items() if value is not None}
    started = process_time()
    result = semsynth.synthesize(subject.spec, method=method, seed=seed, prove=False, **given)
    measures = {"train_seconds": process_time() - started, "accuracy": result.accuracy}
    # A device's wide multiplexers are in the netlist, but not in the result's size.
    return Trial(
        measures | _circuit_measures(result.netlist, subject) | {"size": result.size}, seed
    )


def _circuit_measures(netlist: Netlist, subject: Subject) -> dict[str, float]:
    measures: dict[str, float] = {"size": netlist.size, "depth": netlist.depth}
    if subject.listed:
        inputs = subject.listed.inputs
        times = repeat(lambda: simulate(netlist, inputs), repeat=EVALUATION_REPEATS, number=1)
        measures["eval_seconds"] = min(times)
    return measures
