"""How much search is left, on which threads, and who is watching."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from threading import Event, Lock
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

WORK_PER_SECOND = 1e9  # of one core, roughly: kernels weigh their steps to make it so
SLICE_WORK = 5e7  # the most that a task should do between two looks at the budget
MIN_SLICES = 24  # of a task, so that its temperature falls smoothly
USUAL_CHAINS = 2
MAX_HISTORY = 200  # points, which is enough for a chart


@dataclass
class Monitor:
    """Where a search shows its state, and where it is told to stop early."""

    stage: str = "Starting"
    done: float = 0.0  # the fraction of the budget that is spent
    best: tuple[int, int] | None = None  # size and depth
    stop: Event = field(default_factory=Event)
    started: float = field(default_factory=time.perf_counter)
    history: list[tuple[float, int]] = field(default_factory=list)  # seconds and size
    stage_seconds: dict[str, float] = field(default_factory=dict)
    rest: tuple[int, int] | None = (
        None  # if a part is searched: the size of the rest, and the depth
    )
    _lock: Lock = field(default_factory=Lock)

    def report(self, size: int, depth: int) -> None:
        if self.rest:
            size, depth = size + self.rest[0], self.rest[1]
        self.best = size, depth
        points = self.history
        with self._lock:
            points.append((time.perf_counter() - self.started, size))
            if len(points) > MAX_HISTORY:  # drop the point that hides the least change
                del points[min(range(1, MAX_HISTORY), key=lambda k: _change(points, k))]

    @contextmanager
    def timed(self, stage: str) -> Iterator[None]:
        """Show a stage of the job, and add to the time that it has taken."""
        self.stage, self.done, started = stage[0].upper() + stage[1:], 0, time.perf_counter()
        yield
        seconds = time.perf_counter() - started
        self.stage_seconds[stage] = self.stage_seconds.get(stage, 0) + seconds


def _change(points: list[tuple[float, int]], index: int) -> int:
    before, size, after = (size for _, size in points[index - 1 : index + 2])
    return abs(before - size) + abs(size - after)


@dataclass
class _Meter:
    """Shared by a budget and its parts. If it is timed, work passes with the clock."""

    total: float
    timed: bool
    jobs: int
    lanes: int
    started: float = field(default_factory=time.perf_counter)
    charged: float = 0.0

    @property
    def spent(self) -> float:
        seconds = time.perf_counter() - self.started
        return seconds * self.jobs * WORK_PER_SECOND if self.timed else self.charged


@dataclass(frozen=True)
class Budget:
    """Work to spend, summed over threads. Only a timed budget depends on the machine."""

    monitor: Monitor
    _meter: _Meter
    _end: float

    @classmethod
    def of(
        cls,
        *,
        work: float = 0,
        seconds: float | None = None,
        jobs: int = 1,
        chains: int | None = None,
        monitor: Monitor | None = None,
    ) -> "Budget":
        """`work` is for the usual two chains, and any others get as much each.

        Only a timed budget has a chain for each thread by default, as counted work must not depend
        on the threads.
        """
        if seconds is None:
            lanes = chains or USUAL_CHAINS
            total = work * lanes / USUAL_CHAINS
        else:
            lanes = chains or max(USUAL_CHAINS, jobs)
            jobs = min(jobs, lanes)
            total = seconds * jobs * WORK_PER_SECOND
        return cls(monitor or Monitor(), _Meter(total, seconds is not None, jobs, lanes), total)

    @property
    def left(self) -> float:
        """The work that remains, which is 0 once the monitor says stop."""
        return 0.0 if self.monitor.stop.is_set() else max(0.0, self._end - self._meter.spent)

    def is_over(self) -> bool:
        """Whether to cut short even the steps that are not charged: time is up, or on request."""
        return self.monitor.stop.is_set() or (self._meter.timed and not self.left)

    @property
    def lanes(self) -> int:
        """How many tasks to run side by side."""
        return self._meter.lanes

    def part(self, share: float = 1.0, *, at_most: float = math.inf) -> "Budget":
        """That share of what remains. What the part spends, the whole has spent."""
        return replace(self, _end=self._meter.spent + share * min(at_most, self.left))

    def map(
        self, task: Callable[[Item], Outcome], items: Iterable[Item], work: float
    ) -> list[Outcome]:
        """Run tasks on the threads, and charge `work` for them all."""
        with ThreadPoolExecutor(self._meter.jobs) as pool:
            try:
                outcomes = list(pool.map(task, items))
            except BaseException:
                self.monitor.stop.set()  # or leaving the pool would wait for the whole budget
                raise
        self._meter.charged += work
        self._show(0)
        return outcomes

    def spend(self, work: float) -> bool:
        """Charge for a step on one thread, while the others wait. False if nothing is left."""
        self._meter.charged += work * self.lanes
        self._show(0)
        return self.left > 0

    def slices(self, work: float) -> Iterator[tuple[float, float]]:
        """For a task that has `work`: how much to do next, and the fraction that is done."""
        meter, step = self._meter, min(SLICE_WORK / 2, work / MIN_SLICES)
        start, counted = meter.spent, 0.0
        while self.left:
            done = (meter.spent - start) / meter.jobs if meter.timed else counted
            if done + step / 2 >= work:
                return
            yield step, done / work
            counted += step
            self._show(0 if meter.timed else counted * self.lanes)

    def _show(self, uncharged: float) -> None:
        spent = (self._meter.spent + uncharged) / (self._meter.total or 1)
        self.monitor.done = min(1.0, max(self.monitor.done, spent))
