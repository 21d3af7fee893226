"""Plots of a comparison: the measures by table, and the histories of the runs."""

import io
from collections.abc import Sequence
from itertools import groupby

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from semsynth.compare.statistics import Summary
from semsynth.compare.trials import Entry

LARGEST = 1e30  # the canonical forms of a wide table are off any useful scale
MARKERS = "osD^vP*X<>h"
CURVES = {"size": "program size", "accuracy": "accuracy", "seconds": "CPU seconds"}


def overview(summaries: Sequence[Summary], unit: str) -> Figure:
    """Mean and deviation of the main measures, with a column of marks for each table."""
    titles = {
        "accuracy": "accuracy",
        "size": unit,
        "depth": "depth",
        "train_seconds": "training, CPU seconds",
        "eval_seconds": "evaluation, seconds",
    }
    tables = list(dict.fromkeys(summary.entry.table for summary in summaries))
    methods = list(dict.fromkeys(summary.entry.method for summary in summaries))
    figure = Figure(figsize=(3.5 + 0.8 * max(4, len(tables)), 10), layout="constrained")
    panels = figure.subplots(len(titles), sharex=True)
    for panel, (measure, title) in zip(panels, titles.items(), strict=True):
        for entry, _, statistics in summaries:
            if (found := statistics.get(measure)) and found.mean < LARGEST:
                index = methods.index(entry.method)
                place = tables.index(entry.table) + 0.7 * ((index + 0.5) / len(methods) - 0.5)
                style = f"C{index}{MARKERS[index % len(MARKERS)]}"
                panel.errorbar(place, found.mean, found.deviation, fmt=style, label=entry.method)
        if measure.endswith("seconds"):
            panel.set_yscale("log")
            panel.yaxis.set_minor_formatter(NullFormatter())
        elif measure != "accuracy":
            panel.set_yscale("symlog", linthresh=1)  # a circuit may have no gates
        panel.set_ylabel(title)
        panel.set_xticks(range(len(tables)), map(_plain, tables), rotation=30, ha="right")
        panel.set_xticks([index - 0.5 for index in range(len(tables) + 1)], minor=True)
        panel.grid(axis="x", which="minor")
        panel.grid(axis="y", alpha=0.3)
    _legend(figure, panels)
    return figure


def curves(entries: Sequence[Entry]) -> Figure:
    """The best program against evaluations: a row per table, a line per run and output."""
    entries = [entry for entry in entries if any(trial.history for trial in entry.trials)]
    tables = list(dict.fromkeys(entry.table for entry in entries))
    methods = list(dict.fromkeys(entry.method for entry in entries))
    figure = Figure(figsize=(11, 3 * max(1, len(tables))), layout="constrained")
    panels = figure.subplots(max(1, len(tables)), len(CURVES), squeeze=False)
    for entry in entries:
        row, colour = panels[tables.index(entry.table)], f"C{methods.index(entry.method)}"
        for trial in entry.trials:
            for _, group in groupby(trial.history, lambda step: step.output):
                steps = list(group)
                for panel, (field, title) in zip(row, CURVES.items(), strict=True):
                    points = (
                        [step.evaluations for step in steps],
                        [getattr(s, field) for s in steps],
                    )
                    panel.plot(*points, colour, linewidth=0.8, alpha=0.7, label=entry.method)
                    panel.set(xlabel="evaluations", ylabel=title, title=_plain(entry.table))
    _legend(figure, list(panels.flat))
    return figure


def rendered(figure: Figure, suffix: str) -> bytes:
    """The bytes of a .png, .svg or .pdf file."""
    file = io.BytesIO()
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(file, format=suffix.removeprefix("."))
    return file.getvalue()


def _legend(figure: Figure, panels: Sequence[Axes]) -> None:
    """One key for each method, however many marks it has."""
    keys = {
        label: handle
        for panel in panels
        for handle, label in zip(*panel.get_legend_handles_labels(), strict=True)
    }
    figure.legend(keys.values(), keys, loc="outside right upper")


def _plain(text: str) -> str:
    """Matplotlib reads what stands between dollar signs as mathematics."""
    return text.replace("$", r"\$")
