"""Compact observations lose nothing, wherever they are made or read."""

import pickle

import gymnasium
import numpy as np
import pytest

from fridgefeast_env import load_policy
from fridgefeast_env.bots.shipped import shipped_policies
from fridgefeast_env.core import states
from tests.helpers import GAMES, last_legal, same


def assert_same_steps(layout, plain, compact):
    assert compact.observation.dtype == np.uint8 and compact.observation.shape[1] == layout.compact_size
    assert same(plain._asdict(), compact._asdict() | {"observation": layout.expand(compact.observation)})


@pytest.mark.parametrize("cards", [None, "random:3"])
def test_a_compact_batch_expands_to_the_plain_one(name, module, seats, cards):
    options = {"num_players": seats, "cards": cards}
    layout, bot = module.layout(**options), load_policy("random", name, seed=0, **options)
    plain, compact = (module.batch(24, seed=1, compact=choice, **options) for choice in (False, True))
    out, ended = plain.reset(), 0
    assert_same_steps(layout, out, compact.reset())
    for _ in range(300):
        actions = bot.act(out._asdict())
        out, small = plain.step(actions), compact.step(actions)
        assert_same_steps(layout, out, small)
        assert np.array_equal(layout.compress(out.observation), small.observation)
        ended += out.done.sum()
    assert ended
    assert np.array_equal(layout.expand(compact.observe(1)), plain.observe(1)["observation"])
    assert np.array_equal(layout.expand(compact.state().reshape(24, seats, -1)).reshape(24, -1), plain.state())


def test_it_is_about_a_byte_a_value(module, seats):
    layout = module.layout(num_players=seats)
    assert layout.size <= layout.compact_size < 1.15 * layout.size


def test_threads_many_card_sets_and_pickling_change_nothing(module):
    cards = [None, module.random_cards(1, same_layout=True)]
    plain = module.batch(600, seed=2, cards=cards, threads=1, illegal_action="forfeit")
    compact = module.batch(600, seed=2, cards=cards, threads=2, illegal_action="forfeit", compact=True)
    out = plain.reset()
    compact.reset()
    compact = pickle.loads(pickle.dumps(compact))
    with pytest.warns(UserWarning, match="forfeits"):
        for step in range(10):
            actions = last_legal(out.action_mask)
            actions[step] = -1  # A forfeit, so that a game is dealt again.
            out = plain.step(actions)
            assert_same_steps(module.layout(), out, compact.step(actions))


def test_numbers_beyond_a_byte_are_kept(module):
    games = module.simulator([module.new_game(seed=0)] * 4)
    score = next(part for part in games.rules.layout.parts if part.name == "score")
    games.records["score"][:, 0] = [score.low, 255, 256, score.high]
    games.records["score"][:, 1] = [score.high, 256, 0, score.low]
    assert np.array_equal(games.rules.layout.expand(games.observe(compact=True)), games.observe()["observation"])


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_compact_vector_env_expands_to_the_plain_one(name, module, mode):
    class Opponent:
        batched = True

        def act(self, observation):
            assert observation["observation"].dtype == np.float32
            return last_legal(observation["action_mask"])

    layout, ended = module.layout(), 0
    plain, compact = (
        gymnasium.make_vec(GAMES[name].gym_id, 4, opponents=[Opponent(), "greedy"], autoreset_mode=mode, compact=choice)
        for choice in (False, True)
    )
    _, info = plain.reset(seed=3)
    assert compact.reset(seed=3)[0] in compact.observation_space
    for _ in range(120):
        actions = last_legal(info["action_mask"])
        observations, rewards, terminated, _, info = plain.step(actions)
        small, same_rewards, _, _, small_info = compact.step(actions)
        assert np.array_equal(layout.expand(small), observations) and np.array_equal(rewards, same_rewards)
        for row in np.flatnonzero(info.get("_final_obs", [])):
            assert np.array_equal(layout.expand(small_info["final_obs"][row]), info["final_obs"][row])
        ended += terminated.sum()
    assert ended and small[0] in compact.single_observation_space


def test_every_kind_of_bot_plays_the_same_from_either_form(name, module):
    seen = module.batch(3, seed=4).reset()._asdict()
    small = module.batch(3, seed=4, compact=True).reset()._asdict()
    networks = [bot for bot in shipped_policies(module.new_game().rules) if bot.startswith("strong-v")]
    for bot in ["random", "greedy", "master", *networks]:
        one, other = (load_policy(bot, name, seed=0) for _ in range(2))
        assert np.array_equal(one.act(seen), other.act(small))
        first, small_first = ({key: form[key][0] for key in ("observation", "action_mask")} for form in (seen, small))
        assert one.act(first) == other.act(small_first)
        if bot in networks:
            assert np.array_equal(one.logits(seen), other.logits(small))
            assert np.array_equal(one.value(seen), other.value(small))


def test_what_reads_an_observation_takes_a_compact_one(module):
    game = module.new_game(seed=5, num_players=3)
    layout, seen = game.rules.layout, game.observe(game.player)
    small = layout.compress(seen)
    assert same(layout.split(small), layout.split(seen))
    assert module.from_observation(small, seed=0).to_dict() == module.from_observation(seen, seed=0).to_dict()
    worlds = module.worlds(small, count=2, seed=0)
    assert np.array_equal(worlds.observe()["observation"], [seen["observation"]] * 2)


def test_a_game_that_writes_only_float32_is_compressed_for_it(module, monkeypatch):
    rules = module.new_game().rules
    expected = module.batch(5, seed=6, compact=True)
    actions = last_legal(expected.reset().action_mask)
    stepped = expected.step(actions)
    monkeypatch.setattr(rules.loops, "writes_compact", False)
    assert states.written_form(rules, compact=True) == (rules.layout.size, np.float32)
    batch = module.batch(5, seed=6, compact=True)
    batch.reset()
    assert same(batch.step(actions)._asdict(), stepped._asdict())


def test_bad_input_is_refused(name, module):
    with pytest.raises(ValueError, match="compact must be True or False, not 'yes'"):
        module.batch(2, compact="yes")
    with pytest.raises(ValueError, match="compact must be True or False, not 1"):
        gymnasium.make_vec(GAMES[name].gym_id, 2, compact=1)
    with pytest.raises(ValueError, match="compact"):
        gymnasium.make(GAMES[name].gym_id, compact=1)
    other_players = module.batch(2, num_players=3, compact=True).reset()._asdict()
    for bot in ("random", "greedy"):
        with pytest.raises(ValueError, match="another game, player count or card set"):
            load_policy(bot, name).act(other_players)
