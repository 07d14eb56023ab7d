"""The native SB3 `VecEnv` beside the one that SB3's own `make_vec_env` makes of single envs."""

import json

import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
from stable_baselines3.common import env_util, vec_env
from stable_baselines3.common.logger import configure
from stable_baselines3.common.monitor import Monitor

from fridgefeast_training import make_vec_env
from tests.envs.drivers import some_moves
from tests.envs.test_like_sync import SHORT, assert_alike
from tests.helpers import GAMES, ROOT, first_illegal, playthrough, python

pytestmark = pytest.mark.filterwarnings("ignore:.*forfeits")


def both(name="fridge_feast", **options):
    """They are seeded to play the same games."""
    options = SHORT[name] | options
    ours = make_vec_env(3, name, **options)
    stock = env_util.make_vec_env(GAMES[name].gym_id, 3, env_kwargs=options)
    assert ours.seed([5, 6, 7]) == stock.seed(5)
    return ours, stock


def play(ours, stock, steps=30):
    assert_alike(ours.reset(), stock.reset())
    ended = 0
    for step in range(steps):
        assert_alike(ours.unwrapped.reset_infos, stock.unwrapped.reset_infos)
        masks = get_action_masks(ours)
        actions = some_moves(masks, step)
        if step == 2:
            actions[1] = first_illegal(masks[1])
        reply = ours.step(actions)
        assert_alike(reply, stock.step(actions))
        ended += reply[2].sum()
    return ended


@pytest.mark.parametrize("options", [{}, {"reward": "score", "reward_scale": 0.25, "num_players": 3}])
def test_every_reply_is_the_same(name, options):
    ours, stock = both(name, **options)
    assert play(ours, stock) > 3
    assert play(ours, stock) > 3  # A reset in mid-game begins new episodes, and does not use the seed again.


def test_options_hold_for_the_next_reset_only(name):
    position = next(game for step, game in enumerate(playthrough(name, 0, **SHORT[name])) if step == 4).to_dict()
    ours, stock = both(name)
    for options in ({"position": position}, [{"seat": 1}, {}, {"position": position, "seat": 0}], None):
        ours.set_options(options)
        stock.set_options(options)
        play(ours, stock, 4)
        play(ours, stock, 1)
    with pytest.warns(UserWarning, match="'reset_mask' has no effect"):
        ours.set_options({"reset_mask": [True, False, False]})


def test_seeds():
    ours, _ = both()
    drawn = ours.seed()
    first = ours.reset()
    assert len(drawn) == 3 and ours.seed(drawn[0]) == drawn and (ours.reset() == first).all()
    assert (ours.reset() != first).any()
    with pytest.raises(ValueError, match="seed must be a whole number"):
        make_vec_env(3, seed=-1)


def test_it_has_the_same_members():
    ours, stock = both()
    missing = {member for member in set(dir(stock)) - set(dir(ours)) if not member.startswith(("_", "buf_"))}
    assert missing == {"keys"}  # of the stock env's buffers
    for member in ("num_envs", "observation_space", "action_space", "render_mode", "reset_infos"):
        assert getattr(ours, member) == getattr(stock, member), member
    assert ours.metadata.items() <= stock.metadata.items() and "render_fps" in ours.metadata
    assert ours.unwrapped is ours and is_masking_supported(ours)
    assert ours.close() is stock.close() is None


@pytest.mark.parametrize("indices", [None, 1, -1, [2, 0]])
def test_attributes_and_methods_by_index(indices):
    ours, stock = both()
    play(ours, stock, 2)
    for member in ("seat", "render_mode", "action_space", "np_random_seed"):
        assert ours.get_attr(member, indices) == stock.get_attr(member, indices)
    assert_alike(ours.env_method("action_masks", indices=indices), stock.env_method("action_masks", indices=indices))
    for wrapper in (Monitor, vec_env.VecMonitor):
        assert ours.env_is_wrapped(wrapper, indices) == stock.env_is_wrapped(wrapper, indices)
    for envs in (ours, stock):
        envs.set_attr("label", "all")
        envs.set_attr("label", [1, 2, 3], indices)
    assert ours.get_attr("label") == stock.get_attr("label")
    for member in ("label", "game", "spec", "set_opponents", "absent"):
        assert ours.has_attr(member) == stock.has_attr(member)


