import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_every_folder_of_source_is_in_the_wheel():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    folders = {
        ".".join([package, *path.parent.relative_to(ROOT / top).parts])
        for package, top in settings["package-dir"].items()
        for path in (ROOT / top).rglob("*.py")
    }
    assert folders == set(settings["packages"])
