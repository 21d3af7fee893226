"""A report as a file, by suffix."""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import PurePath
from typing import TypeVar

from semsynth.base.errors import InputError
from semsynth.base.files import StrPath
from semsynth.report.cell_facts import cell_fields
from semsynth.report.page import page
from semsynth.report.record import Record

Renderer = TypeVar("Renderer")


def render(record: Record, path: StrPath) -> bytes:
    return renderer(path)(record).encode()


def renderer(path: StrPath) -> Callable[[Record], str]:
    return by_suffix(path, {".json": _json, ".html": page})


def by_suffix(path: StrPath, renderers: Mapping[str, Renderer]) -> Renderer:
    """Raises `InputError` if the suffix is not that of a report."""
    if (suffix := PurePath(path).suffix.lower()) not in renderers:
        *others, last = renderers
        raise InputError(f"a report's name must end in {', '.join(others)} or {last}", str(path))
    return renderers[suffix]


def _json(record: Record) -> str:
    design, spec, options = record.design, record.design.spec, record.options
    fields = {
        "source": spec.source,
        "inputs": spec.num_inputs,
        "outputs": spec.num_outputs,
        "enums": {port: dict(codes) for port, codes in spec.enums.items()},
        "target": options.target,
        "device": options.device,
        "method": options.method,
        "start": record.start,
        "size": design.size,
        "depth": design.netlist.depth,
        **({} if record.finish is None else {"finish": record.finish}),
        **cell_fields(design),
        "stages": options.stages,
        "registered": options.registered,
        "proven": record.proof is not None,
        "proof": record.proof.method if record.proof else "not proven",
        "accuracy_before_completion": record.accuracy,
        "off_by": {
            it.name: {"max": it.worst, "rms": it.rms, "mean": it.mean} for it in record.deviations
        },
        "interrupted": design.interrupted,
        "seconds": round(record.seconds, 3),
        "stage_seconds": {stage: round(it, 3) for stage, it in record.stage_seconds.items()},
        "baselines": {name: asdict(baseline) for name, baseline in record.baselines.items()},
        "notes": spec.notes,
        "command": design.command,
        **record.extras.fields,
    }
    return json.dumps(fields, indent=2) + "\n"
