"""The compile cache never runs code that is out of date or damaged."""

import functools
import importlib
import os
import runpy
import shutil
import sys
from pathlib import Path

import numba
import pytest

from fridgefeast_env.engine import cache, compilers
from fridgefeast_env.engine.fingerprint import fingerprint
from tests.helpers import ROOT, python

SOURCES = {
    "outside_constants": """
import enum
import numpy as np

STEP = 1
TABLE = np.array([2, 3])
NESTED = ((4, 5), (6, 7))

class Row(enum.IntEnum):
    FIRST = 8
""",
    "outside_rules": """
import numba
from fridgefeast_env.gamekit import rule
import outside_constants as constants
from outside_constants import NESTED, STEP, Row

UNUSED = 0

def adding(amount):
    @rule
    def add(value):
        return value + amount
    return add

add_some = adding(9)

@numba.njit
def jitted(value):
    return value + 10

@rule
def inner(value, extra=11):  # a comment
    return add_some(jitted(value)) + STEP + constants.TABLE[0] + NESTED[1][0] + Row.FIRST + extra + 12
""",
    "outside_kernel": """
from fridgefeast_env.engine.compiled import kernel
from outside_rules import inner

@kernel
def total(value):
    return inner(value)
""",
}
TOTAL = 1 + 2 + 6 + 8 + 9 + 10 + 11 + 12


class Outside:
    """A package of three modules, which is imported afresh each time, as by a new process."""

    def __init__(self, folder):
        self.folder = folder

    def load(self, old="", new=""):
        assert old in "".join(SOURCES.values())
        self.forget()
        for name, source in SOURCES.items():
            (self.folder / f"{name}.py").write_text(source.replace(old, new))
        importlib.invalidate_caches()
        return importlib.import_module("outside_kernel").total

    def forget(self):
        for name in SOURCES:
            sys.modules.pop(name, None)

    def files(self):
        return sorted(self.folder.rglob("*.kernel"))


@pytest.fixture
def outside(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    package = Outside(tmp_path)
    yield package
    package.forget()


def run(kernel):
    """Its result, and whether it came from the cache."""
    return kernel(0), bool(kernel.stats.cache_hits)


def test_a_kernel_is_compiled_once_and_again_after_an_edit_elsewhere(outside):
    assert run(outside.load()) == (TOTAL, False)
    assert run(outside.load()) == (TOTAL, True)
    assert run(outside.load("STEP = 1", "STEP = 2")) == (TOTAL + 1, False)
    assert run(outside.load()) == (TOTAL, True)


@pytest.mark.parametrize(
    "edit",
    [
        ("STEP = 1", "STEP = 1.0"),
        ("[2, 3]", "[2, 4]"),
        ("(6, 7)", "(7, 7)"),
        ("FIRST = 8", "FIRST = 9"),
        ("adding(9)", "adding(8)"),
        ("value + 10", "value - 10"),
        ("extra=11", "extra=12"),
        ("extra + 12", "extra + 13"),
        ("import rule", "import rule\nfrom fridgefeast_env.engine.compiled import inline as rule"),
    ],
)
def test_the_fingerprint_follows_all_that_a_kernel_reaches(outside, edit):
    assert fingerprint(outside.load()) == fingerprint(outside.load()) != fingerprint(outside.load(*edit))


def test_it_ignores_what_a_kernel_does_not_reach(outside):
    before = fingerprint(outside.load())
    assert fingerprint(outside.load("import enum", "import enum\n\nMORE = 1  # and a comment")) == before


def flip_a_byte(data):
    """The middle of the file is machine code or bitcode, inside a pickle that still loads."""
    middle = len(data) // 2
    return data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[::-1], flip_a_byte])
def test_a_damaged_file_is_compiled_again_and_replaced(outside, damage):
    run(outside.load())
    (path,) = outside.files()
    path.write_bytes(damage(path.read_bytes()))
    assert run(outside.load()) == (TOTAL, False)
    assert run(outside.load()) == (TOTAL, True)


def test_a_sound_file_under_another_kernels_name_is_not_used(outside):
    run(outside.load())
    (first,) = outside.files()
    run(outside.load("STEP = 1", "STEP = 2"))
    (second,) = set(outside.files()) - {first}
    shutil.copy(second, first)
    assert run(outside.load()) == (TOTAL, False)


def test_a_full_disk_stops_nothing(outside, monkeypatch):
    def refuse(path, data):
        raise OSError("No space left on device")

    monkeypatch.setattr(Path, "write_bytes", refuse)
    assert run(outside.load()) == (TOTAL, False)
    assert outside.files() == []


def test_only_the_files_that_were_used_last_are_kept(outside):
    run(outside.load())
    (used,) = outside.files()
    os.utime(used, (0, 0))
    stale = [used.with_name(f"stale{age}.kernel") for age in range(1, cache.MAX_FILES + 10)]
    for age, path in enumerate(stale, 1):
        path.touch()
        os.utime(path, (age, age))
    run(outside.load())
    run(outside.load("STEP = 1", "STEP = 2"))
    assert len(outside.files()) == cache.MAX_FILES
    assert [path.exists() for path in (used, stale[-1], stale[0])] == [True, True, False]


