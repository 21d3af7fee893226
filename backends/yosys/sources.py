"""A netlist's files, gathered under plain names for a Yosys that runs in another folder."""

import codecs
import io
import os
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from semsynth.backends.writers.instances import cell_models
from semsynth.backends.yosys import elaboration, verilog_text
from semsynth.base.errors import InputError
from semsynth.base.files import StrPath, read_bytes
from semsynth.targets.luts.devices import DEVICES

VERILOG = ".v", ".sv"
SUFFIXES = *VERILOG, ".blif", ".aig", ".aag", ".il"
JSON = ".json"  # Yosys's own, which is always read as a whole design
_MACROS = "macros.v"
_BYTES = "latin-1"  # a character for each byte, so that any text comes back as it was
_PLACE = re.compile(r"(?:n\d+/)?((?:s\d+/(?:_/)*)?file\d+\.\w+)(?::(\d+))?")


@dataclass(frozen=True)
class NetlistSource:
    """`files` holds the `netlists` and all that they read. `labels` name the texts to the user."""

    files: Mapping[str, bytes]
    netlists: Sequence[str]
    labels: Mapping[str, str]
    top: str | None = None
    clocked: bool = False
    libraries: Sequence[str] = ()  # Verilog or Liberty files that define its cells
    shapes: Mapping[str, Any] = field(default_factory=dict)  # of an Amaranth component's ports
    is_simulated: bool = False
    parameters: Mapping[str, str] = field(default_factory=dict)  # of the top, as Verilog constants
    data_files: Sequence[str] = ()  # the user's, from which memories are filled

    @classmethod
    def of_text(cls, text: bytes, suffix: str, label: str) -> "NetlistSource":
        name = f"file0{suffix}"
        return cls({name: text}, [name], {name: label})

    @classmethod
    def of_component(cls, component: Any, label: str, platform: Any = None) -> "NetlistSource":
        """An Amaranth component, elaborated; or a `Memory`, whose ports are its read port's."""
        from amaranth.back import rtlil
        from amaranth.hdl import Module
        from amaranth.lib.memory import Memory

        if isinstance(component, Memory):
            ports = [signal for port in component.read_ports for signal in (port.addr, port.data)]
            parent = Module()
            parent.submodules += component
            text, shapes = rtlil.convert(parent, ports=ports, emit_src=False), {}
        else:
            text = rtlil.convert(component, platform=platform, emit_src=False)
            members = component.signature.flatten(component)
            shapes = {"__".join(map(str, path)): member.shape for path, member, _ in members}
        return replace(cls.of_text(text.encode(), ".il", label), top="top", shapes=shapes)

    def with_cells(self, liberty: bytes) -> "NetlistSource":
        """Yosys takes their functions from the text of a Liberty file."""
        files, libraries = {**self.files, "cells.lib": liberty}, [*self.libraries, "cells.lib"]
        return replace(self, files=files, libraries=libraries)

    @property
    def label(self) -> str:
        return ", ".join(self.labels[name] for name in self.netlists)

    @property
    def paths(self) -> list[str]:
        """The user's files, the netlists first."""
        netlists = [self.labels[name] for name in self.netlists]
        return list(dict.fromkeys([*netlists, *self.labels.values(), *self.data_files]))

    @property
    def has_only_bits(self) -> bool:
        """Whether it is BLIF or AIGER, which have no buses, signs or parameters."""
        return not any(name.endswith((*VERILOG, ".il")) for name in self.netlists)

    def line_of(self, pattern: str, suffixes: str | tuple[str, ...] = VERILOG) -> str | None:
        """The first place where such a file, less Verilog's comments, has a regular expression."""
        for name in (it for it in self.labels if it.endswith(suffixes)):
            text = self._text(name)
            code = verilog_text.code_of(text) if name.endswith(VERILOG) else text
            if found := re.search(pattern, code):
                return f"{self.labels[name]}:{text.count(chr(10), 0, found.start()) + 1}"
        return None

    def verilog(self) -> Iterator[tuple[str, str]]:
        """(name, text) of each Verilog file, the included ones too."""
        return ((name, self._text(name)) for name in self.labels if name.endswith(VERILOG))

    def as_simulated(self) -> "NetlistSource | None":
        """What a simulator makes of it, unless that is sure to be the same."""
        texts = dict(self.verilog())
        if not any(map(verilog_text.may_simulate_differently, texts.values())):
            return None
        macros = verilog_text.macros_of(texts.values())
        files = {
            name: verilog_text.as_simulated(text, macros).encode(_BYTES)
            for name, text in texts.items()
        }
        return replace(self, files={**self.files, **files}, is_simulated=True)

    def located(self, mention: str) -> tuple[str, int] | None:
        """The file and line that Yosys mentions, in a message or in a cell's `src`."""
        found = [place for place in _PLACE.finditer(mention) if place[1] in self.labels]
        return (found[-1][1], int(found[-1][2] or 0)) if found else None

    def place(self, mention: str) -> str:
        """The same, for the user."""
        name, line = self.located(mention) or (self.netlists[0], 0)
        return self.labels[name] + (f":{line}" if line else "")

    def lines(self, name: str) -> list[str]:
        return self._text(name).split("\n")

    def _text(self, name: str) -> str:
        return self.files[name].decode(_BYTES)


