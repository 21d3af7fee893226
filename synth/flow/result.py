"""A synthesised circuit, and what can be done with it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import TYPE_CHECKING

from semsynth import backends, baselines, report
from semsynth.backends.proof.equivalence import Progress
from semsynth.base.files import StrPath
from semsynth.baselines import Baseline
from semsynth.netlist import Netlist
from semsynth.options import Options, command_line
from semsynth.spec import Spec

if TYPE_CHECKING:
    from amaranth.lib.wiring import Component


@dataclass(eq=False)
class Result:
    """`accuracy` is that of a stochastic method's own circuit, if it had to be completed.

    `history` has the search's seconds and sizes. `command` repeats the run, if that is not the main
    job on the table's file.
    """

    spec: Spec
    options: Options
    netlist: Netlist
    accuracy: float | None = None
    interrupted: bool = False
    proof: backends.Proof | None = None
    history: Sequence[tuple[float, int]] = ()
    stage_seconds: Mapping[str, float] = field(default_factory=dict)
    command: str = ""
    remarks: Sequence[str] = ()  # for the header of each file
    extras: report.Extras = field(default_factory=report.Extras)

    @property
    def size(self) -> int:
        """Two-input gates, LUTs or cells."""
        return self.design.size

    @property
    def depth(self) -> int:
        return self.netlist.depth

    @property
    def finish(self) -> int:
        """What `max_depth` bounds: the level of the last output after any `arrival`; or ps."""
        return self.netlist.delay_after(self.options.arrival_levels(self.spec.inputs))

    @property
    def area(self) -> float | None:
        """Of library cells, in the library's unit."""
        cells = self.design.library_cells
        return cells.area if cells else None

    @property
    def delay(self) -> float | None:
        """Of library cells, in ns."""
        cells = self.design.library_cells
        return cells.nanoseconds if cells else None

    @property
    def proven(self) -> bool:
        return self.proof is not None

    @property
    def design(self) -> backends.Design:
        spec, options, command = self.spec, self.options, self.command
        if not command and spec.reading is not None:
            command = command_line(spec.sources, {**spec.reading, **options.chosen()})
        name = options.name or spec.name or PurePath(spec.source).stem
        return backends.Design(
            spec,
            self.netlist,
            name,
            command,
            options.stages,
            options.device,
            self.interrupted,
            self.remarks,
            initial=backends.initial_bits(spec, options.init) if options.registered else (),
        )

    def prove(self, *, progress: Progress | None = None) -> None:
        """Prove the circuit's Verilog against the table."""
        self.proof = backends.prove(self.design, seconds=self.options.proof_time, progress=progress)

    def write(self, *paths: StrPath, testbench: StrPath | None = None) -> list[backends.Written]:
        """Write files in the formats that their suffixes name, proving their text first."""
        files = self.prepare(*paths, testbench=testbench)
        backends.write_atomically(backends.for_disk(files))
        return files

    def prepare(
        self, *paths: StrPath, testbench: StrPath | None = None, progress: Progress | None = None
    ) -> list[backends.Written]:
        """What `write` would put on disk."""
        files = backends.prepare(
            self.design,
            paths,
            prove=self.options.prove,
            testbench=testbench,
            seconds=self.options.proof_time,
            progress=progress,
        )
        self.proof = next((file.proof for file in files if file.proof), self.proof)
        return files

    def component(self) -> "Component":
        """A new Amaranth component with the table's ports."""
        return backends.component(self.design)

    def write_report(self, *paths: StrPath) -> None:
        """Write `.json` or `.html` reports. This runs Espresso or Yosys for the baselines."""
        for path in paths:
            report.renderer(path)
            backends.check_writable(path, *self.spec.files)
        record = self.record(baselines.start(self.spec, self.options).result(baselines.GRACE_SEC))
        backends.write_atomically({path: report.render(record, path) for path in paths})

    def record(
        self, sizes: Mapping[str, Baseline] | None = None, files: Sequence[backends.Written] = ()
    ) -> report.Record:
        """The facts for a report, with the baselines' `sizes` and the `files` written."""
        return report.Record(
            design=self.design,
            options=self.options,
            proof=self.proof,
            accuracy=self.accuracy,
            history=self.history,
            extras=self.extras,
            stage_seconds=self.stage_seconds,
            baselines=sizes or {},
            files=files,
        )

    def _repr_html_(self) -> str:
        return report.notebook_cell(self.record())

    def __repr__(self) -> str:
        status = "proven" if self.proven else "not proven"
        return f"<Result for {self.spec.source}: {self.design.cost}, {status}>"
