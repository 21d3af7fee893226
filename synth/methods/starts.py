"""The circuits that a search starts from, by the method that the user names."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from itertools import zip_longest

from semsynth.errors import LimitError
from semsynth.methods import SEMANTIC, STRUCTURAL, semantic
from semsynth.methods.covers import cover_starts
from semsynth.methods.semantic.sdps import sdps_starts
from semsynth.netlist import Netlist
from semsynth.spec import Spec, Table


@dataclass(frozen=True)
class Starts:
    """Right circuits. `accuracy` is that of a stochastic method before it was completed."""

    netlists: list[Netlist]
    accuracy: float | None = None


def find_starts(
    method: str, spec: Spec, *, xor: bool, seed: int, should_stop: Callable[[], bool]
) -> Starts:
    if method in SEMANTIC:
        run = semantic.run(method, spec.table, xor=xor, seed=seed, should_stop=should_stop)
        return Starts([run.netlist], run.accuracy)
    if method == "cover":
        return Starts(list(cover_starts(spec, xor=xor)))
    if method in STRUCTURAL:
        if found := list(_structural(method, spec.table, xor)):
            return Starts(found)
        raise LimitError(
            f"{spec.source}: --method {method} finds no such structure in it; use auto"
        )
    groups: list[list[Netlist]] = []
    for starts in _all_methods(spec, xor, should_stop):
        if group := list(starts):
            groups.append(group)
        if should_stop():
            break
    # Each method's favourite comes before any method's second choice.
    groups.sort(key=lambda group: group[0].size)
    return Starts([start for rank in zip_longest(*groups) for start in rank if start is not None])


def _all_methods(spec: Spec, xor: bool, should_stop: Callable[[], bool]) -> list[Iterator[Netlist]]:
    """Each method's starts, not yet computed. The first method always has some."""
    if spec.is_wide:
        from semsynth.methods.wide import wide_starts

        listed_starts = partial(_all_structural, xor=xor, should_stop=should_stop)
        return [wide_starts(spec, xor=xor, listed_starts=listed_starts, should_stop=should_stop)]
    structural = [_structural(name, spec.table, xor) for name in STRUCTURAL]
    return [*structural, cover_starts(spec, xor=xor), sdps_starts(spec.table, xor=xor)]


def _all_structural(table: Table, xor: bool, should_stop: Callable[[], bool]) -> Iterator[Netlist]:
    for name in STRUCTURAL:
        if not should_stop():
            yield from _structural(name, table, xor)


def _structural(name: str, table: Table, xor: bool) -> Iterator[Netlist]:
    module = import_module(f"semsynth.methods.{STRUCTURAL[name]}")
    return getattr(module, f"{name.replace('-', '_')}_starts")(table, xor=xor)