def test_what_only_the_stock_env_can_do_is_refused_by_name():
    envs, _ = both()
    for name in ("monitor_dir", "wrapper_class", "env_kwargs", "vec_env_cls", "max_episode_steps"):
        with pytest.raises(ValueError, match=f"does not take '{name}'"):
            make_vec_env(2, **{name: None})
    with pytest.raises(ValueError, match=r"set_opponents: .* share their opponents"):
        envs.env_method("set_opponents", "random", indices=[0])
    with pytest.raises(ValueError, match="set_attr cannot change 'opponents'; call set_opponents"):
        envs.set_attr("opponents", "random")
    with pytest.raises(ValueError, match=r"^reset: "):
        envs.env_method("reset")
    with pytest.raises(AttributeError, match="get_episode_rewards"):
        envs.env_method("get_episode_rewards")


def test_rendering(capsys):
    ours, stock = both()
    play(ours, stock, 1)
    assert_alike(ours.get_images(), stock.get_images())
    assert ours.render().shape == stock.render().shape
    printed = []
    for envs in both(render_mode="human"):
        envs.reset()
        assert envs.render() is None
        printed.append(capsys.readouterr().out)
        with pytest.warns(UserWarning, match="rgb_array"):
            assert envs.get_images() == [None] * 3
    assert printed[0] == printed[1] != ""


@pytest.mark.filterwarnings("ignore:.*already wrapped")
@pytest.mark.parametrize(
    "wrap", [vec_env.VecNormalize, vec_env.VecMonitor, vec_env.VecCheckNan, lambda envs: vec_env.VecFrameStack(envs, 3)]
)
def test_the_standard_wrappers(wrap):
    ours, stock = map(wrap, both(reward="score"))
    assert play(ours, stock, 15) > 1
    ours.set_opponents("random")


def test_sb3_logs_and_evaluates_the_same_episodes(tmp_path, recwarn):
    found = []
    for number, envs in enumerate(both(reward="score")):
        envs = vec_env.VecNormalize(envs, norm_obs=False)
        model = MaskablePPO("MlpPolicy", envs, n_steps=20, batch_size=60, n_epochs=1, seed=0)
        envs.seed([5, 6, 7] if number == 0 else 5)
        model.set_logger(configure(str(tmp_path / str(number)), ["json"]))
        model.learn(60)
        logged = json.loads((tmp_path / str(number) / "progress.json").read_text().splitlines()[0])
        episodes = evaluate_policy(model, envs, 6, return_episode_rewards=True)
        found.append((logged["rollout/ep_rew_mean"], logged["rollout/ep_len_mean"], episodes))
    assert found[0] == found[1] and found[0][1] >= 6
    assert not [warning for warning in recwarn if "Monitor" in str(warning.message)]


@pytest.mark.slow
def test_record_video(tmp_path):
    envs = vec_env.VecVideoRecorder(both()[0], str(tmp_path), lambda step: step == 0, video_length=3)
    envs.reset()
    for _ in range(4):
        envs.step(np.argmax(envs.action_masks(), axis=1))
    envs.close()
    assert next(tmp_path.glob("*.mp4")).stat().st_size > 10_000


@pytest.mark.slow
def test_a_game_with_no_pictures_gets_both_kinds_of_env():
    code = """
import gymnasium, kuhn_poker, pytest
from gymnasium.utils.env_checker import check_env
from stable_baselines3.common import env_util
from fridgefeast_env import load_game
from fridgefeast_training import make_vec_env
id = "fridgefeast/kuhn_poker-v0"
check_env(gymnasium.make(id).unwrapped)
for envs in (make_vec_env(2, "kuhn_poker"), env_util.make_vec_env(id, 2)):
    print(envs.reset().shape[0], envs.render_mode, envs.metadata["render_modes"])
for make, first in [(gymnasium.make, [id]), (gymnasium.make_vec, [id]), (load_game("kuhn_poker").env, [])]:
    with pytest.raises(ValueError, match="render_mode='ansi': Kuhn poker lacks"):
        make(*first, render_mode="ansi")"""
    assert python(code, cwd=ROOT / "examples") == "2 None []\n" * 2
