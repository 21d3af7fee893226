"""From a spec to its smallest circuit: find starts, then refine them within the budget."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from threadpoolctl import threadpool_limits

from semsynth.anneal.budget import Budget, Monitor
from semsynth.anneal.care import Care
from semsynth.backends.initial_value import initial_bits
from semsynth.backends.module_spec import ModuleSpec
from semsynth.backends.proof import checking
from semsynth.backends.proof.equivalence import TimeLimit
from semsynth.backends.yosys.module import Mismatch
from semsynth.backends.yosys.sources import load
from semsynth.base.errors import InputError, LimitError
from semsynth.base.files import StrPath
from semsynth.base.stopping import abandoned_if
from semsynth.flow.chosen_codes import choose_codes
from semsynth.flow.module_starts import ModuleStarts
from semsynth.flow.result import Result
from semsynth.flow.sampled import sampled_starts
from semsynth.flow.start_netlists import read_netlists
from semsynth.flow.usual_rival import UsualRival
from semsynth.hdl.usual import has_usual_flow
from semsynth.methods import SEMANTIC
from semsynth.methods.loose import loose_starts, rounded_table
from semsynth.methods.starts import Starts, find_starts
from semsynth.netlist import Netlist
from semsynth.options import Options
from semsynth.spec import Spec
from semsynth.spec.intervals import approximate, is_searched_loosely
from semsynth.spec.members import pinned
from semsynth.targets.cells.library import PICOSECONDS
from semsynth.targets.depth import UNBOUNDED, DepthGoal

# The work of --effort 1 grows with the smallest start, and levels off for circuits of 150 to
# 3,000 gates, so that most tables take a few seconds at most.
WORK_PER_SQUARED_GATE = 2.5e5
USUAL_WORK = 6e9
WORK_PER_LARGE_GATE = 2e6
MAX_WORK = 4e10
LARGE_TABLE_GATES = 3000  # in the smallest start; Yosys then adds little to the search's time
FEW_INPUTS, MAX_WORK_ON_FEW = (
    12,
    1.4e10,
)  # such a table is done in 15 s, however many outputs it has


def search(
    spec: Spec,
    options: Options,
    monitor: Monitor,
    smallest: Callable[..., Netlist] | None = None,
    *,
    beside_usual: bool = False,
) -> Result:
    """A circuit, not yet proven. Raises `LimitError` if it is deeper than `options.max_depth`.

    `smallest` takes the place of the target's method of that name. Yosys's circuit competes for a
    module or a large table, and with `beside_usual` for any table that has a usual flow.
    """
    if spec.open_enums:
        coded, rest = choose_codes(spec, options, monitor, search)
        return replace(search(coded, rest, monitor, smallest), options=options)
    monitor.history.clear()
    initial_bits(spec, options.init)  # to refuse a wrong one before the search
    target, depth = options.make_target(spec.inputs), options.depth
    is_auto = options.method == "auto" and options.start is None
    module = ModuleStarts(spec, options) if isinstance(spec, ModuleSpec) else None
    # For cells, the usual flow gives the default bound, and a good start for any tight one.
    follows_usual = bool(options.liberty) and depth != UNBOUNDED and is_auto and not module
    rival = UsualRival(spec, options) if follows_usual else module and module.rival
    if options.effort:
        monitor.stage = "Loading the search"
        target.load_kernels()
    make_budget = partial(Budget.of, jobs=options.threads, chains=options.chains, monitor=monitor)
    timed = None if options.time is None else make_budget(seconds=options.time)
    monitor.stage = "Finding starts"
    should_stop = timed.part(0.5).is_over if timed else monitor.stop.is_set
    loose = Care.of_spec(spec) if is_searched_loosely(spec) else None
    with threadpool_limits(1):  # the starts' matrices are small, and BLAS threads spin
        slack_starts = _slack_starts(loose, options, should_stop) if loose and is_auto else []
        starts = (
            module.find(should_stop) if module and is_auto else _starts(spec, options, should_stop)
        )
    starts.netlists[:0] = slack_starts
    care = loose or (module.care if module else Care.of_spec(spec))
    is_large = min(start.size for start in starts.netlists) >= LARGE_TABLE_GATES
    if not rival and is_auto and (beside_usual or is_large) and has_usual_flow(spec, options):
        rival = UsualRival(spec, options)
    if module and module.usual:
        depth = depth.beside(module.usual)
    elif rival and follows_usual:
        monitor.stage = "Waiting for Yosys"
        for usual in rival.circuits(should_stop):
            depth, starts = depth.beside(usual), replace(starts, netlists=[usual, *starts.netlists])
    work = options.effort * target.scaled_work(default_work(starts.netlists))
    budget = timed or make_budget(work=work)
    monitor.stage = "Annealing"
    last = starts.netlists[-1]
    if depth.is_default and last.num_pins == target.num_pins:
        if options.start:
            depth = DepthGoal(target.delay(last))
        elif options.method != "auto" and not options.effort:
            depth = UNBOUNDED  # which leaves the method's own circuit as it is
    table = care.table if is_auto and not spec.is_wide else None
    if table and (words := approximate(care.intervals)):
        table = rounded_table(table, words)
    netlist = (smallest or target.smallest)(
        starts.netlists, care, budget, depth=depth, table=table, seed=options.seed
    )
    if rival and is_auto:
        monitor.stage = "Waiting for Yosys"
        netlist = rival.better_of(netlist, monitor.stop.is_set)
    if depth.excludes(target.delay(netlist)) and options.liberty:
        raise LimitError(
            f"{spec.source}: no circuit within --max-delay {options.max_delay:g} was found; the "
            f"fastest takes {netlist.delay / PICOSECONDS:.3f} ns. Allow that, give --max-delay "
            "min, or try more --effort or --time"
        )
    if depth.excludes(target.delay(netlist)):
        raise LimitError(
            f"{spec.source}: no circuit within --max-depth {options.max_depth} was found; the "
            f"shallowest has {target.delay(netlist)} levels. Allow that many, give --max-depth "
            "min, or try "
            + ("more --effort or --time" if options.method == "auto" else "--method auto")
        )
    accuracy = None if starts.accuracy == 1 else starts.accuracy
    result = Result(spec, options, netlist, accuracy, monitor.stop.is_set())
    if options.effort:
        monitor.report(result.size, result.depth)
        result.history = tuple(monitor.history)
    return result


def default_work(starts: Sequence[Netlist]) -> float:
    size = min(start.size for start in starts)
    usual = min(USUAL_WORK, WORK_PER_SQUARED_GATE * size**2)
    most = MAX_WORK_ON_FEW if starts[0].num_inputs <= FEW_INPUTS else MAX_WORK
    return min(most, max(usual, WORK_PER_LARGE_GATE * size))


def _starts(spec: Spec, options: Options, should_stop: Callable[[], bool]) -> Starts:
    if options.start is not None:
        return Starts([it.named("--start") for it in _checked_start(options.start, spec, options)])
    rows = pinned(spec.listed)
    is_sampled = rows.is_wide and options.method in SEMANTIC
    find = sampled_starts if is_sampled else partial(find_starts, jobs=options.threads)
    return find(
        options.method, rows, basis=options.basis, seed=options.seed, should_stop=should_stop
    )


def _slack_starts(care: Care, options: Options, should_stop: Callable[[], bool]) -> list[Netlist]:
    starts: list[Netlist] = []
    if care.table and (words := approximate(care.intervals)):
        with abandoned_if(should_stop):
            starts += loose_starts(care.table, words, basis=options.basis)
    return [start.named("tolerance") for start in starts]


def _checked_start(path: StrPath, spec: Spec, options: Options) -> list[Netlist]:
    """The file as gates, and for a LUT target also as the LUTs that it has, if any."""
    netlists = read_netlists(path, spec, basis=options.basis, num_pins=options.lut_pins or 2)
    try:
        checking.check(spec, checking.Candidate(load(path)), TimeLimit(options.proof_time))
    except Mismatch as mismatch:
        raise InputError(
            f"--start needs a circuit that is right. {mismatch}\nIf the ports are only mixed up, "
            "give them the table's names (in Yosys: write_blif, or write_aiger -symbols)."
        ) from None
    return netlists
