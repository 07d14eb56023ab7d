"""The docs' examples run, their generated parts are current, and their links lead somewhere."""

import json
import re
import runpy
import shlex

import numpy as np
import pytest

from fridgefeast_env import load_policy
from fridgefeast_env.bots.portable import describe_layout
from fridgefeast_env.cli.parser import build_parser
from tests.helpers import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_the_python_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks(page, "python")), {"__name__": "example"})
    assert capsys.readouterr().out


@each_page
def test_the_commands_parse_and_the_links_resolve(page):
    for line in "".join(blocks(page, "sh")).splitlines():
        if line.startswith("fridgefeast "):
            assert build_parser().parse_args(shlex.split(line, comments=True)[1:]).handler
    for link in re.findall(r"\]\(([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / link).exists()


def test_the_position_examples_load(name, module):
    (example,) = blocks(ROOT / "docs" / f"{name.replace('_', '-')}.md", "json")
    assert module.from_view(json.loads(example)).legal_actions()


def test_the_generated_tables_are_current():
    for path, text in runpy.run_path(str(ROOT / "docs/generate.py"))["pages"]():
        assert path.read_text(encoding="utf-8") == text, "run `make docs`"


def test_the_published_layouts_and_samples_hold(name, module, seats):
    published = json.loads((ROOT / f"docs/layouts/{name}-{seats}p.json").read_text())
    policy = load_policy("strong-v1", name, num_players=seats)
    for sample in published.pop("samples"):
        seen = module.from_view(sample["view"]).observe(sample["view"]["seat"])
        assert (seen["observation"].tolist(), seen["action_mask"].tolist()) == (
            sample["observation"],
            sample["action_mask"],
        )
        assert np.allclose(policy.logits(seen), sample["logits"], atol=1e-3)
    current = describe_layout(policy.rules)
    assert published.pop("view_schema")["required"] == current.pop("view_schema")["required"] and published == current
