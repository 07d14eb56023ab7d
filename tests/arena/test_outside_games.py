"""A game with no cards, positions or words of its own, in the commands."""

import json

import pytest

from tests.helpers import ROOT, python

SCRIPT = """
import contextlib, io, json, sys
sys.path.append({examples!r})
import kuhn_poker
from fridgefeast_env.cli import main

said = {{}}
for words in {commands!r}:
    with contextlib.redirect_stdout(io.StringIO()) as text, contextlib.redirect_stderr(text):
        said[words] = main([*words.split(), "--game", "kuhn_poker"]), text.getvalue()
print(json.dumps(said))
"""
EXPECTED = {
    "arena random random --games 20 --workers 2 --plot arena.png --progress kept": (0, "against a table of"),
    "balance --bot random --games 20 --plot balance.png --csv balance.csv": (0, "How games end"),
    "arena random random --replays games": (1, "lacks the ability HasPositions"),
    "balance --cards food-truck": (1, "has one fixed set of cards"),
    "play random": (1, "lacks the ability HasWords"),
}


@pytest.mark.slow
def test_it_plays_in_the_arena_and_is_told_what_it_lacks(tmp_path):
    said = json.loads(python(SCRIPT.format(examples=str(ROOT / "examples"), commands=list(EXPECTED)), cwd=tmp_path))
    for words, (code, text) in EXPECTED.items():
        assert said[words][0] == code, said[words]
        assert text in said[words][1]