def test_a_rule_compiled_before_its_constant_changed_is_not_stored(outside, monkeypatch):
    run(outside.load())
    monkeypatch.setattr(sys.modules["outside_rules"], "STEP", 2)
    run(importlib.reload(sys.modules["outside_kernel"]).total)
    assert run(outside.load("STEP = 1", "STEP = 2")) == (TOTAL + 1, False)


def test_a_script_that_cannot_be_imported_can_be_run_again(outside):
    script = outside.folder / "script.py"
    script.write_text("from fridgefeast_env.engine.compiled import kernel\nfollowing = kernel(lambda n: n + 1)\n")
    assert [runpy.run_path(str(script))["following"](1) for _ in range(2)] == [2, 2]


@pytest.mark.slow
def test_namesakes_from_two_processes_stay_apart_in_a_third(tmp_path):
    (tmp_path / "namesakes.py").write_text(
        "from fridgefeast_env.engine.compiled import kernel\n"
        "def adding(amount):\n"
        "    return kernel(lambda value: value + amount)\n"
    )
    code = "from namesakes import adding; k = [*map(adding, {})]; print([(f(0), len(f.stats.cache_hits)) for f in k])"
    found = [python(code.format(amounts), cwd=tmp_path).strip() for amounts in ([1], [2], [1, 2])]
    assert found == ["[(1, 0)]", "[(2, 0)]", "[(1, 1), (2, 1)]"]


@pytest.mark.slow
def test_an_edit_to_a_shipped_games_constant_changes_that_games_kernels_alone(tmp_path):
    package = shutil.copytree(
        ROOT / "fridgefeast_env", tmp_path / "fridgefeast_env", ignore=shutil.ignore_patterns("__pycache__")
    )
    code = """
from fridgefeast_env.core.registry import ruleset_type
from fridgefeast_env.engine.fingerprint import fingerprint
print(*(fingerprint(ruleset_type(game).loops.step_batch) for game in ("fridge_feast", "local_foods")))
"""
    fridge_before, foods_before = python(code, cwd=tmp_path).split()
    parts = package / "games/local_foods/observation/layout.py"
    parts.write_text(parts.read_text().replace("ITEM_STEPS = 12", "ITEM_STEPS = 9"))
    fridge_after, foods_after = python(code, cwd=tmp_path).split()
    assert fridge_after == fridge_before
    assert foods_after != foods_before


def test_a_cache_that_cannot_be_written_to_is_still_read(outside, monkeypatch):
    run(outside.load())

    def refuse(*arguments, **keywords):
        raise PermissionError("Read-only file system")

    for module, function in ((Path, "write_bytes"), (Path, "mkdir"), (os, "utime")):
        monkeypatch.setattr(module, function, refuse)
    assert run(outside.load()) == (TOTAL, True)


def test_a_rule_can_print_and_raise(outside, capsys):
    total = outside.load("# a comment", "\n    print(value + 1)\n    if value:\n        raise ValueError('not 0')")
    assert total(0) == TOTAL and capsys.readouterr().out == "1\n"
    with pytest.raises(ValueError, match="not 0"):
        total(1)


def test_compiling_is_announced_once_and_only_on_a_terminal(outside, monkeypatch, capsys):
    for step, is_terminal in enumerate((False, True)):
        monkeypatch.setattr(compilers, "_announce", functools.cache(compilers._announce.__wrapped__))
        monkeypatch.setattr(sys.stderr, "isatty", lambda is_terminal=is_terminal: is_terminal)
        for size in (10, 20):
            outside.load("STEP = 1", f"STEP = {size + step}")(0)
        assert capsys.readouterr().err == is_terminal * f"{compilers.NOTICE}\n"


@pytest.mark.slow
def test_after_the_compile_command_nothing_more_is_compiled(name, cli):
    assert cli("compile", name)[0] == 0
    code = f"""
import gc, runpy, sys
from numba.core.dispatcher import Dispatcher
from fridgefeast_env import load_game, load_policy
from fridgefeast_env.cli import compile, main

def kernels():
    found = (each for each in gc.get_objects() if isinstance(each, Dispatcher) and each.targetoptions.get("nogil"))
    return {{(each.__name__, signature) for each in found for signature in each.signatures}}

rules = load_game("{name}").new_game().rules
for use in compile.USES:
    use(rules)
before = kernels()
sys.argv[1:] = ["{name}"]
runpy.run_path({str(ROOT / ".ci/play.py")!r})
main(["balance", "--game", "{name}", "--games", "4"])
game = load_game("{name}").new_game(0, num_players=3)
load_policy("strong", "{name}", skill=0.5).move_values(game.view(0), worlds=1)
assert kernels() == before, kernels() - before
"""
    python(code)
