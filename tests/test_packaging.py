"""An installed copy has every file that the work tree has."""

import tomllib
from fnmatch import fnmatch

from tests.helpers import ROOT

SETUPTOOLS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["setuptools"]


def source_files():
    """Each file to be installed, with the name of the package that its folder would be."""
    for package, folder in SETUPTOOLS["package-dir"].items():
        for path in (ROOT / folder).rglob("*"):
            steps = path.relative_to(ROOT / folder).parts
            if path.is_file() and "__pycache__" not in steps and not path.name.startswith("."):
                yield ".".join([package, *steps[:-1]]), path


def test_every_folder_of_code_is_a_package_that_setuptools_finds():
    folders = {path.parent for _, path in source_files() if path.suffix == ".py"}
    assert [folder for folder in folders if not (folder / "__init__.py").is_file()] == []


def test_pyproject_ships_every_kind_of_data_file():
    patterns = ["*.py", *(pattern.removeprefix("**/") for pattern in SETUPTOOLS["package-data"]["*"])]
    assert [path for _, path in source_files() if not any(fnmatch(path.name, each) for each in patterns)] == []
