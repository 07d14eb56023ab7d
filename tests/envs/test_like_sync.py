"""The native vector env beside Gymnasium's `SyncVectorEnv`. Given a list of seeds, they play the same games."""

import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.wrappers import vector as wrappers

from tests.envs.drivers import some_moves
from tests.helpers import GAMES, first_illegal, first_legal, playthrough

pytestmark = pytest.mark.filterwarnings("ignore:.*forfeits")

SEEDS = [3, 1, 4]
SHORT = {"fridge_feast": {"max_rounds": 6}, "local_foods": {"days": 2}}
# `_v0` has always given these in 32 bits, where Gymnasium widens Python's numbers to 64.
NARROWER = {"rewards": np.float32, "score": np.int32}


def both(name="fridge_feast", mode="NextStep", **options):
    options = SHORT[name] | options
    id = GAMES[name].gym_id
    return (
        gymnasium.make_vec(id, 3, autoreset_mode=mode, **options),
        gymnasium.make_vec(id, 3, "sync", vector_kwargs={"autoreset_mode": mode}, **options),
    )


def results_only_at_ends(info):
    """The single env gives these three keys at every step, and the native one only where a game has ended."""
    if "_rank" not in info:  # One env's, as `DictInfoToList` gives it.
        return {key: info[key] for key in info if info.get("rank") != -1 or key not in ("score", "rank", "forfeit")}
    ended = info["_rank"] & (info["rank"] >= 0)
    kept = {key: value for key, value in info.items() if key.lstrip("_") not in ("score", "rank", "forfeit")}
    for key in ("score", "rank", "forfeit") if ended.any() else ():
        kept |= {key: info[key] * ended, f"_{key}": ended}
    return kept


def assert_alike(ours, stock, key=""):
    assert type(ours) in (type(stock), NARROWER.get(key)), key
    if isinstance(stock, dict):
        stock = results_only_at_ends(stock)
        assert ours.keys() == stock.keys(), key
        for name in stock.keys() - {"t"}:  # an episode's wall time
            assert_alike(ours[name], stock[name], name)
    elif isinstance(stock, tuple | list) or getattr(stock, "dtype", None) == np.dtype(object):
        for own, theirs in zip(ours, stock, strict=True):
            assert_alike(own, theirs, key)
    elif isinstance(stock, np.ndarray):
        assert ours.shape == stock.shape and ours.dtype in (stock.dtype, NARROWER.get(key, stock.dtype)), key
        assert np.allclose(ours, stock, atol=1e-5), key
    else:
        assert ours == stock, key


def step_both(ours, stock, actions):
    names = "observations", "rewards", "terminated", "truncated", "info"
    replies = [dict(zip(names, envs.step(actions), strict=True)) for envs in (ours, stock)]
    assert_alike(*replies)
    return replies[0]["terminated"]


def reset_both(ours, stock, seed=None, **options):
    assert_alike(ours.reset(seed=seed, options=dict(options)), stock.reset(seed=seed, options=dict(options)))


def reset_some(ours, stock, mask, seed=None, **options):
    """Ours also fills `info` for the envs that go on, where Gymnasium leaves zeros."""
    options["reset_mask"] = np.array(mask)
    observations, info = ours.reset(seed=seed, options=options)
    assert (info["action_mask"] == ours.unwrapped.action_masks()).all()
    for key in ("action_mask", "seat"):
        info[key][~options["reset_mask"]] = 0
    assert_alike((observations, info), stock.reset(seed=seed, options=options))


def play(ours, stock, steps=40):
    ended = 0
    for step in range(steps):
        masks = ours.unwrapped.action_masks()
        actions = some_moves(masks, step)
        if step == 2:
            actions[1] = first_illegal(masks[1])
        terminated = step_both(ours, stock, actions)
        ended += terminated.sum()
        if terminated.any() and ours.metadata["autoreset_mode"] == AutoresetMode.DISABLED:
            reset_some(ours, stock, terminated)
    return ended


@pytest.mark.parametrize("mode", list(AutoresetMode))
@pytest.mark.parametrize("options", [{}, {"reward": "score", "reward_scale": 0.1, "num_players": 3}])
def test_every_reply_is_the_same(name, mode, options):
    ours, stock = both(name, mode, first_player="random", **options)
    reset_both(ours, stock, SEEDS)
    assert play(ours, stock) > 3
    reset_both(ours, stock)
    reset_both(ours, stock, [None, 9, None], seat=1, first_player=1)
    play(ours, stock, 15)


@pytest.mark.parametrize("mode", list(AutoresetMode))
def test_reset_mask_leaves_the_other_games_alone(name, mode):
    ours, stock = both(name, mode)
    position = next(game for step, game in enumerate(playthrough(name, 0, **SHORT[name])) if step == 4)
    reset_both(ours, stock, SEEDS)
    for seed, options in [(None, {}), (20, {}), ([7, 8, 9], {"seat": 0}), (None, {"position": position})]:
        play(ours, stock, 3)
        reset_some(ours, stock, [False, True, True], seed, **options)
    play(ours, stock, 15)


