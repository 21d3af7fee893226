"""Proves the very text of our own files against their table."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from semsynth.backends import amaranth_source, yosys
from semsynth.backends.circuit import Circuit
from semsynth.backends.counterexample import digits_at, table_difference
from semsynth.backends.design import Design
from semsynth.backends.equivalence import (
    DEFAULT_SECONDS,
    Budget,
    Progress,
    against_table,
)
from semsynth.backends.evaluate import Clocking, Net, Value, evaluate
from semsynth.backends.formats import FORMATS, render
from semsynth.backends.ports import Interface, Port
from semsynth.backends.readback import Mismatch, Module, Source, Unreadable, read_back
from semsynth.errors import LimitError, SemsynthError
from semsynth.spec import Spec


@dataclass(frozen=True)
class Proof:
    method: str
    seconds: float


class WrongOutput(SemsynthError):
    """A file of our own failed its proof."""

    exit_status = 3


def prove(
    design: Design,
    suffix: str = ".v",
    *,
    seconds: float = DEFAULT_SECONDS,
    progress: Progress | None = None,
) -> Proof:
    """Prove the design as written in one format. Raises `LimitError` after `seconds`."""
    texts = [(design, suffix, render(design, suffix))]
    return prove_texts(texts, seconds=seconds, progress=progress)[0]


def prove_texts(
    texts: Sequence[tuple[Design, str, bytes]],
    *,
    seconds: float = DEFAULT_SECONDS,
    progress: Progress | None = None,
) -> list[Proof]:
    """Prove many (design, suffix, text), which one run of Yosys reads. Any failure raises."""
    budget, methods = Budget(seconds, progress), []
    yosys.warm_up()  # Amaranth elaborates meanwhile
    sources = [_source(*text) for text in texts]
    try:
        with time_limit(budget), contextlib.closing(read_back(sources, budget.left)) as modules:
            for (design, suffix, _), source, module in zip(texts, sources, modules, strict=True):
                with blaming(source.label):
                    methods.append(_prove_module(design, suffix, module, budget))
    except (Mismatch, Unreadable) as error:
        raise WrongOutput(
            f"the proof failed, so nothing was written. This is a bug in semsynth.\n{error}"
        ) from error
    return [Proof(method, budget.spent / len(texts)) for method in methods]


def hold_to_table(spec: Spec, circuit: Circuit, outputs: Sequence[Value], budget: Budget) -> str:
    """The name of the method that proved the outputs right. Raises `Mismatch` if they are not."""
    method, point = against_table(spec, circuit, outputs, budget)
    if point is not None:
        raise Mismatch(table_difference(spec, point, digits_at(circuit, outputs, point)))
    return method


@contextlib.contextmanager
def time_limit(budget: Budget) -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise LimitError(
            f"the proof did not finish in {budget.seconds:g} s; allow more with --proof-time"
        ) from None


@contextlib.contextmanager
def blaming(label: str) -> Iterator[None]:
    """Put a netlist's name in front of what is wrong with it."""
    try:
        yield
    except Mismatch as error:
        raise Mismatch(f"{label}: {error}") from None


def _source(design: Design, suffix: str, text: bytes) -> Source:
    label = design.identifier + suffix
    if suffix == ".py":
        from amaranth.back import rtlil

        component = amaranth_source.instantiate(text, amaranth_source.class_name(design))
        text, suffix = rtlil.convert(component, emit_src=False).encode(), ".il"
    return Source(text, suffix, label, clocked=design.stages > 0)


def _prove_module(design: Design, suffix: str, module: Module, budget: Budget) -> str:
    interface_of = FORMATS[suffix].interface
    if interface_of is None:
        raise ValueError(f"Yosys does not read {suffix} files")
    interface, ports = interface_of(design), dict(module["ports"])
    inputs = _take(ports, interface.inputs, "input")
    outputs = _take(ports, interface.outputs, "output")
    clocking = _clocking(ports, interface, design.stages) if design.stages else None
    if ports:
        raise Mismatch(f"it has an extra port {next(iter(ports))}")
    circuit = Circuit(len(inputs))
    values = evaluate(module, circuit, inputs, outputs, clocking)
    return hold_to_table(design.spec, circuit, values, budget)


def _take(ports: dict[str, dict], expected: list[Port], direction: str) -> list[Net]:
    """Remove the expected ports from `ports`, and return the net of each column."""
    nets: dict[int, Net] = {}
    for port in expected:
        # Yosys marks a name that starts with a digit by a backslash.
        found = ports.pop(port.name, None) or ports.pop(f"\\{port.name}", None)
        if not found or (found["direction"], len(found["bits"])) != (direction, port.width):
            raise Mismatch(f"it has no {port.width}-bit {direction} {port.name}")
        nets.update(zip(port.columns, found["bits"], strict=True))
    return [nets[column] for column in sorted(nets)]


def _clocking(ports: dict[str, dict], interface: Interface, latency: int) -> Clocking:
    """Amaranth adds a reset that no register may use, and no clock if there is no register."""
    ports.pop("rst", None)
    clock, enable = (
        _take(ports, [Port(name, (0,))], "input")[0] if name in ports else "x"
        for name in (interface.clock, interface.enable)
    )
    return Clocking(clock, enable, latency)
