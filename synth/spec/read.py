"""Reads a table in any format."""

import os

from semsynth.spec.pla import read_pla
from semsynth.spec.source import Source
from semsynth.spec.spec import Spec
from semsynth.spec.truth import read_truth


def read(path: str | os.PathLike[str], *, lsb_first: bool = False) -> Spec:
    """The table in the file at `path`."""
    source = Source.load(os.fspath(path))
    if source.name.endswith(".truth"):
        return read_truth(source)
    return read_pla(source, lsb_first=lsb_first)
