"""A result's figures, for programs."""

import json
from collections.abc import Mapping
from dataclasses import asdict

from semsynth.baselines import Baseline
from semsynth.result import Result


def json_report(
    result: Result, baselines: Mapping[str, Baseline], stage_seconds: Mapping[str, float]
) -> str:
    spec, options = result.spec, result.options
    report = {
        "source": spec.source,
        "inputs": spec.num_inputs,
        "outputs": spec.num_outputs,
        "target": options.target,
        "device": options.device,
        "method": options.method,
        "size": result.size,
        "depth": result.depth,
        "stages": options.stages,
        "proven": result.proven,
        "proof": result.proof.method if result.proof else "not proven",
        "accuracy_before_completion": result.accuracy,
        "interrupted": result.interrupted,
        "seconds": round(sum(stage_seconds.values()), 3),
        "stage_seconds": {stage: round(seconds, 3) for stage, seconds in stage_seconds.items()},
        "baselines": {name: asdict(baseline) for name, baseline in baselines.items()},
        "notes": spec.notes,
        "command": result.design.command,
    }
    return json.dumps(report, indent=2) + "\n"
