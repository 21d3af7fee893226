"""Annealing of a circuit too large to anneal whole, a window at a time.

A window keeps the function of each gate that is read outside it, but only on the values that its
leaves can take, and it may read other nodes near them. So a move costs the same in a circuit of any
size. The first pass is greedy; each later one cuts the circuit differently and cools every window.
A window that gains is cooled again.
"""

import math
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from semsynth.anneal.budget import Budget
from semsynth.anneal.chain import Chain
from semsynth.anneal.partition import Partition, Window
from semsynth.anneal.problem import UNCONSTRAINED, Move, Problem, Rows
from semsynth.base.bits import Bits, Ints
from semsynth.base.block import as_blocks
from semsynth.netlist import TRUE, Netlist
from semsynth.netlist.joiner import Joiner
from semsynth.netlist.netlist import Scope, Times
from semsynth.netlist.simulate import simulate


class Scale(NamedTuple):
    """In gates. Arithmetic gains most from small windows, and control logic from a wide view."""

    window: int
    surroundings: int
    divisors: int


SCALES = Scale(150, 100, 40), Scale(300, 600, 160), Scale(700, 1500, 400)
MAX_CARE_GATES = 2000
MAX_LISTED_WORDS = 1024  # of rows; on more, a miter is cheaper than simulating them all
NUM_PASSES = 16  # that share the budget, as far as a gate's work in one stays within these:
MIN_GATE_WORK, MAX_GATE_WORK = 5e4, 5e5
SETUP_WORK = 2e6  # for a window
PARTITION_WORK = 2000  # for a gate
HOT, COLD = 0.3, 0.08  # where a cooling with the most work starts, and where each ends
NUM_STEPS = 4  # of a cooling
MAX_COOLINGS = 3
WORTHWHILE = 0.02  # the gain for which a window is cooled again


def anneal_windows(
    netlist: Netlist,
    move: Move,
    budget: Budget,
    *,
    max_depth: Times | None = None,
    arrivals: Times = 0,
    seed: int = 0,
    rows: Rows | None = None,
    care: Netlist | None = None,
    until: int = 0,
) -> Netlist:
    """A circuit of gates or LUTs that is no larger, and is equal wherever it matters.

    That is on `rows`, or where the first output of `care` is 1, or with neither everywhere. Any
    further outputs of `care` say where each output matters. The result is no deeper than
    `max_depth`, or than `netlist` if that is deeper still. It stops early at the size `until`.
    """
    rng = np.random.default_rng(seed)
    yields = dict.fromkeys(SCALES, math.inf)  # each scale's last gain for its work
    for passes in count():
        size, left = netlist.size, budget.left
        if size <= until or left < SETUP_WORK + PARTITION_WORK * size:
            break
        scale = max(yields, key=yields.__getitem__)
        per_gate = left / max(2, NUM_PASSES - passes) / size / move.settling_gates if passes else 0
        per_gate = min(MAX_GATE_WORK, max(MIN_GATE_WORK, per_gate))
        window_size = round(scale.window / move.settling_gates**0.5)
        cut = partial(Partition, window_size=window_size, rng=rng, may_hide=hidden_outputs(care))
        (partition,) = budget.map(cut, [netlist], PARTITION_WORK * size)
        hot = HOT * (per_gate / MAX_GATE_WORK) ** 0.25  # with less time to recover, stay colder
        temperatures = np.geomspace(hot, min(hot, COLD), NUM_STEPS)
        schedule = _schedule(partition.netlist, max_depth, arrivals, rng.random())
        node_work, pass_seed = per_gate * move.settling_gates, int(rng.integers(1 << 32))
        one_pass = _Pass(
            partition, scale, rows, care, move, pass_seed, schedule, node_work, temperatures
        )
        windows = one_pass.annealed(budget, rng)
        old = partition.netlist.after(netlist)
        whole = joined(old, windows)[0].after(old if rows else old.as_stone(one_pass.scopes))
        netlist = move.hashed(whole)  # two windows may have built the same
        budget.monitor.report(netlist.size, netlist.depth)
        # Gains fade, so a scale that has waited soon looks best again. Without gains they rotate.
        yields[scale] = (size - netlist.size + 1 / (2 + passes)) / max(1, left - budget.left)
    return netlist if rows else netlist.as_stone()


def hidden_outputs(care: Netlist | None) -> Bits | bool:
    """Those that matter in fewer places than the whole circuit does."""
    return care.outputs[1:] != care.outputs[0] if care and len(care.outputs) > 1 else False


