"""Gives a component's ports shapes, such as enums and structs, that a file cannot import."""

from collections.abc import Mapping
from typing import Any

from amaranth.hdl import Module, Value
from amaranth.lib import wiring


class Shaped(wiring.Component):
    """`inner`, with each port named in `shapes` seen as that shape, of the same width."""

    def __init__(self, inner: wiring.Component, shapes: Mapping[str, Any]) -> None:
        self._inner = inner
        members = inner.signature.members
        super().__init__({**members, **{name: members[name].flow(shapes[name]) for name in shapes}})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.logic = self._inner
        for name, member in self.signature.members.items():
            outer, inner = Value.cast(getattr(self, name)), getattr(self._inner, name)
            m.d.comb += inner.eq(outer) if member.flow == wiring.In else outer.eq(inner)
        return m
