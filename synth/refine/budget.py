"""How much search is left, on which threads, and who is watching."""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from threading import Event
from typing import TypeVar

Item, Outcome = TypeVar("Item"), TypeVar("Outcome")

WORK_PER_SECOND = 1e9  # of one core, roughly: kernels weigh their steps to make it so
SLICE_WORK = 5e7  # the most that a task should do between two looks at the budget


@dataclass
class Monitor:
    """Where a search shows its state, and where it is told to stop early."""

    stage: str = "starting"
    done: float = 0.0  # the fraction of the budget that is spent
    history: list[tuple[float, int, int]] = field(default_factory=list)  # seconds, size, depth
    stop: Event = field(default_factory=Event)
    started: float = field(default_factory=time.perf_counter)

    def report(self, size: int, depth: int) -> None:
        if not self.history or self.history[-1][1:] != (size, depth):
            self.history.append((time.perf_counter() - self.started, size, depth))


@dataclass
class _Meter:
    """Shared by a budget and its parts. `total` is in seconds if timed, and else in work."""

    total: float
    timed: bool
    pool: ThreadPoolExecutor
    jobs: int
    started: float = field(default_factory=time.perf_counter)
    work: float = 0.0
    busy_sec: float = 0.0

    @property
    def spent(self) -> float:
        return time.perf_counter() - self.started if self.timed else self.work

    @property
    def work_per_unit(self) -> float:
        if not self.timed:
            return 1.0
        prior_sec = 0.01  # steadies the first estimates
        return (self.work + prior_sec * self.jobs * WORK_PER_SECOND) / (self.busy_sec + prior_sec)


@dataclass(frozen=True)
class Budget:
    """Work to spend, summed over threads. Only a timed budget depends on the machine."""

    monitor: Monitor
    _meter: _Meter
    _start: float
    _end: float

    @classmethod
    def of(
        cls,
        *,
        work: float = 0,
        seconds: float | None = None,
        jobs: int = 1,
        monitor: Monitor | None = None,
    ) -> "Budget":
        total = work if seconds is None else seconds
        meter = _Meter(total, seconds is not None, ThreadPoolExecutor(jobs), jobs)
        return cls(monitor or Monitor(), meter, 0.0, total)

    @property
    def left(self) -> float:
        """The work that remains: estimated if timed, and 0 once the monitor says stop."""
        if self.monitor.stop.is_set():
            return 0.0
        return max(0.0, self._end - self._meter.spent) * self._meter.work_per_unit

    @property
    def done(self) -> float:
        """The fraction that is spent."""
        return (self._meter.spent - self._start) / (self._end - self._start) if self.left else 1.0

    @property
    def lanes(self) -> int:
        """The fewest tasks to run side by side. Counted work must not depend on the threads."""
        return self._meter.jobs if self._meter.timed else 2

    def part(self, share: float) -> "Budget":
        """That share of what remains. What the part spends, the whole has spent."""
        now = self._meter.spent
        return replace(self, _start=now, _end=now + share * max(0.0, self._end - now))

    def map(
        self, task: Callable[[Item], Outcome], items: Iterable[Item], work: float
    ) -> list[Outcome]:
        """Run tasks on the threads, and charge `work` for them all."""
        meter, started = self._meter, time.perf_counter()
        outcomes = list(meter.pool.map(task, items))
        meter.work += work
        meter.busy_sec += time.perf_counter() - started
        self.monitor.done = min(1.0, meter.spent / meter.total) if meter.total else 1.0
        return outcomes
