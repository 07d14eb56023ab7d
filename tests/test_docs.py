"""The docs' examples run, their generated parts are current, and their links lead somewhere."""

import json
import re
import runpy
import shlex
import subprocess

import numpy as np
import pytest

from fridgefeast_env import evaluate, load_policy
from fridgefeast_env.bots.portable import describe_layout, describe_policy
from fridgefeast_env.cli.parser import build_parser
from tests.helpers import COMMAND, ROOT

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_the_python_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks(page, "python")), {"__name__": "example"})
    assert capsys.readouterr().out


@each_page
def test_the_commands_parse(page):
    for line in "".join(blocks(page, "sh")).splitlines():
        if line.startswith("fridgefeast "):
            assert build_parser().parse_args(shlex.split(line, comments=True)[1:]).handler


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    """The ids that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@each_page
def test_the_links_and_their_anchors_resolve(page):
    assert [link for link in re.findall(r"\]\(([^)]+)\)", prose(page)) if not leads_somewhere(page, link)] == []


def test_the_position_examples_load(name, module):
    (example,) = blocks(ROOT / "docs" / f"{name.replace('_', '-')}.md", "json")
    assert module.from_view(json.loads(example)).legal_actions()


def test_the_generated_tables_are_current():
    for path, text in runpy.run_path(str(ROOT / "docs/generate.py"))["pages"]():
        assert path.read_text(encoding="utf-8") == text, "run `make docs`"


def test_the_api_reference_is_current():
    reference = runpy.run_path(str(ROOT / "docs/generate_reference.py"))["reference"]()
    assert (ROOT / "docs/reference.md").read_text(encoding="utf-8") == reference, "run `make docs`"


def test_the_readme_lists_every_page():
    listed = set(
        re.findall(r"\]\(docs/([\w-]+\.md)", (ROOT / "README.md").read_text(encoding="utf-8").partition("## Docs")[2])
    )
    assert listed == {page.name for page in ROOT.glob("docs/*.md")}


@pytest.mark.slow
def test_the_tutorial_trains_a_bot_that_beats_random_in_the_arena(tmp_path):
    page = ROOT / "docs/tutorial.md"
    (tmp_path / "my_bots.py").write_text(next(block for block in blocks(page, "python") if "class Shopper" in block))
    lines = "".join(blocks(page, "sh")).splitlines()
    for name, flags in [("train", ["--threads", "1"]), ("arena", ["--workers", "1"])]:
        words = shlex.split(next(line for line in lines if line.startswith(f"fridgefeast {name} ")))
        result = subprocess.run([*COMMAND, *words[1:], *flags], cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
    assert "my_bots:Shopper" in result.stdout
    assert evaluate(tmp_path / "runs/first/policy.onnx", "random", games=400, seed=0).interval[0] > 0.5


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
    current = describe_layout(policy.rules) | {"policy": describe_policy(policy)}
    assert published.pop("view_schema")["required"] == current.pop("view_schema")["required"] and published == current
