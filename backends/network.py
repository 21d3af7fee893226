"""Parses combinational BLIF and AIGER, as any tool writes them, into named covers."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from semsynth.errors import InputError


@dataclass
class Cover:
    """An OR of `rows` such as `1-0`, over the nets `fanins`; its inverse if `inverted`."""

    fanins: list[str]
    rows: list[str] = field(default_factory=list)
    inverted: bool = False


@dataclass
class Network:
    """`inputs` and `outputs` are (port name, net). `unsupported` is (line, what is there)."""

    inputs: list[tuple[str, str]] = field(default_factory=list)
    outputs: list[tuple[str, str]] = field(default_factory=list)
    covers: dict[str, Cover] = field(default_factory=dict)
    unsupported: tuple[int | None, str] | None = None

    @property
    def port_names(self) -> tuple[list[str], list[str]]:
        return [name for name, _ in self.inputs], [name for name, _ in self.outputs]


def parse_blif(data: bytes, source: str) -> Network:
    """The file's first model."""
    network, cover = Network(), None
    for line, (first, *rest) in _statements(data.decode(errors="replace")):
        if first in (".end", ".exdc"):
            break
        if first in (".inputs", ".outputs"):
            getattr(network, first[1:]).extend((name, name) for name in rest)
        elif first == ".names" and rest:
            if rest[-1] in network.covers:
                network.unsupported = line, f"a second driver for {rest[-1]}"
            cover = network.covers[rest[-1]] = Cover(rest[:-1])
        elif first in (".latch", ".mlatch", ".subckt", ".gate"):
            network.unsupported = line, f"a {first}"
        elif not first.startswith("."):
            row = "".join([first, *rest])
            if cover is None or not re.fullmatch(f"[-01]{{{len(cover.fanins)}}}[01]", row):
                raise InputError("this is not a row of the .names block above it", source, line)
            cover.rows.append(row[:-1])
            cover.inverted = row[-1] == "0"
    return network


def _statements(text: str) -> Iterator[tuple[int, list[str]]]:
    words: list[str] = []
    for number, line in enumerate(text.splitlines(), 1):
        content = line.partition("#")[0].rstrip()
        words += content.removesuffix("\\").split()
        if words and not content.endswith("\\"):
            yield number, words
            words = []


def parse_aiger(data: bytes, source: str) -> Network:
    """Binary or ASCII. A net is called by its variable's number."""
    try:
        return _parse_aiger(io.BytesIO(data), len(data))
    except (ValueError, IndexError):
        raise InputError("this is not an AIGER file, or it is cut short", source) from None


def _parse_aiger(stream: io.BytesIO, size: int) -> Network:
    kind, *counts = stream.readline().split()
    _, num_inputs, num_latches, num_outputs, num_gates, *properties = map(int, counts)
    if kind not in (b"aig", b"aag") or num_inputs > max(size, 1 << 20):
        raise ValueError
    if num_latches or any(properties):
        return Network(unsupported=(None, "latches or properties"))
    is_binary = kind == b"aig"
    inputs = [2 + 2 * k if is_binary else int(stream.readline()) for k in range(num_inputs)]
    outputs = [int(stream.readline()) for _ in range(num_outputs)]
    covers = {"0": Cover([])}
    for index in range(num_gates):
        if is_binary:
            gate = 2 * (1 + num_inputs + index)
            first = gate - _read_number(stream)
            second = first - _read_number(stream)
        else:
            gate, first, second = map(int, stream.readline().split())
        covers[str(gate >> 1)] = _product([first, second])
    covers |= {f"o{index}": _product([literal]) for index, literal in enumerate(outputs)}
    symbols = re.split(r"(?m)^c\r?$", stream.read().decode(errors="replace"))[0]
    names = dict(re.findall(r"(?m)^([io]\d+) (.*\S)", symbols))
    return Network(
        [(names.get(f"i{k}", f"i{k}"), str(literal >> 1)) for k, literal in enumerate(inputs)],
        [(names.get(f"o{k}", f"o{k}"), f"o{k}") for k in range(num_outputs)],
        covers,
    )


def _read_number(stream: io.BytesIO) -> int:
    value = shift = 0
    while (byte := stream.read(1)[0]) & 0x80:
        value, shift = value | (byte & 0x7F) << shift, shift + 7
    return value | byte << shift


def _product(literals: list[int]) -> Cover:
    row = "".join("10"[literal & 1] for literal in literals)
    return Cover([str(literal >> 1) for literal in literals], [row])


PARSERS = {".blif": parse_blif, ".aig": parse_aiger, ".aag": parse_aiger}