def test_reset_mask_may_be_a_list_and_is_left_in_the_options():
    envs, _ = both()
    before, _ = envs.reset(seed=0)
    options = {"reset_mask": [True, False, False]}
    after, _ = envs.reset(options=options)
    assert (before == after).all(axis=1).tolist() == [False, True, True] and "reset_mask" in options


def test_a_list_of_seeds_fixes_the_choices_of_random_opponents():
    def run(envs):
        _, info = envs.reset(seed=SEEDS)
        for _ in range(20):
            observations, *_, info = envs.step(first_legal(info["action_mask"]))
        return observations.tobytes()

    used, _ = both(opponents="random")
    assert run(used) == run(used) == run(both(opponents="random")[0])


def test_what_the_stock_env_refuses_is_refused_by_name():
    ours, stock = both(mode="Disabled")
    for call in (lambda envs: envs.step(np.zeros(3, int)), lambda envs: envs.call("action_masks")):
        for envs in (ours, stock):
            with pytest.raises(gymnasium.error.ResetNeeded):
                call(envs)
    with pytest.raises(gymnasium.error.ResetNeeded, match="reset_mask"):
        ours.reset(options={"reset_mask": np.array([True, False, False])})
    reset_both(ours, stock, SEEDS)
    for call, cause in [
        (lambda envs: envs.reset(seed=[1, 2]), "seed must be one value, or one for each"),
        (lambda envs: envs.reset(seed=[1, -2, 3]), "seed must be a whole number"),
        (lambda envs: envs.reset(seed=1.5), "seed must be a whole number"),
        (lambda envs: envs.reset(options={"reset_mask": np.ones(2, bool)}), "reset_mask must be 3 booleans"),
        (lambda envs: envs.reset(options={"reset_mask": np.ones(3, int)}), "reset_mask must be 3 booleans"),
        (lambda envs: envs.reset(options={"reset_mask": np.zeros(3, bool)}), "at least one"),
        (lambda envs: envs.step(np.zeros(3)), "actions must be 3 whole numbers"),
        (lambda envs: envs.set_attr("label", [1, 2]), "one for each"),
    ]:
        with pytest.raises((ValueError, TypeError, AssertionError)):
            call(stock)
        with pytest.raises(ValueError, match=cause):
            call(ours)
    ours.step(first_illegal(ours.action_masks()))
    with pytest.raises(gymnasium.error.ResetNeeded, match="env 0 is over, and autoreset is disabled"):
        ours.step(np.zeros(3, int))


def test_what_only_the_stock_env_can_do_is_refused_by_name():
    envs, _ = both()
    for name in ("max_episode_steps", "disable_env_checker", "copy", "observation_mode"):
        with pytest.raises(ValueError, match=f"does not take '{name}'; use vectorization_mode='sync'"):
            gymnasium.make_vec("FridgeFeast-v0", 2, **{name: 1})
    for name in ("reset", "step"):
        with pytest.raises(ValueError, match=f"^{name}: "):
            envs.call(name, 0)
    for name in ("opponents", "seat", "render_mode", "reward", "max_rounds", "observation_space"):
        with pytest.raises(ValueError, match=f"set_attr cannot change '{name}'"):
            envs.set_attr(name, 1)
    with pytest.raises(AttributeError, match="absent"):
        envs.get_attr("absent")


def test_an_opponents_error_leaves_no_game_to_step_at_its_turn():
    class Breaks:
        def act(self, observation):
            raise RuntimeError("broken")

    envs, _ = both(opponents=Breaks(), seat=0)
    actions = first_legal(envs.reset(seed=0)[1]["action_mask"])
    with pytest.raises(RuntimeError, match="broken"):
        envs.step(actions)
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.step(actions)


def test_it_has_the_same_members(name):
    ours, stock = both(name, "SameStep", render_mode="ansi")
    public = {member for member in dir(stock) if not member.startswith("_")}
    assert public - set(dir(ours)) == {"copy", "env_fns", "observation_mode"} and isinstance(stock, SyncVectorEnv)
    spaces = ["observation_space", "action_space", "single_observation_space", "single_action_space"]
    for member in [*spaces, "num_envs", "metadata", "autoreset_mode", "render_mode", "closed"]:
        assert getattr(ours, member) == getattr(stock, member), member
    assert ours.spec.id == stock.spec.id and repr(ours).partition("(")[2] == repr(stock).partition("(")[2]
    again = gymnasium.make_vec(ours.spec)
    assert_alike(again.reset(seed=5), ours.reset(seed=5))
    for envs in (ours, stock):
        envs.close(timeout=1)
        envs.close()
        assert envs.closed


