"""Proves one whole design against another, each read from its own files."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from semsynth.backends.proof.designs.equivalence import prove_equal
from semsynth.backends.proof.limit import TimeLimit
from semsynth.backends.proof.written import blaming, time_limit
from semsynth.backends.yosys.synthesis import Synthesised, family_of, synthesised
from semsynth.backends.yosys.wiring import Json, Wiring, is_defined
from semsynth.design.cells.kit import Kit
from semsynth.design.detection import design_source, is_design
from semsynth.design.disputes import refuse_disputes
from semsynth.hdl.pairs import defines, modules_in
from semsynth.hdl.reading import is_module

_STUBS = "stubs.v"


def split_files(paths: Sequence[str], top: str | None) -> tuple[list[str], list[str]]:
    """The reference's files and the other's, which start at the second file to define the top.

    Without one, the other design is the last file.
    """
    owners = [at for at, path in enumerate(paths) if top and defines(path, top)]
    start = owners[1] if len(owners) > 1 else len(paths) - 1
    return list(paths[:start]), list(paths[start:])


def is_reference_a_design(paths: Sequence[str], reading: Mapping[str, Any]) -> bool:
    """`--top` may name only the module of the other side."""
    if not is_module(paths[0]) and not paths[0].lower().endswith(".json"):
        return False
    first, _ = split_files(paths, top := reading.get("top"))
    has_top = top and any(defines(path, top) for path in first)
    return is_design(first, {**reading, "top": top if has_top else None}, None)


def check_designs(
    paths: Sequence[str],
    reading: Mapping[str, Any],
    device: str | None,
    reset: str | None,
    seconds: float,
    kit: Kit | None = None,
) -> tuple[Synthesised, Synthesised]:
    """Raises `Mismatch` unless they are equal. The second may use the first one's modules."""
    from semsynth.design.invariants import find_invariants, named_reset  # which loads numba

    first, second = split_files(paths, reading.get("top"))
    device = device or family_of(design_source(second, {}))
    reference = _read(first, reading, device, kit)
    top = reference.mapped.name
    is_netlist = second[0].lower().endswith(".json")
    shared = [] if is_netlist else _needed([it for it in first if not defines(it, top)], second)
    own = {**reading, "top": top if any(defines(it, top) for it in second) else None}
    candidate = _read(second + shared, {} if is_netlist else own, device, kit, reference.mapped)
    invariants = [*find_invariants(reference, named_reset(reset, reference.mapped))]
    limit = TimeLimit(seconds)
    with time_limit(limit), blaming(", ".join(second)):
        prove_equal(reference.reference, candidate.reference, limit, invariants)
    return reference, candidate


def _needed(others: list[str], own: list[str]) -> list[str]:
    """Those of the other files that define no module which `own` define too."""
    names = {name for path in own for name in modules_in(path)}
    return [
        it for it in others if not it.lower().endswith(".json") and names.isdisjoint(modules_in(it))
    ]


def _read(
    paths: list[str],
    reading: Mapping[str, Any],
    device: str | None,
    kit: Kit | None,
    like: Wiring | None = None,
) -> Synthesised:
    """With the black boxes of the design `like`, which a netlist does not declare again."""
    source = design_source(paths, reading)
    if like and not paths[0].lower().endswith(".json"):
        own = {name for path in paths for name in modules_in(path)}
        stubs = [
            _stub(name, like)
            for name, it in like.modules.items()
            if _is_users_box(like, it) and name not in own
        ]
        files = {**source.files, _STUBS: "".join(stubs).encode()}
        if stubs:
            labels = {**source.labels, _STUBS: like.source.label}
            source = replace(
                source, files=files, netlists=[*source.netlists, _STUBS], labels=labels
            )
    given = kit.synthesised(source, maps=False) if kit else synthesised(source, device, maps=False)
    refuse_disputes(source, given.elaborated)
    return given


def _is_users_box(design: Wiring, module: Json) -> bool:
    return not is_defined(module) and bool(
        design.source.located(module["attributes"].get("src", ""))
    )


def _stub(name: str, design: Wiring) -> str:
    module, cells = design.modules[name], (it["cells"].values() for it in design.modules.values())
    names = {
        it for own in cells for cell in own if cell["type"] == name for it in cell["parameters"]
    }
    ports = ", ".join(
        f"{it['direction']} [{len(it['bits']) - 1}:0] \\{port} "
        for port, it in module["ports"].items()
    )
    parameters = "".join(f" parameter \\{it} = 0;" for it in sorted(names))
    return f"(* blackbox *) module \\{name} ({ports});{parameters} endmodule\n"
