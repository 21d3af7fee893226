"""The whole job, proof included, on tables that were made to trip it or that others wrote."""

from pathlib import Path

import pytest

import semsynth

CASES = Path(__file__).parent / "cases"
GATES = {
    "all-dont-care.pla": 1,
    "constant-outputs.pla": 0,
    "default-row.pla": 0,
    "duplicate-and-feedthrough.pla": 1,
    "empty-table.pla": 0,
    "input-order.pla": 1,
    "keyword-names.pla": 0,
    "odd-names.pla": 2,
    "parity-10.pla": 9,
    "tied-covers.pla": 3,
    "type-fr-unlisted.pla": 0,
    "unused-input.pla": 1,
    "wide-40.pla": 39,
    "agreeing-overlap.txt": 1,
    "condensed-cover.csv": 0,
    "wide-words.hex": 0,
}
NUM_BATCHES = 4  # so that parallel workers can share the tables


@pytest.mark.parametrize(("name", "gates"), GATES.items())
def test_tricky_cases_get_their_least_size_in_every_format(tmp_path, name, gates):
    result = semsynth.synthesize(semsynth.read(CASES / name))
    files = result.write(*(tmp_path / f"out.{suffix}" for suffix in ("v", "py", "blif", "aig")))
    assert result.size == gates
    assert all(file.proof for file in files)


@pytest.mark.parametrize("batch", range(NUM_BATCHES))
def test_mcnc_tables_of_up_to_16_inputs_are_proven(shared, batch):
    specs = map(semsynth.read, sorted(shared.glob("data/mcnc/*.pla"))[batch::NUM_BATCHES])
    results = [semsynth.synthesize(spec, effort=0.005) for spec in specs if spec.num_inputs <= 16]
    assert len(results) > 20
    assert all(result.proven for result in results)
