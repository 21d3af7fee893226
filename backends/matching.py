"""Finds which port of someone else's netlist is which column of a table.

Inputs and outputs are matched separately: by name where the names agree, as they stand or as one
of our writers would spell them, and by position where no name agrees. Anything between is refused.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from semsynth.backends import amaranth_source, blif, verilog
from semsynth.backends.counterexample import listed
from semsynth.backends.ports import Port, bit_names, grouped, plain_word
from semsynth.backends.readback import Mismatch
from semsynth.errors import InputError
from semsynth.spec import Spec
from semsynth.text import counted

_OUR_NAMINGS = verilog.NAMING, amaranth_source.NAMING, blif.NAMING


@dataclass(frozen=True)
class Matching:
    """For each column, the place of its bit in the netlist. `notes` tell the user of guesses."""

    inputs: list[int]
    outputs: list[int]
    notes: list[str]


def match(
    spec: Spec,
    inputs: Sequence[str],
    outputs: Sequence[str],
    renames: Mapping[str, str] | None = None,
) -> Matching:
    """Match the netlist's bits, such as `a[3]`. `renames` maps table names to netlist names."""
    bits = _renamed({"input": inputs, "output": outputs}, renames or {})
    spelled = [naming.interface(spec) for naming in _OUR_NAMINGS]
    sides = (
        ("input", spec.inputs, [ports.inputs for ports in spelled]),
        ("output", spec.outputs, [ports.outputs for ports in spelled]),
    )
    places, notes = [], []
    for side, columns, spellings in sides:
        found = _by_name([columns, *map(_indexed, spellings)], bits[side])
        if found is None:
            _require_no_names_shared(side, columns, bits[side])
            found = list(range(len(columns)))
            # That format numbers its ports from the least significant, and so do its circuits.
            if spec.format == "truth" and len(grouped(bits[side])) == len(found):
                found.reverse()
            pairs = [f"{name}={bits[side][at]}" for name, at in zip(columns, found, strict=True)]
            notes.append(f"The {side}s were matched by position: {listed(pairs)}.")
        places.append(found)
    return Matching(places[0], places[1], notes)


def _renamed(sides: dict[str, Sequence[str]], renames: Mapping[str, str]) -> dict[str, list[str]]:
    """The netlist's bits under the table's names. A rename is of one bit or of a whole bus."""
    new_names = {theirs: ours for ours, theirs in renames.items()}
    known = {name for bits in sides.values() for bit in bits for name in (bit, _split(bit)[0])}
    if unknown := sorted(new_names.keys() - known):
        raise InputError(f"the port map names {listed(unknown)}, which the netlist does not have")

    def rename(bit: str) -> str:
        port, index = _split(bit)
        return new_names.get(bit, new_names.get(port, port) + index)

    return {side: [rename(bit) for bit in bits] for side, bits in sides.items()}


def _split(bit: str) -> tuple[str, str]:
    name = grouped([bit])[0].name
    return name, bit[len(name) :]


def _indexed(ports: list[Port]) -> list[str]:
    return bit_names(ports, lambda port, place: f"{port.name}[{port.indices[place]}]")


def _by_name(spellings: list[Sequence[str]], bits: list[str]) -> list[int] | None:
    for keys_of in _key_functions():
        place = {key: at for at, key in enumerate(keys_of(bits))}
        for columns in spellings:
            keys = keys_of(columns)
            if len(place) == len(bits) == len(keys) and place.keys() == set(keys):
                return [place[key] for key in keys]
    return None


def _key_functions() -> Iterator[Callable[[Sequence[str]], Sequence[Hashable]]]:
    """From strict to loose: `a[1]` as the lowest bit of its bus equals `a[0]`, `A` or `a_1`."""
    yield lambda bits: bits
    yield _from_zero
    yield lambda bits: list(map(_loose, bits))
    yield lambda bits: list(map(_loose, _from_zero(bits)))


def _from_zero(bits: Sequence[str]) -> list[str]:
    return bit_names(grouped(bits), lambda port, place: f"{port.name}[{place}]", "{}[0]".format)


def _loose(name: str) -> str:
    return plain_word(name).lower()


def _require_no_names_shared(side: str, columns: Sequence[str], bits: list[str]) -> None:
    ours, theirs = grouped(columns), grouped(bits)
    shared = {_loose(port.name) for port in ours} & {_loose(port.name) for port in theirs}
    if not shared and len(columns) == len(bits):
        return
    expected, actual = ([_shown(port) for port in ports] for ports in (ours, theirs))
    lines = [f"its {side}s are not the table's"]
    if len(bits) != len(columns):
        lines[0] += f": it has {counted(len(bits), f'{side} bit')} and the table has {len(columns)}"
    if missing := [port for port in expected if port not in actual]:
        lines.append(f"  only in the table:    {listed(missing)}")
    if extra := [port for port in actual if port not in expected]:
        lines.append(f"  only in the netlist:  {listed(extra)}")
    if len(bits) == len(columns):
        lines.append("  pair them with --map TABLE_NAME=NETLIST_NAME")
    raise Mismatch("\n".join(lines))


def _shown(port: Port) -> str:
    return port.name + verilog.bit_range(port).strip()
