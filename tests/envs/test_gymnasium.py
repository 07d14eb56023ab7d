import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from fridgefeast_env import load_policy
from tests.helpers import GAMES, first_illegal, first_legal, last_legal

pytestmark = pytest.mark.filterwarnings("ignore:.*forfeits")


@pytest.fixture
def id(name):
    return f"fridgefeast_env:{GAMES[name].gym_id}"


class Marked:
    """Plays the first legal move, and notes when it is asked."""

    def __init__(self, calls):
        self.calls = calls

    def act(self, observation):
        assert observation["observation"].ndim == 1
        self.calls.append(self)
        return first_legal(observation["action_mask"])


def episode(env, seed):
    observation, info = env.reset(seed=seed)
    trace, total, done = [observation.tobytes()], 0, False
    while not done:
        observation, reward, done, truncated, info = env.step(
            last_legal(info["action_mask"]) if len(trace) % 5 == 0 else first_legal(info["action_mask"])
        )
        assert not truncated and (env.unwrapped.action_masks() == info["action_mask"]).all()
        trace.append(observation.tobytes())
        total += reward
    return trace, total, info


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_gymnasiums_own_checks(id, seats):
    check_env(gymnasium.make(id, num_players=seats, opponents="random").unwrapped)


def test_one_seed_fixes_the_deal_the_seats_and_the_opponents(id):
    def make():
        return gymnasium.make(id, num_players=3, opponents=["random", "greedy", "strong"], first_player="random")

    used = make()
    seats = {episode(used, seed)[2]["seat"] for seed in range(12)}
    fresh = make()
    assert episode(used, 3)[:2] == episode(fresh, 3)[:2] and episode(used, None)[:2] == episode(fresh, None)[:2]
    assert seats == {0, 1, 2} and episode(used, 3)[0] != episode(used, 4)[0]


def test_rewards_earned_on_the_opponents_turns_arrive(id):
    for seed in range(5):
        _, total, info = episode(gymnasium.make(id, seat=0, reward="score"), seed)
        assert total == info["score"] and info["seat"] == 0
        _, total, info = episode(gymnasium.make(id, seat=0), seed)
        assert total == 1 - 2 * info["rank"] or total == 0


def test_opponents_are_drawn_at_each_reset_and_never_in_mid_game(id):
    calls, used = [], set()
    env = gymnasium.make(id, opponents=[Marked(calls), Marked(calls)])
    for seed in range(10):
        calls.clear()
        episode(env, seed)
        assert len(set(calls)) == 1
        used |= set(calls)
    assert len(used) == 2


def test_an_illegal_action_forfeits_by_default(id):
    env = gymnasium.make(id)
    with pytest.warns(UserWarning, match="forfeits"):
        _, reward, done, _, info = env.step(first_illegal(env.reset(seed=0)[1]["action_mask"]))
    assert (reward, done, info["forfeit"]) == (-1, True, True)
    assert episode(env, 1)[:2] == episode(gymnasium.make(id), 1)[:2]


def test_an_env_with_a_network_opponent_pickles_in_mid_game(id):
    env = gymnasium.make(id, opponents="strong").unwrapped
    info = env.reset(seed=0)[1]
    twin = pickle.loads(pickle.dumps(env))
    action = first_legal(info["action_mask"])
    assert (twin.step(action)[0] == env.step(action)[0]).all() and episode(twin, None)[0] == episode(env, None)[0]


