import pickle

import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test, render_test, seed_test
from pettingzoo.test.state_test import test_state as check_state

from fridgefeast_env import fridge_feast_v0, load_policy
from tests.games.fridge_feast import positions
from tests.helpers import first_illegal, same

REWARDS = ["win", "rank", "margin", "score"]


def play(env, name, forfeit_at=None):
    """Play to the end. Return what each seat was told by `last`, and the sum of `rewards`."""
    bot = load_policy("greedy", name, num_players=len(env.possible_agents))
    told, summed = (dict.fromkeys(env.possible_agents, 0.0) for _ in range(2))
    for move, agent in enumerate(env.agent_iter()):
        seen, reward, terminated, truncated, _ = env.last()
        told[agent] += reward
        assert not truncated and env.observation_space(agent).contains(seen)
        env.step(None if terminated else first_illegal(seen["action_mask"]) if move == forfeit_at else bot.act(seen))
        for other, reward in env.rewards.items():
            summed[other] += reward
    assert told == pytest.approx(summed)
    return list(told.values())


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_pettingzoos_own_checks(module, seats):
    api_test(module.env(num_players=seats), num_cycles=400)
    api_test(module.env(num_players=seats, reward="score"), num_cycles=400)
    seed_test(lambda: module.env(num_players=seats, first_player="random"), num_cycles=100)
    render_test(lambda **keywords: module.env(num_players=seats, **keywords))
    env = module.env(num_players=seats)
    env.reset()
    assert env.state_space.contains(env.state())
    check_state(module.env(num_players=seats, illegal_action="forfeit"), 10)


@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="the registry came in PettingZoo 1.27")
def test_the_registry(name):
    assert len(pettingzoo.make("aec", f"fridgefeast/{name}-v0", num_players=3).possible_agents) == 3


@pytest.mark.parametrize("reward", REWARDS)
def test_each_seat_is_paid_in_full_whoever_made_the_last_move(name, module, seats, reward):
    env = module.env(num_players=seats, reward=reward)
    for seed in range(6):
        env.reset(seed=seed)
        paid, scores, ranks = play(env, name), np.array(env.game.scores()), np.array(env.game.ranks())
        places = np.array([rank + ((ranks == rank).sum() - 1) / 2 for rank in ranks])
        expected = {
            "win": ((ranks == 0) / (ranks == 0).sum() * seats - 1) / (seats - 1),
            "rank": 1 - 2 * places / (seats - 1),
            "margin": scores - (scores.sum() - scores) / (seats - 1),
            "score": scores,
        }
        assert paid == pytest.approx(expected[reward])


@pytest.mark.parametrize(
    ("reward", "expected"), [("win", [0.25, 0.25, -0.5]), ("rank", [0.5, 0.5, -1]), ("margin", [2.5, 2.5, -5])]
)
def test_ties(reward, expected):
    env = fridge_feast_v0.env(num_players=3, reward=reward)
    env.reset()
    players = [positions.player(public=["Salsa"]), positions.player(public=["French Toast"]), positions.player()]
    env._game = positions.after(players=players, round=60)
    for _ in range(3):
        env.step(positions.EXCHANGE)
    assert list(env.rewards.values()) == expected


@pytest.mark.parametrize("reward", REWARDS)
def test_a_forfeit_never_pays_better_than_the_worst_play(name, module, seats, reward):
    batch, bot = (
        module.batch(256, seed=0, num_players=seats, reward=reward),
        load_policy("random", name, num_players=seats, seed=0),
    )
    out, totals, worst = batch.reset(), np.zeros((256, seats)), np.inf
    for _ in range(300):
        out = batch.step(bot.act(out._asdict()))
        totals += out.rewards
        worst = totals[out.done].min(initial=worst)
        totals[out.done] = 0
    env = module.env(num_players=seats, reward=reward, illegal_action="forfeit")
    with pytest.warns(UserWarning, match="forfeits") as warned:
        for move in (0, 7, 30):
            env.reset(seed=move)
            paid, seat = play(env, name, forfeit_at=move), env.game.to_dict()["forfeiter"]
            assert paid[seat] - 1e-6 <= worst < np.inf and env.game.ranks()[seat] == seats - 1
            assert reward == "score" or sum(paid) == pytest.approx(0, abs=1e-6)
    assert len(warned) == 1


@pytest.mark.filterwarnings("ignore:.*forfeits")
def test_a_forfeit_is_reported_and_leaves_no_trace_on_the_next_game(name, module):
    used, fresh = (module.env(illegal_action="forfeit", reward="score", first_player=1) for _ in range(2))
    used.reset(seed=1)
    fresh.reset(seed=1)
    used.step(999)
    assert used.infos == {"player_0": {"forfeit": False}, "player_1": {"forfeit": True}} and all(
        used.terminations.values()
    )
    assert module.from_dict(used.game.to_dict()).ranks() == used.game.resample(0).ranks() == [0, 1]
    play(fresh, name)
    for env in (used, fresh):
        env.reset()
    assert used.game.to_dict() == fresh.game.to_dict() and used.infos == fresh.infos
    assert play(used, name) == play(fresh, name)


def test_an_illegal_action_raises_and_changes_nothing(module):
    env = module.env()
    env.reset(seed=0)
    seen = env.last()[0]
    with pytest.raises(ValueError, match=r"legal moves are \["):
        env.step(first_illegal(seen["action_mask"]))
    assert same(env.last()[0], seen) and env.agent_selection == "player_0"


def test_a_seeded_reset_keeps_the_options_and_matches_new_game(name, module):
    env = module.env(num_players=3, first_player=2)
    env.reset(seed=1)
    play(env, name)
    with pytest.warns(UserWarning, match="'unknown' has no effect"):
        env.reset(seed=9, options={"unknown": 1})
    assert env.unwrapped.game.to_dict() == module.new_game(seed=9, num_players=3, first_player=2).to_dict()
    assert env.agent_selection == "player_2"


def test_calls_out_of_order_say_what_to_do(name, module):
    env = module.env()
    for call in (env.last, env.state, lambda: env.step(0), lambda: next(env.agent_iter())):
        with pytest.raises(RuntimeError, match="reset"):
            call()
    env.reset()
    play(env, name)
    with pytest.raises(RuntimeError, match="reset"):
        env.step(None)


def test_it_pickles_in_mid_game(name, module):
    env = module.env()
    env.reset(seed=0)
    env.step(env.game.legal_actions()[0])
    assert play(pickle.loads(pickle.dumps(env)), name) == play(env, name)


def test_rendering(name, module, capsys):
    env = module.env(render_mode="human")
    env.reset(seed=0)
    play(env, name)
    assert "The game is over" in capsys.readouterr().out
    env.render_mode = "rgb_array"
    last = env.render()
    env.reset()
    assert last.dtype == np.uint8 and last.shape == env.render().shape and (last != env.render()).any()


@pytest.mark.parametrize(
    ("options", "hint"),
    [
        ({"reward": "wins"}, "'win'"),
        ({"num_player": 3}, "'num_players'"),
        ({"illegal_action": "forfiet"}, "'forfeit'"),
        ({"render_mode": "ascii"}, "'ansi'"),
    ],
)
def test_a_mistyped_option_gets_the_nearest_name(module, options, hint):
    with pytest.raises(ValueError, match=f"did you mean {hint}"):
        module.env(**options)
