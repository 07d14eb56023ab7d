"""A fingerprint changes with any of the user's code behind an object, and with nothing else."""

import sys

import pytest
import torch

from fridgefeast_env import load_policy
from fridgefeast_env.io.code_fingerprint import code_fingerprint

FILES = {
    "own_main": """
import functools, random, numpy as np
import own_helper
from own_base import Base
WORDS = {"a", "b", "c"}
@functools.cache
def cached(): return 10
class Bot(Base):
    generator = random.Random()
    @property
    def rate(self): return 11
    def act(self, seen, scale=12):
        from own_late import late
        return [own_helper.helper(cached(), WORDS) for _ in np.ones(13)], late
def unrelated(): return 99
""",
    "own_helper": "TABLE = {'x': [14]}\ndef helper(*_): return TABLE, 15",
    "own_base": "class Base:\n    def reset(self): return 16",
    "own_late": "def late(): return 17",
}


@pytest.fixture
def fingerprint_after(tmp_path, monkeypatch):
    def edit_and_import(old, new):
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        folder.mkdir()
        monkeypatch.syspath_prepend(folder)
        for name, text in FILES.items():
            (folder / f"{name}.py").write_text(text.replace(old, new))
        try:
            return code_fingerprint(__import__("own_main").Bot)
        finally:
            for name in FILES:
                del sys.modules[name]

    return edit_and_import


@pytest.mark.parametrize("number", range(10, 18))
def test_an_edit_is_noticed_wherever_it_is(fingerprint_after, number):
    assert fingerprint_after(str(number), "5") != fingerprint_after("", "")


@pytest.mark.parametrize(("old", "new"), [("99", "5"), ("class Bot", "# A comment.\n\nclass Bot")])
def test_other_edits_are_not(fingerprint_after, old, new):
    assert fingerprint_after(old, new) == fingerprint_after("", "")


def test_weights_count_and_a_bots_play_does_not():
    layer = torch.nn.Linear(3, 2)
    before = code_fingerprint(layer)
    assert code_fingerprint(layer) == before
    layer.bias.data[0] += 1e-3
    assert code_fingerprint(layer) != before
    strong, again, weaker = (load_policy("strong", **settings) for settings in ({}, {"seed": 1}, {"skill": 0.5}))
    assert code_fingerprint(strong) == code_fingerprint(again) != code_fingerprint(weaker)
