"""A chart's axis: round ticks that enclose the values, and where a value falls between them."""

import math
from collections.abc import Collection

STEPS = (1, 2, 5, 10)  # times a power of ten
MAX_INTERVALS = 6  # between the least value and the greatest
LEAST_SPREAD = 1e-8  # relative; closer values would get equal labels, or even equal ticks


class Axis:
    def __init__(self, values: Collection[float], *, log: bool = False) -> None:
        self._log = log
        scaled = [self._scaled(value) for value in values] or [0]
        low, high = min(scaled), max(scaled)
        spread = 0 if math.isclose(low, high, rel_tol=LEAST_SPREAD) else high - low
        rough = (spread or abs(high) or 1) / MAX_INTERVALS
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in STEPS if power * factor >= rough)
        if log or all(float(value).is_integer() for value in values):
            step = max(step, 1)
        first = math.floor(low / step)
        self._ticks = [step * k for k in range(first, max(math.ceil(high / step), first + 1) + 1)]

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """Each tick's value and label."""
        values = [10**tick if self._log else tick for tick in self._ticks]
        return [(value, f"{value:,.10g}") for value in values]

    def percent(self, value: float) -> float:
        """How far along the axis the value lies."""
        first, last = self._ticks[0], self._ticks[-1]
        return round(100 * (self._scaled(value) - first) / (last - first), 2)

    def _scaled(self, value: float) -> float:
        """A logarithmic axis is for counts, and shows 0 at 1."""
        return math.log10(max(value, 1)) if self._log else value
