"""A report as a file, by suffix."""

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import PurePath

from semsynth.backends.files import StrPath
from semsynth.errors import InputError
from semsynth.report.page import page
from semsynth.report.record import Record


def render(record: Record, path: StrPath) -> bytes:
    return renderer(path)(record).encode()


def renderer(path: StrPath) -> Callable[[Record], str]:
    """Raises `InputError` if the suffix is not that of a report."""
    try:
        return {".json": _json, ".html": page}[PurePath(path).suffix.lower()]
    except KeyError:
        raise InputError("a report's name must end in .json or .html", str(path)) from None


def _json(record: Record) -> str:
    design, spec, options = record.design, record.design.spec, record.options
    fields = {
        "source": spec.source,
        "inputs": spec.num_inputs,
        "outputs": spec.num_outputs,
        "target": options.target,
        "device": options.device,
        "method": options.method,
        "size": design.size,
        "depth": design.netlist.depth,
        "stages": options.stages,
        "proven": record.proof is not None,
        "proof": record.proof.method if record.proof else "not proven",
        "accuracy_before_completion": record.accuracy,
        "interrupted": design.interrupted,
        "seconds": round(record.seconds, 3),
        "stage_seconds": {stage: round(it, 3) for stage, it in record.stage_seconds.items()},
        "baselines": {name: asdict(baseline) for name, baseline in record.baselines.items()},
        "notes": spec.notes,
        "command": design.command,
        **record.extras.fields,
    }
    return json.dumps(fields, indent=2) + "\n"
