"""How kernels are compiled, and their disk cache, tried on code of the test's own."""

import importlib
import sys
from collections import namedtuple

import numba
import numpy as np
import pytest
from llvmlite.ir import LiteralStructType
from numba.core.datamodel import default_manager

from semsynth.anneal.graph import SIZE, Snapshot
from semsynth.anneal.problem import Rows
from semsynth.base.kernel import inlined

MODULE = """
from semsynth.base.kernel import kernel
from constants import STEP

@kernel
def stepped(number):
    return number + STEP
"""


@pytest.fixture
def imported(tmp_path, monkeypatch):
    """Imports the kernel afresh, with a value for its constant."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "stepping.py").write_text(MODULE)

    def load(step):
        (tmp_path / "constants.py").write_text(f"STEP = {step}")
        importlib.invalidate_caches()
        for name in "constants", "stepping":
            monkeypatch.delitem(sys.modules, name, raising=False)
        return importlib.import_module("stepping").stepped

    return load


def test_a_constant_from_a_file_without_kernels_is_seen_to_change(imported):
    assert [imported(step)(10) for step in (1, 2)] == [11, 12]


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize("share", [0, 0.5])
def test_a_damaged_cache_file_is_rebuilt(imported, tmp_path, pattern, share):
    imported(1)(10)
    (file,) = tmp_path.rglob(pattern)
    file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
    assert imported(1)(10) == 11
    again = imported(1)
    assert again(10) == 11 and again.stats.cache_hits


def test_a_step_reads_and_replaces_the_records_that_it_is_given():
    @inlined
    def last_input(rows, other, swaps):
        for _ in range(swaps):
            rows, other = other, rows
        return rows.inputs[-1, 0]

    @inlined
    def size_and_input(snapshot, rows, other):
        return snapshot.score[SIZE], last_input(rows, other, snapshot.score[SIZE])

    caller = numba.njit(lambda *records: size_and_input(*records))
    rows, other = (Rows(*np.full((3, 2, 1), it, np.uint64)) for it in (5, 7))
    for size, wanted in (2, 5), (3, 7):
        snapshot = Snapshot(*[np.zeros(1)] * 3, np.array([0, 0, 0, size], np.int32))
        assert caller(snapshot, rows, other) == (size, wanted)


def test_only_our_records_are_passed_as_one_argument():
    def arguments(record_class):
        record = record_class(np.zeros(1), np.zeros(1), np.zeros(1), 0)
        return default_manager[numba.typeof(record)].get_argument_type()

    assert isinstance(arguments(Snapshot), LiteralStructType)
    assert len(arguments(namedtuple("Theirs", "a b c d"))) == 4
