"""Anneals a large circuit of cells under a bound on delay, a few windows at a time.

Each window is timed as if it were still in the circuit, and may use a share of the slack that its
paths have just then. It goes back in only if timing the whole confirms that. The share grows from
pass to pass, so that the first windows do not take all the slack for their last small gains.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from semsynth.anneal.budget import Budget
from semsynth.anneal.care import Care
from semsynth.anneal.chain import Chain
from semsynth.anneal.graph import COST
from semsynth.anneal.partition import Partition, Window
from semsynth.anneal.problem import Move
from semsynth.anneal.windows import Poser, Scale, hidden_outputs, joined
from semsynth.base.bits import Ints
from semsynth.netlist import Netlist
from semsynth.targets.cells.frame import Frame, window_timer
from semsynth.targets.cells.library import Floats
from semsynth.targets.cells.tags import Tags
from semsynth.targets.cells.timing import Analysis, Timer

SCALES = Scale(120, 200, 60), Scale(240, 600, 150)  # in cells
NUM_PASSES = 16  # that share the budget, as far as a cell's work in one stays within these:
MIN_CELL_WORK, MAX_CELL_WORK = 1e5, 2e6
SETUP_WORK, TIMING_WORK = 3e6, 1000  # for a window, and for each node of the whole
HOT, COLD, NUM_STEPS = 0.26, 0.06, 6  # of a cooling with the most work
FIRST_SHARE = 0.3  # of a path's slack
CUSHION = 0.012  # of the bound. Windows aim below it, so that one which ends a little late may stay
STRAIN = 1.5  # at first. It is high, as a short cooling that once runs late seldom catches up
STRIDE = 0.1  # of the delay: the most that a pass tries to take off
RECOVERY = 0.25  # the last share of the budget, which saves area even if the bound is out of reach
AGES = 1e6  # ns, which stand for no bound in sums


class _State(NamedTuple):
    netlist: Netlist  # of tagged cells
    literals: Ints  # in it, of the roots of the present partition
    analysis: Analysis
    area: float


@dataclass
class TimedWindows:
    """`move_for` takes a timer, a bound and a strain. A bound is in ns, and may be infinite."""

    frame: Frame
    tags: Tags
    areas: Floats
    move_for: Callable[[Timer, float, float], Move]
    bound: float

    def annealed(self, start: Netlist, care: Care, budget: Budget, seed: int) -> Netlist:
        """The least overloaded, least late and then smallest circuit found. Cells are tagged."""
        rng, work = np.random.default_rng(seed), budget.left
        self._best = self._state = self._judged(start, start.literals)
        passes = 0
        while self._state.netlist.size and budget.left > SETUP_WORK:
            netlist, scale = self._state.netlist, SCALES[passes % len(SCALES)]
            partition = Partition(netlist, scale.window, rng, hidden_outputs(care.for_windows))
            move = self.move_for(self.frame.timer, math.inf, STRAIN)
            pass_seed = int(rng.integers(1 << 32))
            poser = Poser(partition, scale, care.rows, care.for_windows, move, pass_seed)
            cell_work = min(MAX_CELL_WORK, max(MIN_CELL_WORK, work / NUM_PASSES / start.size))
            self._pass(
                poser, budget, cell_work if passes else MIN_CELL_WORK, 1 - budget.left / work
            )
            passes += 1
        return self._best.netlist.swept()

    def _pass(self, poser: Poser, budget: Budget, cell_work: float, done: float) -> None:
        partition = poser.partition
        windows = [partition.window(run) for run in partition.runs]
        self._state = self._judged(partition.netlist, partition.netlist.literals)
        delay = self._state.analysis.delay
        aim = max(self.bound, delay * (1 - STRIDE * (done < 1 - RECOVERY))) * (1 - CUSHION)
        share = FIRST_SHARE + (1 - FIRST_SHARE) * done
        waiting = np.random.default_rng(poser.seed).permutation(len(windows)).tolist()
        while waiting and budget.left:
            wave = [waiting.pop() for _ in range(min(len(waiting), budget.lanes))]
            cool = partial(self._cooled, poser, windows, aim, share, cell_work, budget)
            work = sum(cell_work * windows[at].netlist.size + SETUP_WORK for at in wave)
            work += TIMING_WORK * len(wave) * budget.lanes * len(self._state.analysis.times.kinds)
            for at, found in zip(wave, budget.map(cool, wave, work), strict=True):
                for window in found:
                    others = [*windows[:at], window, *windows[at + 1 :]]
                    if self._offer(self._judged(*joined(partition.netlist, others))):
                        windows = others
                        break
        swept = self._state.netlist.swept()
        self._offer(self._judged(swept, swept.literals))
        budget.monitor.report(swept.size, swept.depth)

    def _cooled(
        self,
        poser: Poser,
        windows: list[Window],
        aim: float,
        share: float,
        cell_work: float,
        budget: Budget,
        at: int,
    ) -> list[Window]:
        """Better forms of it. The first may be a little later than it was allowed to be."""
        state, (window, problem) = self._state, poser.posed(poser.partition.runs[at])
        old = window.netlist
        first = state.netlist.first_gate + sum(it.netlist.size for it in windows[:at])
        nodes = np.hstack([0, state.literals[window.leaves] >> 1, first + np.arange(old.size)])
        nodes = self.frame.nodes(state.netlist)[nodes]
        timer = window_timer(
            state.analysis, old, self.tags.kinds(old), nodes, min(aim, AGES), share
        )
        move = self.move_for(timer, aim, STRAIN)
        chain = Chain(old, replace(problem, move=move), poser.seed, at)
        before = chain.score
        hot = HOT * (cell_work / MAX_CELL_WORK) ** 0.25
        for temperature in np.geomspace(hot, min(hot, COLD), NUM_STEPS):
            if not budget.is_over():
                chain.run(cell_work * old.size / NUM_STEPS, temperature)
        found = [chain.current] * (chain.current_score[COST] < chain.score[COST])
        return [replace(window, netlist=it) for it in found + [chain.best] * (chain.score < before)]

    def _judged(self, netlist: Netlist, literals: Ints) -> _State:
        kinds = self.tags.kinds(netlist)
        analysis = self.frame.analysis(netlist, kinds)
        return _State(netlist, literals, analysis, float(self.areas[kinds].sum()))

    def _offer(self, state: _State) -> bool:
        """Take it, unless it is more overloaded or later."""
        (overloaded, delay, _), before = self._rank(state), self._rank(self._state)
        if overloaded > before[0] or delay > before[1]:
            return False
        self._state, self._best = state, min(self._best, state, key=self._rank)
        return True

    def _rank(self, state: _State) -> tuple[int, float, float]:
        return state.analysis.num_overloaded, max(self.bound, state.analysis.delay), state.area
