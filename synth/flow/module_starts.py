"""The starts of a module: its structure, Yosys's and ABC's circuits, and the tables in it."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

from semsynth.anneal.care import Care
from semsynth.backends.module_spec import ModuleSpec
from semsynth.base.stopping import abandoned_if
from semsynth.flow.usual_rival import UsualRival
from semsynth.hdl.rewritten import rewriting_run
from semsynth.hdl.sharing import shared_starts
from semsynth.hdl.structure import in_basis, structure
from semsynth.hdl.usual import expected_seconds, usual_run
from semsynth.methods.collapsed import collapsed_starts
from semsynth.methods.inner_tables import rebuilt_from_tables
from semsynth.methods.linear import linear_starts
from semsynth.methods.starts import Starts, find_starts
from semsynth.netlist import Builder, Netlist
from semsynth.netlist.basis import XAIG
from semsynth.netlist.simulate import errors
from semsynth.options import Options

STARTS_SHARE = 0.3  # of --time, for which Yosys and ABC are expected to keep the search waiting
USUAL_WAIT_SECONDS = 15  # the same without --time
LEAST_SECONDS = 2  # for ABC, as far as the starts have that long
MAX_REBUILT_GATES = 50_000
MAX_COLLAPSED_GATES = 5000
MAX_EXCESS = 3  # times the size of the module's structure; no larger start catches up
SAMPLED_ROWS = 4096


class ModuleStarts:
    """Making this sets Yosys going, so do that early."""

    def __init__(self, spec: ModuleSpec, options: Options) -> None:
        self._spec, self._options = spec, options
        self.usual: Netlist | None = None  # Yosys's circuit, once it is one of the starts
        self.rival = UsualRival(spec, options, self._is_right)  # if it is too late to be a start
        self._structure = structure(spec)

    @property
    def care(self) -> Care:
        if not self._spec.is_wide:
            return Care(self._spec.table)
        return Care.of_circuit(self._structure.forms[0], self._structure.care)

    def find(self, should_stop: Callable[[], bool]) -> Starts:
        options, forms = self._options, self._structure.forms
        seconds = None if options.time is None else STARTS_SHARE * options.time
        is_mapped = options.lut_pins or options.has_cells

        def outcome(options: Options) -> list[Netlist]:
            """Of the usual flow, unless it would keep the search waiting too long."""
            is_slow = expected_seconds(self._spec, options) > (seconds or USUAL_WAIT_SECONDS)
            return usual_run(self._spec, options).wait(lambda: is_slow or should_stop())

        def elaborated() -> list[Netlist]:
            """Yosys's gates, which from HDL have gained by its rewriting of whole words."""
            if self._spec.origin.has_only_bits:
                return []
            return outcome(Options(time=options.time) if is_mapped else options)

        def is_late() -> bool:
            return should_stop() or time.monotonic() > deadline

        deadline = time.monotonic() + (math.inf if seconds is None else max(seconds, LEAST_SECONDS))
        rewriting = rewriting_run(lambda: (elaborated() or forms)[0], options, seconds)
        starts = [in_basis(form, options.basis).named("the module as written") for form in forms]
        own = min(starts, key=options.basis.cost)
        starts += (it for it in self._rebuilt(own, should_stop) if it.size <= MAX_EXCESS * own.size)
        starts += self._checked([it.named("ABC") for it in rewriting.cut_short(is_late)])
        starts += self._checked(elaborated() if is_mapped else [])
        usual = self._checked(outcome(options))
        self.usual = next(iter(usual), None)
        return Starts(sorted(starts + usual, key=options.basis.cost))

    def _rebuilt(self, own: Netlist, should_stop: Callable[[], bool]) -> list[Netlist]:
        spec, basis, starts = self._spec, self._options.basis, list[Netlist]()
        with abandoned_if(should_stop):
            if own.size <= MAX_REBUILT_GATES:
                starts += self._restructured()
            if not spec.is_wide:
                seed, jobs = self._options.seed, self._options.threads
                found = find_starts(
                    "auto", spec.listed, basis=basis, seed=seed, should_stop=should_stop, jobs=jobs
                )
                starts += found.netlists
            elif own.size <= MAX_COLLAPSED_GATES:
                starts += (it.named("bdd") for it in collapsed_starts(own, basis=basis))
            if own.size <= MAX_REBUILT_GATES and not should_stop():
                rebuilt = rebuilt_from_tables(own, basis, should_stop)
                starts += (
                    [replace(rebuilt, origin="inner tables")] if rebuilt.size < own.size else []
                )
        return starts

    def _restructured(self) -> Iterator[Netlist]:
        module, basis = self._spec.word_level, self._options.basis
        if module:
            yield from (it.named("shared operators") for it in shared_starts(module, basis))
        with_xors = in_basis(self._structure.forms[0], XAIG)
        for start in linear_starts(with_xors, self._options.lut_pins or 2):
            builder = Builder(start.num_inputs, basis=basis)
            yield builder.finish(builder.include(start)).named("shared XORs")

    def _checked(self, netlists: list[Netlist]) -> list[Netlist]:
        return [*filter(self._is_right, netlists)]

    def _is_right(self, netlist: Netlist) -> bool:
        """Yosys spreads an `x` further than the proof does, so its circuit may be wrong."""
        spec = self._spec
        if self._structure.care is None:
            return True
        return not errors(netlist, spec.sampled(SAMPLED_ROWS) if spec.is_wide else spec.table).any()
