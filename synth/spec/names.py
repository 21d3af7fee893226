"""Port names that a file leaves out or repeats."""

from collections import Counter
from collections.abc import Sequence

from semsynth.spec.source import Source, quote
from semsynth.spec.spec import bus


def default_names(name: str, width: int, lsb_first: bool) -> tuple[str, ...]:
    """The names of unnamed columns, from left to right."""
    return bus(name, width)[:: -1 if lsb_first else 1]


def refuse_repeats(names: Sequence[str], noun: str, source: Source, line: int | None) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise source.error(f"{count} {noun} are named {quote(name)}; rename them", line)
