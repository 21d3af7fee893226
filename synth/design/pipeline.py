"""From a design's sources to a smaller design: synthesise, find invariants, search."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from semsynth.anneal.budget import Budget, Monitor
from semsynth.backends.proof.designs.equivalence import Invariant
from semsynth.backends.yosys.sources import JSON, NetlistSource
from semsynth.backends.yosys.synthesis import Synthesised, flow_for, synthesised
from semsynth.base.errors import InputError, flag
from semsynth.base.files import StrPath
from semsynth.base.stopping import abandoned_if
from semsynth.design import timing
from semsynth.design.cells.kit import Kit
from semsynth.design.census import size_of
from semsynth.design.detection import design_source
from semsynth.design.disputes import refuse_disputes
from semsynth.design.elaboratables import source_of
from semsynth.design.result import ShrunkDesign
from semsynth.design.sharing import sharing
from semsynth.flow.synthesis import keyword_options
from semsynth.hdl.reading import MODULE_OPTIONS
from semsynth.options import Options, command_line
from semsynth.targets.cells.gate_libraries import GATE_TABLES

# The work of --effort 1, for each LUT or for as many gates. A large design gets less for each.
WORK_PER_LUT, GATES_PER_LUT = 4e7, 3
LEAST_WORK, USUAL_WORK, WORK_PER_LARGE_LUT = 6e9, 5e10, 2e7
UNBOUNDED = 1000  # levels
INVARIANTS_SHARE = 0.1  # of --time
RECODED_SHARE = 0.25  # of the budget again, for a second search
_APPLICABLE = "target xor_cost device effort time max_depth seed chains name"
_FOR_CELLS = "liberty dont_use max_delay driver load arrival"


def shrink(
    design: StrPath | Sequence[StrPath] | Any,
    *,
    reset: str | None = None,
    ports: Iterable[Any] | None = None,
    **options: Any,
) -> ShrunkDesign:
    """A smaller form of a whole design, which is in files or is an Amaranth elaboratable.

    The keywords are the command's options. An elaboratable without a signature needs its `ports`.
    The result is proven unless `prove=False`.
    """
    reading = {name: options.pop(name) for name in MODULE_OPTIONS if name in options}
    checked, monitor = keyword_options(options), Monitor()
    if isinstance(design, str | os.PathLike | Sequence):
        paths = design if isinstance(design, list | tuple) else [design]
        if isinstance(folder := reading.get("include"), str | os.PathLike):
            reading["include"] = [folder]
        source = design_source([*map(os.fspath, paths)], reading)  # type: ignore[arg-type]
    else:
        source = source_of(design, ports).source
    result = searched(read_design(source, checked, monitor), checked, reset, monitor, reading)
    if checked.prove:
        with monitor.timed("proving"):
            result.prepare(".json")
    return result


def read_design(source: NetlistSource, options: Options, monitor: Monitor) -> Synthesised:
    allowed = _APPLICABLE.split() + (_FOR_CELLS.split() if options.liberty else [])
    chosen = [flag(k) for k, it in options.chosen().items() if it is not None and k not in allowed]
    for option in chosen + [f"--target {options.target}"] * (options.target in GATE_TABLES):
        raise InputError(f"{option} does not apply to a whole design; leave it out", source.label)
    with monitor.timed("synthesising"):
        if options.liberty:
            given = Kit.of(options).synthesised(source)
        elif not options.effort or all(it.endswith(JSON) for it in source.netlists):
            given = synthesised(source, options.device, options.target)
        else:
            with sharing(source, flow_for(options.device, options.target)) as shared:
                given = synthesised(source, options.device, options.target)
                given = replace(given, shared=shared())
    refuse_disputes(source, given.elaborated)
    return given


def searched(
    given: Synthesised,
    options: Options,
    reset: str | None,
    monitor: Monitor,
    reading: Mapping[str, Any],
) -> ShrunkDesign:
    """Not yet proven. Raises `LimitError` if it is deeper than `options.max_depth`."""
    with monitor.timed("loading"):
        from semsynth.design.invariants import may_recover

        if options.effort:
            options.make_target().load_kernels()
    with monitor.timed("searching"):
        result = _searched(given, options, reset, monitor, 1)
        # Other codes for a state machine are a last resort, as they change the registers.
        machines = (may_recover(given.reference, it) for it in given.machines)
        if given.recoded and result.is_behind and not any(machines):
            result = _searched(given.recoded, options, reset, monitor, RECODED_SHARE)
    result.refuse_if_late()
    source = given.mapped.source
    if source.labels[source.netlists[0]].isidentifier():  # an elaboratable, which has no command
        return result
    files = [source.labels[name] for name in source.netlists]
    return replace(
        result, command=command_line(files, {**reading, **options.chosen(), "reset": reset})
    )


def _searched(
    given: Synthesised, options: Options, reset: str | None, monitor: Monitor, share: float
) -> ShrunkDesign:
    from semsynth.design.first_mapping import first_mapping
    from semsynth.design.invariants import find_invariants, named_reset
    from semsynth.design.search import shrunk

    size = size_of(given.mapped) / (1 if options.lut_pins else GATES_PER_LUT)
    work = max(min(WORK_PER_LUT * size, USUAL_WORK), WORK_PER_LARGE_LUT * size, LEAST_WORK)
    budget = Budget.of(
        work=share * options.effort * work,
        seconds=None if options.time is None else share * options.time,
        jobs=options.threads,
        chains=options.chains,
        monitor=monitor,
    )
    active, invariants = named_reset(reset, given.mapped), list[Invariant]()
    with abandoned_if(budget.part(INVARIANTS_SHARE).is_over):
        invariants += find_invariants(given, active) if options.effort else []
    monitor.stage = "Annealing"
    if options.liberty:
        from semsynth.design.cells.pipeline import shrunk_cells

        return shrunk_cells(given, options, invariants, budget)
    bounds = timing.depths(given.usual)
    if options.max_depth not in ("default", "min"):
        levels = UNBOUNDED if options.depth.levels is None else options.depth.levels
        bounds = dict.fromkeys(timing.clock_names(given.mapped).values(), levels)
    constraints = timing.Constraints.like(given.mapped, bounds)
    design = shrunk(first_mapping(given, constraints), constraints, invariants, options, budget)
    return ShrunkDesign(
        given, options, design, invariants, monitor.stop.is_set(), monitor.stage_seconds
    )