def load(
    paths: StrPath | Sequence[StrPath],
    top: str | None = None,
    device: str | None = None,
    *,
    include: Sequence[StrPath] = (),
    define: elaboration.Settings = (),
    param: elaboration.Settings = (),
) -> NetlistSource:
    """Netlist files, with those that they include or fill their memories from.

    With a `device`, they may hold that family's primitives.
    """
    listed = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if not listed:
        raise InputError("give at least one netlist file")
    if device and device not in DEVICES:
        raise InputError(f"--device must be one of {', '.join(DEVICES)}, not {device}")
    for folder in (it for it in include if not Path(it).is_dir()):
        raise InputError("-I needs a folder, and there is none of this name", os.fspath(folder))
    gathered = _Gathered([*map(Path, include)])
    distinct = {os.path.realpath(path): path for path in listed}.values()
    netlists = [gathered.add_netlist(path, number) for number, path in enumerate(distinct)]
    files, libraries = gathered.finished(), list(cell_models(device))
    if macros := elaboration.macros(define):
        files[_MACROS] = elaboration.definitions(macros)
        libraries.append(_MACROS)
    return NetlistSource(
        files,
        netlists,
        gathered.labels,
        top,
        libraries=libraries,
        parameters=elaboration.parameters(param),
        data_files=gathered.data_files,
    )


class _Gathered:
    """Each netlist gets a folder as deep as its own, so that `../` in a string stays inside."""

    def __init__(self, include: list[Path]) -> None:
        self.labels: dict[str, str] = {}
        self.data_files: list[str] = []
        self._include = include
        self._files: dict[str, bytes] = {}
        self._texts: dict[str, str] = {}
        self._included: dict[tuple[str, Path], str] = {}
        self._strings: list[tuple[str, str, Path]] = []  # any of them may name a memory's file

    def add_netlist(self, path: StrPath, number: int) -> str:
        suffix = Path(path).suffix.lower()
        if suffix not in (*SUFFIXES, JSON):
            message = f"a netlist's name must end in one of {', '.join(SUFFIXES)}"
            raise InputError(message, os.fspath(path))
        depth = max(len(place.parts) for place in (Path(path).absolute(), Path.cwd()))
        name = f"s{number}/{'_/' * depth}file{len(self.labels)}{suffix}"
        self.labels[name] = os.fspath(path)
        if suffix in VERILOG:
            self._add_verilog(name, Path(path), [Path(path).parent, *self._include])
        else:
            self._files[name] = read_bytes(path)
        return name

    def _add_verilog(self, name: str, path: Path, folders: list[Path]) -> None:
        local = posixpath.dirname(name)

        def localised(string: str, before: str) -> str:
            written = os.fsdecode(string.encode(_BYTES))
            if not before.endswith("`include"):
                self._strings += [(written, local, folder) for folder in folders]
                return string
            if not (found := _found(written, folders)):
                return string
            if (key := (local, found.resolve())) not in self._included:
                included = self._included[key] = f"{local}/file{len(self.labels)}.v"
                self.labels[included] = str(found)
                self._add_verilog(included, found, [found.parent, *folders])
            return posixpath.basename(self._included[key])

        data = read_bytes(path).removeprefix(codecs.BOM_UTF8)
        text = io.TextIOWrapper(io.BytesIO(data), _BYTES).read()  # with any kind of line end
        self._texts[name] = verilog_text.with_strings(text, localised)

    def finished(self) -> dict[str, bytes]:
        code = "\n".join(map(verilog_text.code_of, self._texts.values()))
        for name, text in self._texts.items():
            kept = verilog_text.without_testbenches(text, code)
            if "$readmem" in code:
                kept = verilog_text.with_strings(kept, self._relative)
            self._files[name] = kept.encode(_BYTES)
        if "$readmem" in code:
            # A parameter may carry a name into another file, whose own strings come first.
            passed = [(it, to, folder) for it, _, folder in self._strings for to in self._locals()]
            for string, local, folder in dict.fromkeys(self._strings + passed):
                name = posixpath.normpath(f"{local}/{string}")
                is_inside = name.startswith(local.partition("/")[0]) and not Path(string).anchor
                if is_inside and (found := _found(string, [folder])):
                    self._files.setdefault(name, read_bytes(found))
                    self.data_files.append(str(found))
        return self._files

    def _relative(self, string: str, _before: str) -> str:
        """Of a memory's possible files, only one with an absolute path needs another name."""
        path = Path(os.fsdecode(string.encode(_BYTES)))
        if not path.is_absolute() or not _found(str(path), []):
            return string
        self.data_files.append(str(path))
        name = f"memory{len(self._files)}.data"
        self._files |= {f"{local}/{name}": read_bytes(path) for local in self._locals()}
        return name

    def _locals(self) -> list[str]:
        return list(dict.fromkeys(map(posixpath.dirname, self._texts)))


def _found(name: str, folders: list[Path]) -> Path | None:
    """Tools differ on whether the source's folder or the working one comes first."""
    beside = next(filter(os.path.isfile, (folder / name for folder in folders)), None)
    here = next(filter(os.path.isfile, [Path(name)]), None)
    if beside and here and read_bytes(beside) != read_bytes(here):
        raise InputError(
            f"{name!r} could be {beside} or ./{here}, which differ; run this in {beside.parent}, "
            "or remove one"
        )
    return beside or here
