"""`check_game` passes sound games, and names the fault in broken ones."""

import os

import pytest

from fridgefeast_env import gamekit as kit
from fridgefeast_env.testing import ContractError, check_game
from tests.helpers import ROOT, python

COMPILED_FAULTS = {
    "STALE_FIELD": "deal must set state.moves",
    "FIXED_OPENER": "deal ignores the option first_player",
    "PARTIAL_MASK": "0 or 1 for every action",
    "EMPTY_MASK": "allows no action",
    "MASK_OVERRUN": "writes outside the mask|IndexError",
    "SECRET_MASK": "legal actions depend on something that the mover cannot see",
    "NO_SUCH_SEAT": "move 1: state.player is 2",
    "NO_SUCH_ENDING": "state.ending is 4",
    "FORFEIT_ENDING": "its own endings start at 2",
    "LAST_MOVER_STAYS": "must be the first player",
    "HUGE_SCORE": r"the scores \[3, .*highest_score",
    "ENDLESS": "has not ended after 10,000 moves",
    "UNWRITTEN": "leaves some of the part 'moves' unwritten",
    "OVERRUN": "writes outside the observation|IndexError",
    "OUT_OF_BOUNDS": "'cards' is not within its low and high",
    "FRACTION": "'to_move' is not a whole number",
    "LEAK": "'forfeiter' changes when the game is rebuilt: either observe shows a secret",
    "REFUSING": "rebuild refuses seat 0's real observation",
    "FORGETS_SCORE": "rebuild does not restore state.score",
    "FORGETS_FORFEIT": "after a forfeit: rebuild does not restore state.forfeiter",
    "WILD_GREEDY": "greedy picks the action 2",
}
PYTHON_FAULTS = {
    "the first of the endings": {"endings": ("fold", "showdown", "forfeit")},
    "a name of its own": {"action_names": lambda self: ["go", "go"]},
    "secret_actions": {"secret_actions": frozenset({2})},
    "HasPositions: the view's 'players' shows something": {
        "hide": lambda self, position, seat: {key: position[key] for key in ("phase", "moves", "players")}
    },
    "HasPositions: read_position does not restore": {"read_position": lambda self, position, one: None},
    "HasPositions: a game read from a view": {"read_view": lambda self, view, one: one["cards"].put([0, 1], [0, 1])},
    "HasWords: describe gives two": {"describe": lambda self, position, action: "move"},
    "HasWords: the event .* needs a type": {"narrate": lambda self, *move: [{"text": "A move."}]},
    "HasWords: KeyError: 'pot'": {"draw_text": lambda self, view: view["pot"]},
}


def test_a_game_without_abilities_is_checked_without_them(kuhn):
    assert check_game("kuhn_poker-v0") == []


def test_bad_arguments_are_not_the_games_fault(kuhn):
    for arguments, cause in [({"deals": 0}, "deals"), ({"num_players": 3}, "is for 2 players"), ({"pot": 1}, "pot")]:
        with pytest.raises(ValueError, match=cause):
            check_game("kuhn_poker", **arguments)


def test_an_engine_of_unmarked_functions_is_refused(kuhn):
    with pytest.raises(ValueError, match="needs a function marked with @rule for play"):
        type("Unmarked", (kuhn.KuhnPoker,), {"engine": kuhn.KuhnPoker.engine._replace(play=lambda *move: None)})


@pytest.mark.slow
def test_the_variants_are_sound_until_they_are_broken(variants):
    assert check_game("kuhn_faulty") == []
    assert check_game("kuhn_poker-v1") == ["HasPositions", "HasWords"]


@pytest.mark.slow
@pytest.mark.parametrize("fault", COMPILED_FAULTS)
def test_a_fault_in_the_engine_is_named(variants, fault):
    with pytest.raises(ContractError, match=f"kuhn_faulty-v0 for 2 players: .*({COMPILED_FAULTS[fault]})"):
        check_game("kuhn_faulty", fault=getattr(variants, fault))


@pytest.mark.slow
@pytest.mark.parametrize(("number", "cause"), list(enumerate(PYTHON_FAULTS)))
def test_a_fault_in_the_ruleset_is_named(variants, number, cause):
    broken = type("Broken", (variants.Lowball,), {"name": f"kuhn_broken_{number}", **PYTHON_FAULTS[cause]})
    kit.register_game(broken.id, broken)
    with pytest.raises(ContractError, match=cause):
        check_game(broken.id)


@pytest.mark.slow
def test_bounds_checks_pass_kuhn_poker_and_find_a_rebuild_that_trusts_its_input():
    code = """
import kuhn_poker as kuhn
from fridgefeast_env import gamekit as kit
from fridgefeast_env.testing import ContractError, check_game

@kit.rule
def trusting(state, tables, seat, observation):
    moves = 0
    for index in range(6):
        moves += kit.get(observation, tables.at.moves, index)
    state.moves[max(moves - 1, 0)] = 0
    return kuhn.rebuild(state, tables, seat, observation)

class Trusting(kuhn.KuhnPoker):
    version = 1
    engine = kuhn.KuhnPoker.engine._replace(rebuild=trusting)

kit.register_game("kuhn_poker-v1", Trusting)
print(check_game("kuhn_poker", deals=300))
try:
    check_game("kuhn_poker-v1", deals=300)
except ContractError as error:
    print(error)
"""
    sound, broken = python(code, cwd=ROOT / "examples", env=os.environ | {"NUMBA_BOUNDSCHECK": "1"}).splitlines()
    assert sound == "[]"
    assert "rebuild, given a damaged observation: IndexError" in broken