def test_bad_opponents(name, id):
    class Cheat:
        def act(self, observation):
            return first_illegal(observation["action_mask"])

    for env in (gymnasium.make(id, opponents=Cheat(), seat=1), gymnasium.make_vec(id, 2, opponents=Cheat(), seat=1)):
        with pytest.raises(ValueError, match=r"opponent .* illegal action"):
            env.reset()
    for opponents, cause in [
        ("stong", "did you mean 'strong'"),
        ([], "empty"),
        (3, "object with act"),
        (load_policy("greedy", "local_foods" if name == "fridge_feast" else "fridge_feast"), "cannot play"),
    ]:
        with pytest.raises(ValueError, match=cause):
            gymnasium.make(id, opponents=opponents)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_the_vector_env_pays_each_game_in_full(id, seats, mode):
    envs = gymnasium.make_vec(
        id, 16, num_players=seats, reward="score", opponents=["greedy", "random"], autoreset_mode=mode
    )
    (observations, info), totals, games = envs.reset(seed=0), np.zeros(16), 0
    assert envs.metadata["autoreset_mode"].value == mode
    for _ in range(150):
        before, kept = observations, observations.copy()
        observations, rewards, done, truncated, info = envs.step(last_legal(info["action_mask"]))
        totals += rewards
        assert envs.observation_space.contains(observations) and not truncated.any() and (before == kept).all()
        assert (envs.action_masks().any(axis=1) == (~done | (mode == "SameStep"))).all()
        if done.any():
            final = info["final_info"] if mode == "SameStep" else info
            assert (totals[done] == final["score"][done]).all() and not final["forfeit"].any()
            games, totals[done] = games + done.sum(), 0
    assert games >= 16


def test_the_vector_env_follows_its_seed_and_takes_gymnasiums_wrappers(name, id):
    def run(envs, seed):
        bot, (observations, info) = load_policy("greedy", name), envs.reset(seed=seed)
        for _ in range(130):
            observations, *_, info = envs.step(
                bot.act({"observation": observations, "action_mask": info["action_mask"]})
            )
        return observations.tobytes()

    envs = gymnasium.make_vec(id, 8, opponents="strong")
    assert run(envs, 1) != run(envs, 2) == run(gymnasium.make_vec(id, 8, opponents="strong"), 2)
    wrapped = gymnasium.wrappers.vector.NormalizeObservation(gymnasium.wrappers.vector.RecordEpisodeStatistics(envs))
    wrapped.reset(seed=0)
    assert wrapped.step(np.full(8, 999))[4]["episode"]["r"].tolist() == [-1] * 8


@pytest.mark.slow
def test_record_video(id, tmp_path):
    env = gymnasium.wrappers.RecordVideo(gymnasium.make(id, render_mode="rgb_array"), str(tmp_path))
    episode(env, 0)
    env.close()
    assert next(tmp_path.glob("*.mp4")).stat().st_size > 10_000


def test_a_learner_that_never_wins_is_told_what_to_change():
    env = gymnasium.make("fridgefeast_env:FridgeFeast-v0", max_rounds=8)
    env.reset(seed=0)
    with (
        pytest.warns(UserWarning, match="lost 20 games in a row.*reward='score'"),
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setattr("fridgefeast_env.envs.rewards.HOPELESS_STREAK", 20)
        for _ in range(500):
            if env.step(16)[2]:  # It only ever exchanges its recipe.
                env.reset()


def test_the_dense_id_pays_scaled_points_against_random(name, id):
    dense = id.replace("-v0", "Dense-v0")
    scale = 1 / GAMES[name].module.new_game().rules.typical_margin
    trace, total, info = episode(gymnasium.make(dense), 0)
    assert trace == episode(gymnasium.make(id, opponents="random"), 0)[0]
    assert info["score"] and total == pytest.approx(info["score"] * scale)
    assert episode(gymnasium.make(dense, opponents="greedy", reward="win", reward_scale=1), 0)[1] in (-1, 0, 1)

    envs, plain = gymnasium.make_vec(dense, 4), gymnasium.make_vec(id, 4, opponents="random", reward="score")
    _, info = envs.reset(seed=0)
    plain.reset(seed=0)
    for _ in range(40):
        actions = first_legal(info["action_mask"])
        _, rewards, *_, info = envs.step(actions)
        assert rewards.dtype == np.float32 and rewards == pytest.approx(plain.step(actions)[1] * scale)
