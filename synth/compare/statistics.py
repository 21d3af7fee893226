"""Means and deviations over seeds, and a t-test of each method against the one before it."""

from collections.abc import Sequence
from statistics import mean, stdev
from typing import NamedTuple

from scipy.stats import ttest_ind_from_stats

from semsynth.compare.trials import MEASURES, Entry

SIGNIFICANCE = 0.05


class Statistic(NamedTuple):
    """One measure. `t` is positive if the mean is above the rival's; it needs some deviation."""

    mean: float
    deviation: float | None = None
    t: float | None = None
    p: float | None = None


class Summary(NamedTuple):
    entry: Entry
    rival: str | None
    statistics: dict[str, Statistic]


def statistic(values: Sequence[float], rival: Sequence[float] = ()) -> Statistic:
    """The mean and the sample deviation, and Welch's two-sided test against a rival's values."""
    if len(values) < 2:
        return Statistic(values[0])
    ours = Statistic(mean(values), stdev(values))
    if len(rival) < 2:
        return ours
    theirs = statistic(rival)
    if not ours.deviation and not theirs.deviation:
        return ours._replace(p=float(ours.mean == theirs.mean))
    t, p = ttest_ind_from_stats(*ours[:2], len(values), *theirs[:2], len(rival), equal_var=False)
    return ours._replace(t=float(t), p=float(p))


def summarise(entries: Sequence[Entry]) -> list[Summary]:
    summaries = []
    last: dict[str, Entry] = {}  # for each table, the latest method that ran on it
    for entry in entries:
        rival = last.get(entry.table) if entry.trials and not entry.is_baseline else None
        statistics = {
            name: statistic(entry.values(name), rival.values(name) if rival else ())
            for name in MEASURES
            if entry.values(name)
        }
        summaries.append(Summary(entry, rival.method if rival else None, statistics))
        if entry.trials:
            last[entry.table] = entry
    return summaries
