"""An Amaranth component that is synthesised as part of the design that holds it."""

from typing import Any

from amaranth.hdl import Module
from amaranth.lib import wiring

from semsynth.backends.amaranth_source import table_interface
from semsynth.backends.files import StrPath
from semsynth.backends.shaped import wrapped
from semsynth.spec import Spec
from semsynth.synthesis import check_spec, keyword_options, synthesize


class Synthesized(wiring.Component):
    """Has the table's ports from the start, and finds its circuit when it is elaborated.

    The keywords are those of `synthesize`, but the cache is on unless `cache=False`.
    """

    # It has no public attributes, as any name could be a port's.
    def __init__(self, spec: Spec, *, cache: bool | StrPath = True, **options: Any) -> None:
        check_spec(spec)
        super().__init__(_members(spec, keyword_options(options).stages))
        self._spec, self._keywords = spec, {"cache": cache, **options}

    def elaborate(self, platform: Any) -> Module:
        return wrapped(self, synthesize(self._spec, **self._keywords).component())


def _members(spec: Spec, stages: int) -> dict[str, wiring.Member]:
    """The ports that `Result.component` will have."""
    ports = table_interface(spec, stages)
    members = {ports.enable: wiring.In(1, init=1)} if stages else {}
    for flow, group in ((wiring.In, ports.inputs), (wiring.Out, ports.outputs)):
        members |= {it.name: flow(it.width if it.shape is None else it.shape) for it in group}
    return members
