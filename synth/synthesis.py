"""The main job, for Python."""

from dataclasses import fields
from typing import Any

from semsynth import backends
from semsynth.errors import InputError
from semsynth.options import Options
from semsynth.refine.budget import Monitor
from semsynth.result import Result
from semsynth.spec import Spec


def synthesize(spec: Spec, **options: Any) -> Result:
    """A small circuit for the table, proven unless `prove=False`.

    The keywords are the command's options, such as `target="lut4"` or `max_depth=8`.
    """
    if not isinstance(spec, Spec):
        raise InputError(f"{spec!r} is not a table; for a file, pass semsynth.read(path)")
    if unknown := options.keys() - (known := [field.name for field in fields(Options)]):
        raise TypeError(f"synthesize() has no option {min(unknown)!r}; it has {', '.join(known)}")
    checked = Options(**options)
    monitor = Monitor()
    with monitor.timed("loading"):
        if checked.prove:
            backends.warm_up()
        from semsynth.search import search  # imports numba, while Yosys starts
    with monitor.timed("searching"):
        result = search(spec, checked, monitor)
    if checked.prove:
        with monitor.timed("proving"):
            result.prove()
    result.stage_seconds = monitor.stage_seconds
    return result
