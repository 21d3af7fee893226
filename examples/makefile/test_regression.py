"""`make test` runs this, once it has built the tables."""

import json
from pathlib import Path

import pytest

from semsynth.testing import assert_equivalent

HERE = Path(__file__).parent
GATE_BUDGETS = {"cpu_control": 30, "seven_segment": 24}


def test_the_written_out_control_logic_follows_its_table():
    assert_equivalent(HERE / "rtl/cpu_control.v", HERE.parent / "cpu_control.pla")


@pytest.mark.parametrize(("name", "budget"), GATE_BUDGETS.items())
def test_generated_logic_is_proven_and_within_its_budget(name, budget):
    report = json.loads((HERE / f"build/{name}.json").read_text())
    assert report["proven"]
    assert report["size"] <= budget
