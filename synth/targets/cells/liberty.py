"""The syntax of a Liberty file: nested groups of attributes.

The parsers on PyPI are either under the GPL or very young, and Yosys does not give out the timing
tables. So this reads the three forms of statement itself.
"""

import gzip
import io
import math
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from semsynth.base.errors import InputError
from semsynth.base.text import printable

MAX_BYTES = 1 << 29
MAX_NESTING = 32

_STRING = r'"[^"\\]*+(?:\\.[^"\\]*+)*+"'
_COMMENT = r"/\*.*?\*/"
_GAP = rf"(?:[\s\\]++|{_COMMENT}|//[^\n]*+)*+"
_BETWEEN = re.compile(rf"(?:{_GAP};)*+{_GAP}", re.DOTALL)
_STATEMENT = re.compile(
    rf"""(?P<name>[\w.]++){_GAP}
    (?: :{_GAP}(?P<value>{_STRING}|(?:[^;\n"{{}}/]|/(?![*/]))++)
      | \((?P<arguments>(?:{_STRING}|{_COMMENT}|[^()"{{}};])*+)\){_GAP}(?P<opens>\{{)? )""",
    re.DOTALL | re.VERBOSE,
)
_CONTINUATION = re.compile(r"\\\s*(\n\s*|$)")
_WORD = re.compile(rf'{_COMMENT}|([^\s,"\\]+)', re.DOTALL)
# These make up most of a file, and mean nothing to synthesis.
_IGNORED = re.compile(r".*(power|current|ccsn|noise|waveform|receiver_cap|ecsm_|ocv_).*")


class Attribute(NamedTuple):
    """`name : text;`, or if it is a list `name (text);`."""

    name: str
    text: str
    is_list: bool
    line: int

    @property
    def words(self) -> list[str]:
        return [word for word in _WORD.findall(self.text) if word]


@dataclass
class Group:
    """`kind (name) { ... }`."""

    kind: str
    title: Attribute
    source: str
    attributes: list[Attribute] = field(default_factory=list)
    groups: list["Group"] = field(default_factory=list)

    @property
    def name(self) -> str:
        return "".join(self.title.words[:1])

    def children(self, kind: str) -> list["Group"]:
        return [group for group in self.groups if group.kind == kind]

    def find(self, name: str) -> Attribute | None:
        return next((it for it in reversed(self.attributes) if it.name == name), None)

    def get(self, name: str, default: str = "") -> str:
        found = self.find(name)
        return found.text.replace("\\", " ").strip('" \t\r\n') if found else default

    def numbers(self, attribute: Attribute) -> list[float]:
        try:
            numbers = [float(word) for word in attribute.words]
        except ValueError:
            numbers = []
        if not numbers or not all(map(math.isfinite, numbers)):
            shown = printable(attribute.text[:40])
            raise self.error(f"{attribute.name} is {shown}, which is not a number", attribute)
        return numbers

    def amount(self, name: str, default: float) -> float:
        """An attribute that cannot be negative."""
        if not (found := self.find(name)):
            return default
        if (number := self.numbers(found)[0]) < 0:
            raise self.error(f"{name} is negative", found)
        return number

    def error(self, cause: str, attribute: Attribute | None = None) -> InputError:
        message = f"{cause}; correct the library, or get a new copy"
        return InputError(message, self.source, (attribute or self.title).line)

    def lines(self, *, without: str = "") -> Iterator[str]:
        """The group in Liberty's syntax again, less its groups of one kind."""
        yield f"{self.kind} ({self.title.text}) {{"
        for name, continued, is_list, _ in self.attributes:
            text = _CONTINUATION.sub(" ", continued)
            yield f"{name} ({text});" if is_list else f"{name} : {text};"
        for group in self.groups:
            for part in group._by_related_pin() if group.kind != without else ():
                yield from part.lines(without=without)
        yield "}"

    def _by_related_pin(self) -> list["Group"]:
        """ABC takes `related_pin : "A B"` for one name, and may then crash for lack of timing."""
        if not (related := self.find("related_pin")) or len(related.words) < 2:
            return [self]
        others = [it for it in self.attributes if it is not related]
        return [
            replace(self, attributes=[related._replace(text=f'"{pin}"'), *others])
            for pin in related.words
        ]


def parse_liberty(data: bytes, source: str) -> Group:
    """The `library` group of a file, which may be compressed with gzip."""
    text = _decompressed(data, source).decode("latin-1").removeprefix("\xef\xbb\xbf")
    root = Group("", Attribute("", "", True, 1), source)
    opened, place, line, counted = [root], 0, 1, 0
    while (place := _BETWEEN.match(text, place).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, place), place
        if text[place] == "}" and len(opened) > 1:
            opened.pop()
            place += 1
            continue
        found = _STATEMENT.match(text, place)
        if not found or len(opened) > MAX_NESTING or (not root.groups and not found["opens"]):
            start = text[place : place + 40].partition("\n")[0].encode("latin-1")
            shown = printable(start.decode(errors="replace").strip())
            raise InputError(f"this is not Liberty's syntax: {shown}", source, line)
        name, value, place = found["name"], found["value"], found.end()
        attribute = Attribute(name, (value or found["arguments"]).strip(), not value, line)
        if name == "include_file":
            raise InputError("include_file is not read; join the files into one", source, line)
        if not found["opens"]:
            opened[-1].attributes.append(attribute)
            continue
        group = Group(name, attribute, source)
        if not _IGNORED.fullmatch(name):
            opened[-1].groups.append(group)
        opened.append(group)
    if len(opened) > 1:
        raise opened[-1].error(f"the file ends inside this {opened[-1].kind} group")
    if [group.kind for group in root.groups] != ["library"]:
        if len(root.groups) > 1:
            raise root.groups[1].error(f"this {root.groups[1].kind} group is outside the library")
        raise InputError("it has no library group, so it is not a Liberty file", source)
    return root.groups[0]


def _decompressed(data: bytes, source: str) -> bytes:
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error):
            raise InputError("its gzip data is damaged; get a new copy", source) from None
    if len(data) > MAX_BYTES:
        cause = f"it has more than {MAX_BYTES >> 20} MB; give the library's NLDM version"
        raise InputError(cause, source)
    return data
