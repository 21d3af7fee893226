"""Chooses the mapping that a design's search starts from."""

import zlib
from contextlib import suppress

import numpy as np

from semsynth.backends.proof.designs.equivalence import prove_equal
from semsynth.backends.proof.designs.matching import matched_boxes
from semsynth.backends.proof.limit import TimeLimit
from semsynth.backends.yosys.module import Mismatch
from semsynth.backends.yosys.synthesis import UNNAMED, Synthesised, renamed
from semsynth.backends.yosys.wiring import Wiring
from semsynth.design.census import size_of
from semsynth.design.invariants import Transitions
from semsynth.design.timing import Constraints, clock_names
from semsynth.netlist.simulate import simulate

PROOF_SECONDS, PROOF_SECONDS_PER_GATE = 30, 5e-3
SIGNATURE_WORDS = 64


def first_mapping(given: Synthesised, constraints: Constraints) -> Wiring:
    """The usual one, unless that with a shared shifter is smaller, no later and proven.

    Yosys may have used a freedom that the reference lacks, such as a `case` with several matches.
    """
    usual = given.mapped
    if given.shared and size_of(given.shared) < size_of(usual):
        with suppress(Mismatch, TimeoutError):
            design = _named_like(usual, given.shared)
            if constraints.excess(design) <= constraints.excess(usual):
                limit = TimeLimit(PROOF_SECONDS + PROOF_SECONDS_PER_GATE * len(design.gates))
                prove_equal(given.reference, design, limit, paths_like=usual)
                return design
    return usual


def _named_like(usual: Wiring, design: Wiring) -> Wiring:
    """Raises `Mismatch` unless the two have the same boxes and clocks."""
    design = renamed(design, matched_boxes(usual, design))
    unnamed = (sorted(_signatures(it).items(), key=lambda it: it[1]) for it in (design, usual))
    design = renamed(design, {own: name for (own, _), (name, _) in zip(*unnamed, strict=False)})
    own, wanted = (({*it.boxes}, {*clock_names(it).values()}) for it in (design, usual))
    if own != wanted:
        raise Mismatch("it has other flip-flops or clocks")
    return design


def _signatures(design: Wiring) -> dict[str, bytes]:
    """The next values of the flip-flops that Yosys has added, on rows that go by others' names."""
    names = [it for it in design.registers if it.startswith(UNNAMED)]
    if not names:
        return {}
    labels = {it.net: repr(it.key).encode() * (it.cell not in names) for it in design.sources}
    rows = [np.random.PCG64(zlib.crc32(it)).random_raw(SIGNATURE_WORDS) for it in labels.values()]
    following = simulate(
        Transitions(design).of([design.registers[it] for it in names]), np.array(rows)
    )
    return {name: it.tobytes() for name, it in zip(names, following[1 + len(names) :], strict=True)}
