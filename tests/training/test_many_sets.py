"""`train` with a list of card sets."""

import json
import tomllib

import numpy as np
import pytest

from fridgefeast_env import fridge_feast_v0, load_policy
from fridgefeast_training import train

SETS = [fridge_feast_v0.random_cards(seed, same_layout=True) for seed in range(2)]
SMALL = {"envs": 4, "rollout": 16, "minibatch": 32, "width": 16, "seed": 0, "evaluation_games": 0, "progress": False}
ANY_CARDS = {"any_cards": True, "card_width": 4, "head_width": 4, "backend": "lookahead"}


@pytest.mark.parametrize("settings", [{}, {"backend": "lookahead"}, ANY_CARDS])
@pytest.mark.slow
def test_each_learner_trains_on_a_list_and_resumes_without_its_files(tmp_path, settings):
    file = tmp_path / "second.json"
    file.write_text(json.dumps(SETS[1]))
    train(out=tmp_path / "run", options={"cards": [SETS[0], file, None]}, steps=64, **SMALL, **settings)
    stored = tomllib.loads((tmp_path / "run/settings.toml").read_text())["options"]["cards"]
    assert [cards["name"] for cards in stored] == ["random 0", "random 1", "standard"]
    file.unlink()
    policy = train(out=tmp_path / "run", resume=True, steps=128, progress=False)
    game = fridge_feast_v0.new_game(0, cards=SETS[0])
    assert load_policy(policy, cards=SETS[0]).act(game.observe(0)) in game.legal_actions()


@pytest.mark.slow
def test_a_learner_of_ones_own_is_dealt_every_set_and_can_read_it(tmp_path):
    names = set()

    class Reader:
        def __init__(self, network, league, settings, seed):
            self.games = league.games(16, seed)

        def improve(self, progress):
            out = self.games.reset()
            while not out.done.any():
                out = self.games.step(out.action_mask.argmax(axis=1))
            assert np.abs(out.rewards[out.done]).any()
            names.update(self.games.cards_of(number)["name"] for number in self.games.card_set)
            with pytest.raises(ValueError, match="share one card set"):
                self.games.simulator()
            return 1, {}

        def state_dict(self):
            return {}

        def load_state_dict(self, state):
            pass

    quiet = {"steps": 1, "seed": 0, "evaluation_games": 0, "progress": False}
    train(out=tmp_path, backend=Reader, options={"cards": SETS}, opponents=["past", "greedy", "strong"], **quiet)
    assert names == {"random 0", "random 1"}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"options": {"cards": [None, "food-truck"]}}, r"cards\[1\] has another layout"),
        ({"options": {"cards": lambda number: SETS[0]}}, "cannot store a function"),
        ({"options": {"cards": SETS}, "card_width": 4, "backend": "lookahead"}, "needs any_cards"),
        ({"options": {"cards": SETS}, **ANY_CARDS, "backend": "sb3"}, "the backend lookahead"),
        ({"card_sets": 3, "opponents": "strong-v1", **ANY_CARDS}, "at least one must play any cards"),
    ],
)
def test_what_cannot_play_the_sets_is_refused(tmp_path, settings, cause):
    with pytest.raises(ValueError, match=cause):
        train(out=tmp_path, **SMALL, **settings)


@pytest.mark.filterwarnings("error::UserWarning")
def test_an_opponent_for_the_standard_cards_sits_only_at_their_tables(tmp_path):
    opponents = {"self": 0.01, "easy-v1": 1}
    assert train(out=tmp_path, card_sets=4, opponents=opponents, steps=64, **SMALL, **ANY_CARDS).exists()
