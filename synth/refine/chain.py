"""One Markov chain over the circuits that solve a problem."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from semsynth.bits import Words
from semsynth.block import ROWS_PER_BLOCK, WORDS_PER_BLOCK, as_blocks, zero_blocks
from semsynth.kernel import kernel, random_below, random_state
from semsynth.netlist import Netlist
from semsynth.netlist.simulate import TILE_BLOCKS
from semsynth.refine.context import Context, open_gate
from semsynth.refine.gate_move import GateSpace, gate_move
from semsynth.refine.graph import DEPTH, LATENESS, SIZE, Graph, Snapshot, restore, save, score
from semsynth.refine.lut_move import LutSpace, lut_move, lut_move_work
from semsynth.refine.problem import Problem, Rows
from semsynth.refine.sample import copy_row, find_wrong_row

SAMPLE_BLOCKS = [8]
MOVES, WORK, OVERHEAD, BATCH, FAILURES, ACCEPTED, CONE = range(7)


class _Record(NamedTuple):
    trial: Snapshot
    current: Snapshot  # the last circuit confirmed on all rows
    best: Snapshot
    tile: Words
    counters: NDArray[np.int64]


class Chain:
    """Anneals from a right circuit. `best` is always right too, and never worse than the start."""

    def __init__(self, start: Netlist, problem: Problem, *seeds: int) -> None:
        self.problem = problem
        self._random = random_state(*seeds)
        self._num_inputs = start.num_inputs
        max_size = start.size + start.size // 2 + 16
        self._record = _Record(
            *(Snapshot.of(start, max_size) for _ in range(3)),
            zero_blocks(start.first_gate + max_size + 1, TILE_BLOCKS),
            np.zeros(7, np.int64),
        )
        self._record.best.score[LATENESS] = np.iinfo(np.int64).max
        self._record.counters[BATCH] = 16
        rows = problem.rows
        if len(rows.inputs) == start.num_inputs:
            rows = Rows(
                *(as_blocks(part[:, : SAMPLE_BLOCKS[0] * WORDS_PER_BLOCK]) for part in rows)
            )
        self._graph = Graph.empty(problem, rows, start, max_size)
        self._context = Context.for_graph(self._graph)
        self._spaces = (
            (GateSpace.for_graph(self._graph, problem.xor), None)
            if start.num_pins == 2
            else (None, LutSpace.for_graph(self._graph))
        )
        self.run(0, 0)

    @property
    def best(self) -> Netlist:
        return self._record.best.netlist(self._num_inputs)

    @property
    def current(self) -> Netlist:
        return self._record.current.netlist(self._num_inputs)

    @property
    def score(self) -> tuple[int, ...]:
        """The best circuit's lateness, size and depth: less is better."""
        return tuple(self._record.best.score.tolist())

    @property
    def moves(self) -> int:
        return int(self._record.counters[MOVES])

    def run(self, work: float, temperature: float) -> None:
        _anneal(
            self._graph,
            self._context,
            *self._spaces,
            self._record,
            self.problem.rows,
            self._random,
            int(work),
            float(temperature),
        )


@kernel
def _anneal(
    graph: Graph,
    context: Context,
    gate_space: GateSpace | None,
    lut_space: LutSpace | None,
    record: _Record,
    all_rows: Rows,
    random: Words,
    work: int,
    temperature: float,
) -> None:
    trial, current, best, tile, counters = record
    sampled = all_rows.on.shape[1] > graph.rows.on.shape[1]
    end, stale, batch = counters[WORK] + work, True, 0
    while True:
        if stale:
            restore(graph, current)
        for done in range(batch):
            size = graph.num_nodes[0] - graph.first_gate
            if size == 0 or counters[WORK] >= end or (size < best.score[SIZE] and 16 * done > size):
                break
            opened = open_gate(graph, context, graph.first_gate + random_below(random, size))
            if gate_space is not None:  # numba compiles only the branch whose space is given
                changed = gate_move(graph, context, opened, gate_space, random, temperature)
            if lut_space is not None:
                changed = lut_move(graph, context, opened, lut_space, random, temperature)
                counters[WORK] += lut_move_work(graph, opened)
            counters[ACCEPTED] += changed
            counters[MOVES] += 1
            counters[CONE] += opened.cone_size
            counters[WORK] += (
                400
                + (size * (8 + graph.num_blocks) + opened.cone_size * (6 + 3 * graph.num_blocks))
                // 2
            )
        wrong_row = -1
        if sampled:
            save(graph, trial, context.stack)
            wrong_row, num_blocks = find_wrong_row(trial, all_rows, tile, random)
            counters[WORK] += trial.score[SIZE] * num_blocks << len(graph.pins) - 2
        stale = wrong_row >= 0
        if stale:
            copy_row(
                all_rows,
                wrong_row,
                graph.rows,
                counters[FAILURES] % (graph.num_blocks * ROWS_PER_BLOCK),
            )
            counters[FAILURES] += 1
            counters[BATCH] = max(1, counters[BATCH] * 3 // 4)
        else:
            save(graph, current, context.stack)
            if score(graph) < (best.score[LATENESS], best.score[SIZE], best.score[DEPTH]):
                save(graph, best, context.stack)
            counters[BATCH] = min(1000, counters[BATCH] + 1 + counters[BATCH] // 16)
        if counters[WORK] >= end or current.score[SIZE] == 0:
            return
        batch = counters[BATCH]
