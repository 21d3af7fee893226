import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def test_the_example_of_the_methods_page_runs():
    page = (ROOT / "docs/methods.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    names = {}
    exec(example, names)
    assert names["step"].accuracy == 1


def test_every_block_of_the_papers_page_has_its_experiment(monkeypatch):
    pytest.importorskip("matplotlib")
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    import papers

    experiments = (*papers.thesis.EXPERIMENTS, *papers.slides.EXPERIMENTS)
    blocks = papers.BLOCK.findall((ROOT / "docs/papers.md").read_text(encoding="utf-8"))
    assert blocks == ["run", *(experiment.__name__ for experiment in experiments)]
