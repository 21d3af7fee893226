"""hdl_out/ holds what the examples give today, so a change in results shows in the diff."""

import doctest
from pathlib import Path

import pytest

import semsynth

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("name", ["seven_segment", "cpu_control", "parity", "aes_sbox"])
def test_the_stored_hdl_is_current(tmp_path, name):
    result = semsynth.synthesize(semsynth.read(ROOT / "examples" / f"{name}.pla"))
    for file in result.write(tmp_path / f"{name}.v", tmp_path / f"{name}.py"):
        stored = ROOT / "hdl_out" / Path(file.path).name
        assert file.text == stored.read_bytes(), "regenerate it with `make -B -C hdl_out`"


def test_the_manuals_python_example_runs(monkeypatch):
    monkeypatch.chdir(ROOT)
    outcome = doctest.testfile("docs/commands.md", module_relative=False)
    assert outcome.attempted > 0
    assert outcome.failed == 0
