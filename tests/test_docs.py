"""The docs' examples run, their generated parts are current, and their links lead somewhere."""

import json
import re
import runpy
import shlex
import subprocess
import sys
import tomllib

import numpy as np
import pytest

from fridgefeast_env import evaluate, load_policy
from fridgefeast_env.cli.parser import build_parser
from tests.helpers import COMMAND, ROOT

DOCS = ROOT / "docs"
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(DOCS.glob("*.md"))]
POLICY_CARDS = sorted(ROOT.glob("policies/*/*.md"))
NEEDS_TORCH = re.compile(r"^(from|import) (torch|sb3_contrib|fridgefeast_training)", re.MULTILINE)


def text(page):
    return page.read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", text(page), re.DOTALL)


def program(page):
    """A page's `python` blocks, with all other lines left blank, so that a traceback points into the page."""
    pieces = re.split(r"(?<=```python\n)(.*?)(?=```)", text(page), flags=re.DOTALL)
    return "".join(piece if index % 2 else "\n" * piece.count("\n") for index, piece in enumerate(pieces))


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("fridgefeast ")]


def prose(page):
    return re.sub(r"```.*?```", "", text(page), flags=re.DOTALL)


def links(page):
    return re.findall(r"\]\(([^)]+)\)", prose(page))


def anchors(page):
    """The ids that GitHub and MyST give a page's headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    """A folder does not count, because the site has no page for one."""
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.is_file() and (not anchor or anchor in anchors(target))


def pages_with_examples():
    for page in PAGES:
        if blocks(page, "python"):
            yield pytest.param(page, id=page.name, marks=pytest.mark.slow if NEEDS_TORCH.search(program(page)) else ())


@pytest.mark.parametrize("page", list(pages_with_examples()))
def test_the_python_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(compile(program(page), page, "exec"), {"__name__": "example"})
    assert capsys.readouterr().out


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_the_commands_parse(page):
    parser = build_parser()
    for words in commands(page):
        assert parser.parse_args(words).handler


def test_the_links_and_their_anchors_resolve():
    pages = [*PAGES, *POLICY_CARDS]
    assert [(page.name, link) for page in pages for link in links(page) if not leads_somewhere(page, link)] == []


def test_every_page_is_in_the_readme_the_index_and_the_sites_contents():
    pages = {page.stem for page in DOCS.glob("*.md")} - {"index"}
    assert pages - {link.removeprefix("docs/").removesuffix(".md") for link in links(ROOT / "README.md")} == set()
    assert pages - {link.removesuffix(".md") for link in links(DOCS / "index.md")} == set()
    assert pages - set("".join(blocks(DOCS / "index.md", "{toctree}")).split()) == set()


def test_the_position_examples_load(name, module):
    (example,) = blocks(DOCS / f"{name.replace('_', '-')}.md", "json")
    assert module.from_view(json.loads(example)).legal_actions()


def test_the_generated_tables_are_current():
    for page, current in runpy.run_path(str(DOCS / "write_tables.py"))["pages"]():
        assert text(page) == current, "run `make tables`"


@pytest.mark.slow
def test_the_published_layouts_and_samples_hold(name, module, seats, cli):
    published = json.loads(text(DOCS / "layouts" / f"{name}-{seats}p.json"))
    bot = load_policy("strong-v1", name, num_players=seats)
    for sample in published.pop("samples"):
        seen = module.from_view(sample["view"]).observe(sample["view"]["seat"])
        assert seen["observation"].tolist() == sample["observation"]
        assert seen["action_mask"].tolist() == sample["action_mask"]
        assert np.allclose(bot.logits(seen), sample["logits"], atol=1e-3)

    _, printed, _ = cli("layout", "--game", name, "--players", seats, "--policy", "strong-v1", "--samples", 1)
    current = json.loads(printed)
    del current["samples"]
    assert published.pop("view_schema")["required"] == current.pop("view_schema")["required"]
    assert published == current, "run `make tables`"


@pytest.mark.slow
def test_the_tutorial_can_be_followed_from_an_empty_folder(tmp_path):
    def run(*words):
        result = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def first(command):
        return next(words for words in commands(page) if words[0] == command)

    page = DOCS / "tutorial.md"
    (tmp_path / "my_bots.py").write_text("\n".join(block for block in blocks(page, "python") if "Shopper" in block))
    assert "greedy" in run(sys.executable, "my_bots.py")
    assert "policy.onnx" in run(*COMMAND, *first("train"), "--threads", "1")
    assert tomllib.loads((tmp_path / "runs/first/settings.toml").read_text())["steps"] == 400_000
    assert any((tmp_path / "runs/first/logs").iterdir())
    assert "my_bots:Shopper" in run(*COMMAND, *first("arena"), "--workers", "1")
    assert evaluate(tmp_path / "runs/first/policy.onnx", "random", games=1000, seed=0).interval[0] > 0.8