@dataclass(frozen=True)
class Poser:
    """Makes each window of a partition a problem of its own, which says nothing of time."""

    partition: Partition
    scale: Scale
    rows: Rows | None
    care: Netlist | None
    move: Move
    seed: int
    scopes: list[Scope] = field(default_factory=list, kw_only=True)  # of the windows posed so far

    def posed(self, run: range) -> tuple[Window, Problem]:
        whole = self.partition.netlist
        window, feed = self.partition.surrounded(run, self.scale.surroundings, self.scale.divisors)
        self.scopes.append(Scope(run, feed))
        if self.rows and self.rows.on.shape[1] <= MAX_LISTED_WORDS:
            inputs = simulate(replace(whole, outputs=2 * window.leaves).swept(), self.rows.inputs)
            on, care = (
                simulate(window.netlist, inputs),
                np.bitwise_or.reduce(self.rows.on | self.rows.off),
            )
            problem = Problem(Rows(*map(as_blocks, (inputs, on & care, ~on & care))), self.move)
        else:
            rng = np.random.default_rng([self.seed, run.start])
            surroundings = self._surroundings(
                Window.of(whole, feed, window.leaves, window.leaves), window.roots
            )
            problem = Problem.sampled(window.netlist, surroundings, self.move, rng)
        return window, problem

    def _surroundings(self, feed: Window, roots: Ints) -> Netlist:
        """The gates that feed a window, and the care circuit, which shares the real inputs."""
        care = self._care_of(roots)
        real = np.arange(1, care.first_gate if care else 1)
        inputs = np.union1d(real, feed.leaves)
        joiner = Joiner(len(inputs), feed.netlist.num_pins)
        leaves = joiner.add(feed.netlist, joiner.inputs[np.searchsorted(inputs, feed.leaves)])
        matters = joiner.add(care, joiner.inputs[: len(real)]) if care else TRUE
        return joiner.finish(np.append(leaves, np.full(len(roots), matters, np.int32))).swept()

    def _care_of(self, roots: Ints) -> Netlist | None:
        """Where each root matters. A private one has the care of its outputs, if they agree."""
        if self.care is None:
            return None
        drivers, matters = (
            self.partition.netlist.outputs >> 1,
            np.full_like(roots, self.care.outputs[0]),
        )
        for index in np.flatnonzero(self.partition.is_private[roots]):
            own = set(self.care.outputs[1:][drivers == roots[index]].tolist())
            matters[index] = own.pop() if len(own) == 1 else matters[index]
        care = replace(self.care, outputs=matters).swept()
        return care if care.size <= MAX_CARE_GATES else None


@dataclass
class _Job:
    run: range
    window: Window | None = None
    chain: Chain | None = None
    num_coolings: int = 0


@dataclass(frozen=True)
class _Pass(Poser):
    schedule: Ints | None  # for each node: the level at which it may be read, and that to aim for
    node_work: float
    temperatures: NDArray

    def annealed(self, budget: Budget, rng: np.random.Generator) -> list[Window]:
        """All windows, in order. Those that the budget does not reach are as they were."""
        jobs = [_Job(run) for run in self.partition.runs]
        waiting = [jobs[index] for index in rng.permutation(len(jobs))]
        while waiting and budget.left:
            wave = [waiting.pop() for _ in range(min(len(waiting), 2 * budget.lanes))]
            work = sum(self.node_work * len(job.run) + SETUP_WORK * (not job.chain) for job in wave)
            pays = budget.map(lambda job: self._cool(job, budget), wave, work)
            waiting += [job for job, again in zip(wave, pays, strict=True) if again]
        return [job.window or self.partition.window(job.run) for job in jobs]

    def _cool(self, job: _Job, budget: Budget) -> bool:
        """Anneal a window for a while, and say whether to go on."""
        if budget.is_over():
            return False
        if not (job.chain and job.window):
            job.window, problem = self._posed(job.run)
            job.chain = Chain(job.window.netlist, problem, self.seed, job.run.start)
        before = job.chain.size
        for temperature in self.temperatures:
            if not budget.is_over():
                job.chain.run(self.node_work * len(job.run) / NUM_STEPS, temperature)
        # A circuit that is merely as good is kept too, so that the whole drifts across plateaus.
        is_level = job.chain.current_score[:2] <= job.chain.score[:2]
        found = job.chain.current if is_level else job.chain.best
        job.window, job.num_coolings = replace(job.window, netlist=found), job.num_coolings + 1
        if job.chain.size >= (1 - WORTHWHILE) * before or job.num_coolings == MAX_COOLINGS:
            job.chain = None
        return job.chain is not None

    def _posed(self, run: range) -> tuple[Window, Problem]:
        window, problem = self.posed(run)
        if self.schedule is None:
            return window, problem
        required, arrivals = self.schedule[1, window.roots], self.schedule[0, window.leaves]
        return window, replace(problem, required_times=required, arrivals=arrivals)


def _schedule(
    netlist: Netlist, max_depth: Times | None, arrivals: Times, patience: float
) -> Ints | None:
    """Levels from the present ones, at `patience` 0, to the latest that fit, at 1.

    A node before an output that misses a time of its own aims to make that up.
    """
    if max_depth is None:
        return None
    levels = netlist.earliest(arrivals)
    present = levels[netlist.outputs >> 1]
    bounds = np.maximum(max_depth, present if np.ndim(max_depth) else present.max())
    slack = netlist.latest(np.minimum(UNCONSTRAINED, bounds)) - levels
    slack[: netlist.first_gate] = 0
    ready = levels + (patience * slack).astype(np.int32)
    return np.stack(
        [ready, np.minimum(ready, netlist.latest(max_depth)) if np.ndim(max_depth) else ready]
    )


def joined(old: Netlist, windows: list[Window]) -> tuple[Netlist, Ints]:
    """The circuit of the windows, which are in order and cover `old`; and its roots' literals."""
    joiner = Joiner(old.num_inputs, old.num_pins)
    literals = old.literals
    for window in windows:
        literals[window.roots] = joiner.add(window.netlist, literals[window.leaves])
    return joiner.finish(old.outputs_among(literals)), literals
