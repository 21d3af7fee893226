"""Which candidates are worth their cost."""

from collections.abc import Sequence

GAIN = 0.97  # a dearer candidate must leave at most this share of a cheaper one's errors


def front(costs: Sequence[int], errors: Sequence[int]) -> list[int]:
    """The candidates, by cost, that make clearly fewer errors than any cheaper one."""
    kept: list[int] = []
    for index in sorted(range(len(costs)), key=lambda index: (costs[index], errors[index])):
        if not kept or errors[index] < GAIN * errors[kept[-1]]:
            kept.append(index)
    return kept
