"""A shrunk design, and what can be done with it."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePath

from semsynth import backends
from semsynth.backends.proof.designs.equivalence import Invariant, prove_equal
from semsynth.backends.proof.limit import Progress, TimeLimit
from semsynth.backends.proof.written import WrongOutput, time_limit
from semsynth.backends.writers import design_files
from semsynth.backends.yosys.module import Mismatch
from semsynth.backends.yosys.synthesis import Synthesised
from semsynth.backends.yosys.wiring import Wiring
from semsynth.base.errors import InputError, LimitError
from semsynth.base.files import StrPath
from semsynth.base.text import STANDARD_OUTPUT
from semsynth.design.census import Census
from semsynth.markup import Block
from semsynth.options import Options


@dataclass(eq=False)
class ShrunkDesign:
    """`counts` and `usual` say what it is made of, and what the usual flow's result is."""

    given: Synthesised
    options: Options
    design: Wiring
    invariants: Sequence[Invariant]
    interrupted: bool
    stage_seconds: Mapping[str, float]
    command: str = ""
    proven: bool = False
    _texts: dict[str, bytes] = field(default_factory=dict)

    @cached_property
    def counts(self) -> Census:
        return Census.of(self.design)

    @cached_property
    def usual(self) -> Census:
        return Census.of(self.given.usual)

    @property
    def size(self) -> int:
        """LUTs, or two-input gates."""
        return self.counts.size

    @property
    def depth(self) -> int:
        return self.counts.depth

    @property
    def is_behind(self) -> bool:
        """Whether it is larger or deeper than the usual flow's, though that was not asked for."""
        bounds, options = self.usual.limits, self.options
        asked = options.max_delay if options.liberty else options.max_depth
        is_deeper = any(it > bounds.get(clock, it) for clock, it in self.counts.limits.items())
        is_larger = self.counts.cost > self.usual.cost
        return (is_larger and asked in ("default", "none")) or (is_deeper and asked == "default")

    @property
    def unit(self) -> str:
        return f"LUT{self.options.lut_pins}" if self.options.lut_pins else "gate"

    def refuse_if_late(self) -> None:
        if self.options.depth.excludes(self.depth):
            raise LimitError(
                f"{self.design.source.label}: no design within --max-depth "
                f"{self.options.max_depth} was found; the shallowest has {self.depth} levels. "
                "Allow that many, or give --max-depth min"
            )

    def facts(self) -> list[tuple[str, str]]:
        """Rows of the summary that follow the sizes."""
        if len(self.counts.depths) < 2:
            return []
        usual, depths = self.usual.depths, self.counts.depths.items()
        return [("Levels", ", ".join(f"{k} {it} (Yosys {usual.get(k, 0)})" for k, it in depths))]

    def fields(self) -> dict[str, object]:
        """What its target adds to the JSON report."""
        return {}

    def sections(self) -> list[Block]:
        """What its target adds to the page."""
        return []

    def write(self, *paths: StrPath) -> None:
        """Write `.v` or `.json` files, proving their text first."""
        check_destinations(paths, self.design.source.paths)
        backends.write_atomically({path: self.prepare(suffix_of(path)) for path in paths})

    def prepare(self, suffix: str, progress: Progress | None = None) -> bytes:
        """The text of a file with this suffix, read back and proven unless that was declined."""
        if suffix not in self._texts:
            limit = TimeLimit(self.options.proof_time, progress)
            named = _renamed(self.design, self.options.name)
            text = design_files.rendered(named, suffix, self._header(suffix), None)
            if self.options.prove:
                with time_limit(limit):
                    self._prove(text, suffix, named, limit)
            self._texts[suffix], self.proven = text, self.options.prove
        return self._texts[suffix]

    def _prove(self, text: bytes, suffix: str, like: Wiring, limit: TimeLimit) -> None:
        try:
            written = design_files.read_back(text, suffix, like, limit.left)
            prove_equal(self.given.reference, written, limit, self.invariants, self.given.mapped)
        except Mismatch as mismatch:
            raise WrongOutput(
                f"{like.source.label}: the result failed its proof, so nothing was written. This "
                f"is a fault in semsynth; please report it.\n  {mismatch}"
            ) from None

    def _header(self, suffix: str) -> list[str]:
        source, name = self.design.source, self.options.name or self.design.name
        files = ", ".join(PurePath(source.labels[it]).name for it in source.netlists)
        lines = [f"Generated by semsynth from {files}: {self.counts.described(self.unit)}."]
        if self.command:
            lines.append(f"Regenerate with: {self.command} -o {name}_small{suffix}")
        if self.interrupted:
            lines.append("The search was interrupted, so that will give another circuit.")
        for port, level in dict.fromkeys(it.reset for it in self.invariants if it.reset):
            lines.append(
                f"At first, {port} must be {level} for one clock edge more than its source needs."
            )
        return lines

    def __repr__(self) -> str:
        status = "proven" if self.proven else "not proven"
        return f"<ShrunkDesign {self.design.name}: {self.counts.described(self.unit)}, {status}>"


def _renamed(design: Wiring, name: str | None) -> Wiring:
    if not name or name == design.name:
        return design
    if not (name.isascii() and name.isidentifier()) or name in design.modules:
        raise InputError(f"--name is {name!r}; give a plain name that no module of the design has")
    modules = {name if old == design.name else old: it for old, it in design.modules.items()}
    return replace(design, name=name, modules=modules)


def suffix_of(path: StrPath) -> str:
    suffix = ".v" if path == STANDARD_OUTPUT else PurePath(path).suffix.lower()
    if suffix not in design_files.SUFFIXES:
        raise InputError("a whole design is written as .v or .json", os.fspath(path))
    return suffix


def check_destinations(paths: Iterable[StrPath], sources: Sequence[str]) -> None:
    for path in paths:
        suffix_of(path)
        if path != STANDARD_OUTPUT:
            backends.check_writable(path, *sources)
