"""The steps of the main job, in order. Yosys and Espresso start early, beside the search."""

import functools
import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import PurePath
from typing import Any

import click

from semsynth import backends, baselines
from semsynth.cli.progress import interrupt_stops, live_display, start_yosys
from semsynth.cli.summary import summary
from semsynth.errors import InputError
from semsynth.options import Options
from semsynth.refine.budget import Monitor
from semsynth.report import json_report
from semsynth.result import Result
from semsynth.spec import Spec
from semsynth.spec.read import read

ESPRESSO_GRACE_SEC = 5  # how long a finished job waits for Espresso


def run_job(
    path: str,
    reading: dict[str, Any],
    options: Options,
    outputs: Sequence[str],
    *,
    testbench: str | None,
    report: str | None,
) -> None:
    monitor, seconds = Monitor(), dict[str, float]()

    @contextmanager
    def stage(name: str) -> Iterator[None]:
        monitor.stage, monitor.done, started = name.capitalize(), 0, time.perf_counter()
        yield
        seconds[name] = time.perf_counter() - started

    with stage("reading"):
        spec = read(path, **reading)
        backends.check_destinations(outputs, spec, options.stages, testbench)
        if report:
            _check_report(report, spec, [*outputs, testbench or "-"])
    if options.prove:
        start_yosys()
    espresso = baselines.start(spec)
    try:
        with stage("loading"), interrupt_stops(monitor):
            from semsynth.kernel import on_compile
            from semsynth.search import search
        with live_display(monitor):
            with stage("searching"), interrupt_stops(monitor), on_compile(_announce_kernels):
                result = search(spec, options, monitor)
            with stage("proving"):
                files = _proven_files(result, outputs, testbench, monitor)
            with stage("waiting for Espresso"):
                try:
                    sizes = espresso.result(0 if result.interrupted else ESPRESSO_GRACE_SEC)
                except KeyboardInterrupt:
                    sizes = espresso.result(0)
    finally:
        espresso.cancel()
    contents = backends.for_disk(files)
    if report:
        contents[report] = json_report(result, sizes, seconds).encode()
    backends.write_atomically(contents)
    printed = [file.text for file in files if file.path == "-"]
    click.echo(b"".join(printed), nl=False)
    click.echo(summary(result, sizes, files, sum(seconds.values())), err=bool(printed))


def _check_report(report: str, spec: Spec, others: Sequence[str]) -> None:
    if PurePath(report).suffix.lower() != ".json":
        raise InputError("a report's name must end in .json", report)
    if os.path.realpath(report) in map(os.path.realpath, others):
        raise InputError("the report needs a file of its own", report)
    backends.check_writable(report, spec.source)


@functools.cache  # so that it is said once
def _announce_kernels() -> None:
    message = "Compiling the search for these options. This happens once, and takes up to 20 s."
    click.echo(message, file=sys.stderr)  # which the live display, if any, has taken over


def _proven_files(
    result: Result, outputs: Sequence[str], testbench: str | None, monitor: Monitor
) -> list[backends.Written]:
    def progress(done: float) -> None:
        monitor.done = done

    if result.options.prove and not outputs:
        result.prove(progress=progress)
    return result.prepare(*outputs, testbench=testbench, progress=progress)
