"""One table on its way through a batch, and what it leaves on disk so that a batch can resume.

Each seed's circuit is cached as it arrives. Once the files are written, a receipt holds their
hashes, under a key made of everything that decides their bytes.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from semsynth import backends
from semsynth.backends.output import Rendered
from semsynth.base.errors import InputError
from semsynth.batch.outcome import Outcome
from semsynth.flow.cache import Cache, Entry, circuit_key, digest, from_entry
from semsynth.flow.result import Result
from semsynth.options import Options
from semsynth.spec import Spec
from semsynth.targets.depth import SHALLOWEST

STATE_FOLDER = ".semsynth"


@dataclass(frozen=True)
class Destination:
    folder: Path
    suffixes: Sequence[str]
    cache: Cache

    @classmethod
    def made(cls, folder: Path, suffixes: Sequence[str]) -> "Destination":
        try:
            (folder / STATE_FOLDER).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"cannot write in this folder: {error.strerror}", str(folder)
            ) from None
        return cls(folder, suffixes, Cache(folder / STATE_FOLDER))


class Item:
    """`best` is the best of the seeds that have ended, and `error` why one of them gave nothing."""

    def __init__(
        self, stem: str, spec: Spec, options: Options, num_seeds: int, destination: Destination
    ) -> None:
        self.stem, self.spec, self._options = stem, _portable(spec), options
        self.seeds = range(options.seed, options.seed + num_seeds)
        self.seeds_left = num_seeds
        self.best: Result | None = None
        self.error: Exception | None = None
        self._seconds, self._cache = 0.0, destination.cache
        self._paths = {it: destination.folder / (stem + it) for it in destination.suffixes}
        in_header = stem, Path(spec.source).name, spec.reading, options.name
        in_files = *in_header, self.spec.shapes, spec.enums
        self._receipt_key = digest(circuit_key(spec, options), num_seeds, in_files, [*self._paths])

    def options(self, seed: int) -> Options:
        return replace(self._options, seed=seed)

    def finished_earlier(self) -> Outcome | None:
        """The outcome of an earlier run, if its files are as it left them."""
        receipt = self._cache.load(self._receipt_key)
        if not receipt or (self._options.prove and not receipt["outcome"]["proven"]):
            return None
        try:
            if receipt["files"] != digest(*map(Path.read_bytes, self._paths.values())):
                return None
        except OSError:
            return None
        return replace(Outcome(**receipt["outcome"]), source=self.spec.source, status="up to date")

    def check_writable(self) -> None:
        for path in self._paths.values():
            backends.check_writable(path, *self.spec.files)

    def recall(self, seed: int) -> Entry | None:
        return self._cache.load(circuit_key(self.spec, self.options(seed)))

    def remember(self, seed: int, entry: Entry) -> None:
        self._cache.save(circuit_key(self.spec, self.options(seed)), entry)

    def consider(self, seed: int, entry: Entry) -> None:
        result = from_entry(entry, self.spec, self.options(seed))
        self.best = min(self.best or result, result, key=_rank)
        self._seconds += entry["seconds"]

    def write(self, rendered: Rendered) -> Outcome:
        """Put the files of the best circuit on disk, and then their receipt."""
        assert self.best
        backends.write_atomically({path: rendered.texts[it] for it, path in self._paths.items()})
        outcome = Outcome(
            self.stem,
            self.spec.source,
            "written",
            inputs=self.spec.num_inputs,
            outputs=self.spec.num_outputs,
            size=self.best.size,
            depth=self.best.depth,
            seed=self.best.options.seed,
            proven=bool(rendered.proofs),
            seconds=round(self._seconds, 3),
        )
        files = digest(*(rendered.texts[suffix] for suffix in self._paths))
        self._cache.save(self._receipt_key, {"files": files, "outcome": asdict(outcome)})
        return outcome


def _rank(result: Result) -> tuple[float, ...]:
    """The seed breaks ties, so that the order of arrival cannot matter."""
    levels = result.finish if result.options.depth == SHALLOWEST else 0
    return levels, result.options.basis.cost(result.netlist), result.depth, result.options.seed


def _portable(spec: Spec) -> Spec:
    """Without the caller's enums and layouts, which a worker cannot import and no file shows."""
    if not spec.shapes:
        return spec
    from amaranth.hdl import Shape

    return replace(spec, shapes={name: Shape.cast(it) for name, it in spec.shapes.items()})