def test_call_get_attr_and_set_attr():
    ours, stock = both()
    reset_both(ours, stock, SEEDS)
    play(ours, stock, 2)
    for member in ("seat", "action_masks", "render_mode", "action_space", "observation_space", "np_random_seed"):
        assert_alike(ours.get_attr(member), stock.get_attr(member), member)
    assert [game.to_dict() for game in ours.get_attr("game")] == [game.to_dict() for game in stock.get_attr("game")]
    assert [spec.id for spec in ours.get_attr("spec")] == [spec.id for spec in stock.get_attr("spec")]
    assert [env.unwrapped.seat for env in ours.envs] == [env.unwrapped.seat for env in stock.envs]
    for values in ("all", [1, 2, 3], np.arange(3), abs):
        for envs in (ours, stock):
            envs.set_attr("label", values)
        assert_alike(ours.call("label", -2), stock.call("label", -2))
    assert ours.call("set_opponents", "random") == stock.call("set_opponents", "random")
    assert ours.call("close") == stock.call("close")


def test_each_env_has_the_generator_that_it_has_in_the_stock_env():
    ours, stock = both()
    for seed in (10, [None, 5, None]):
        ours.reset(seed=seed)
        stock.reset(seed=seed)
        assert ours.get_attr("np_random_seed") == stock.np_random_seed
        assert [own.random() for own in ours.get_attr("np_random")] == [own.random() for own in stock.np_random]
    assert ours.np_random_seed == 10 and ours.np_random.random() == np.random.default_rng(10).random()


@pytest.mark.parametrize("render_mode", ["ansi", "rgb_array"])
def test_render(name, render_mode):
    ours, stock = both(name, render_mode=render_mode)
    reset_both(ours, stock, SEEDS)
    play(ours, stock, 5)
    assert_alike(ours.render(), stock.render())


def test_human_rendering_prints_every_position_unasked(capsys):
    printed = []
    for envs in both(mode="SameStep", render_mode="human"):
        _, info = envs.reset(seed=SEEDS)
        for _ in range(9):
            info = envs.step(first_legal(info["action_mask"]))[4]
        printed.append(sorted(capsys.readouterr().out.splitlines()))
    assert printed[0] == printed[1] and any("The game is over" in line for line in printed[0])


WRAPPERS = {
    "RecordEpisodeStatistics": wrappers.RecordEpisodeStatistics,
    "DictInfoToList": wrappers.DictInfoToList,
    "NormalizeObservation": wrappers.NormalizeObservation,
    "NormalizeReward": wrappers.NormalizeReward,
    "ClipReward": lambda envs: wrappers.ClipReward(envs, -0.5, 0.5),
    "TransformReward": lambda envs: wrappers.TransformReward(envs, lambda rewards: 2 * rewards),
    "TransformObservation": lambda envs: wrappers.TransformObservation(envs, lambda seen: seen / 2),
    "FlattenObservation": wrappers.FlattenObservation,
    "DtypeObservation": lambda envs: wrappers.DtypeObservation(envs, np.float64),
    "ReshapeObservation": lambda envs: wrappers.ReshapeObservation(envs, (3, 341)),
    "TransformAction": lambda envs: wrappers.TransformAction(envs, lambda actions: actions + 0),
}


@pytest.mark.parametrize(
    ("wrapper", "mode"),
    [(wrapper, "NextStep") for wrapper in WRAPPERS]
    + [(wrapper, "SameStep") for wrapper in ("RecordEpisodeStatistics", "NormalizeReward", "DictInfoToList")],
)
@pytest.mark.filterwarnings("ignore:overflow")  # in Gymnasium's Box, for DtypeObservation
def test_the_standard_wrappers(wrapper, mode):
    ours, stock = map(WRAPPERS[wrapper], both(mode=mode))
    reset_both(ours, stock, SEEDS)
    assert play(ours, stock, 15) > 1


@pytest.mark.slow
def test_record_video(tmp_path):
    envs = wrappers.RecordVideo(both(render_mode="rgb_array")[0], str(tmp_path), episode_trigger=lambda episode: True)
    _, info = envs.reset(seed=0)
    for _ in range(4):
        info = envs.step(first_legal(info["action_mask"]))[4]
    envs.close()
    assert next(tmp_path.glob("*.mp4")).stat().st_size > 10_000


def test_it_pickles_in_mid_game():
    ours, stock = both(render_mode="ansi")
    reset_both(ours, stock, SEEDS)
    ours.render()
    twin = pickle.loads(pickle.dumps(ours))
    assert play(twin, stock, 12) and twin.render() == stock.render()


def test_a_learner_that_never_wins_is_told_what_to_change(monkeypatch):
    monkeypatch.setattr("fridgefeast_env.envs.rewards.HOPELESS_STREAK", 3)
    envs, _ = both(mode="SameStep", max_rounds=12)
    envs.reset(seed=0)
    with pytest.warns(UserWarning, match="lost 3 games in a row"):
        for _ in range(60):
            envs.step(np.full(3, 16))  # It only ever exchanges its recipe.
