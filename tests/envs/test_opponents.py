"""Opponents with memory, and changing opponents, in every env that has them."""

import gc
import weakref

import numpy as np
import pytest

from tests.envs.drivers import KINDS
from tests.helpers import first_legal, playthrough

pytestmark = pytest.mark.parametrize("kind", KINDS)
SHORT = {"fridge_feast": {"max_rounds": 4}, "local_foods": {"days": 2}}


class Diarist:
    """Its memory is the number of a diary, in which it writes all that it is shown and all that it plays."""

    def __init__(self):
        self.diaries = []

    def initial_memory(self):
        self.diaries.append([])
        return len(self.diaries) - 1

    def act(self, observation, memory):
        action = int(first_legal(observation["action_mask"]))
        return action, self.watch(observation, action, memory)

    def watch(self, observation, action, memory):
        self.diaries[memory].append((observation["observation"].tobytes(), action))
        return memory


class BatchedDiarist(Diarist):
    batched = True

    def act(self, observation, memory):
        actions = first_legal(observation["action_mask"])
        return actions, self.watch(observation, actions, memory)

    def watch(self, observation, action, memory):
        for seen, one, number in zip(observation["observation"], action.tolist(), memory.tolist(), strict=True):
            self.diaries[number].append((seen.tobytes(), one))
        return memory


class Plain:
    def __init__(self):
        self.moves = 0

    def act(self, observation):
        self.moves += 1
        return first_legal(observation["action_mask"])


def true_diaries(start, actions, learner):
    """What each opponent should have written in a game that was played so."""
    game = start.clone()
    diaries = {seat: [] for seat in range(game.num_players) if seat != learner}
    for action in actions:
        for seat, diary in diaries.items():
            if seat == game.player or action not in game.rules.secret_actions:
                diary.append((game.observe(seat)["observation"].tobytes(), action))
        game.step(action)
    return list(diaries.values())


def diaries_due(envs):
    """The same for the games in progress. The envs keep their moves because they render as text."""
    due = []
    for game, seat in zip(envs.get("game"), envs.get("seat"), strict=True):
        start = type(game)(game.rules, np.frombuffer(bytearray(game.history.start), game.rules.state_dtype))
        due += true_diaries(start, game.history.actions, seat)
    return due


@pytest.mark.parametrize("bot_type", [Diarist, BatchedDiarist])
def test_each_seat_of_each_game_has_a_memory_that_starts_afresh(kind, name, bot_type):
    bot = bot_type()
    options = {"num_players": 3, **SHORT[name]}
    envs = kind(name, opponents=bot, render_mode="ansi", **options)
    position = [game.clone() for game in playthrough(name, 0, **options)][5]
    games = 0
    for reset_options in ({}, {"position": position}, {"position": position, "seat": (position.player + 1) % 3}):
        envs.reset(seed=1, **reset_options)
        games += envs.count
        for step in range(25):
            if step % 6 == 0:
                assert all(diary in bot.diaries for diary in diaries_due(envs))
            games += len(envs.step(step)[1])
    assert games > 3 * envs.count and len(bot.diaries) == 2 * games


def test_new_opponents_sit_down_at_the_next_deal(kind, name):
    old, new = Diarist(), Diarist()
    envs = kind(name, opponents=old, render_mode="ansi", **SHORT[name])
    envs.reset(seed=0)
    envs.step()
    envs.set_opponents(new)
    envs.step()
    assert not new.diaries and sorted(old.diaries) == sorted(diaries_due(envs))
    envs.play(games=1)
    envs.step()
    assert len(old.diaries) == envs.count and all(diary in new.diaries for diary in diaries_due(envs))


@pytest.mark.slow
def test_thousands_of_changes_keep_only_the_opponents_that_have_a_seat(kind):
    envs = kind("fridge_feast", num_players=3, max_rounds=3)
    envs.reset(seed=0)
    alive = weakref.WeakSet()
    have_played = 0
    for change in range(2000):
        bots = [Plain(), Plain()]
        alive.update(bots)
        envs.set_opponents(bots)
        if change % 20 == 0:
            envs.step()
            have_played += any(bot.moves for bot in alive)
    gc.collect()
    assert have_played > 50 and len(alive) <= 2 + 2 * envs.count


def test_the_seed_fixes_the_choices_of_later_opponents_too(kind):
    def run(envs, seed):
        envs.set_opponents("greedy")
        envs.reset(seed=seed)
        envs.set_opponents(["random", "random"])
        envs.play(games=2)
        envs.step()
        return [game.to_dict() for game in envs.get("game")]

    used = kind("fridge_feast", max_rounds=4)
    assert run(used, 1) != run(used, 2) == run(kind("fridge_feast", max_rounds=4), 2)


def test_bad_opponents_are_refused_and_the_old_ones_stay(kind):
    bot = Plain()
    envs = kind("fridge_feast", opponents=bot, seat=1)
    for opponents, cause in [("stong", "did you mean 'strong'"), ([], "empty"), (["random", 3], "object with act")]:
        with pytest.raises(ValueError, match=cause):
            envs.set_opponents(opponents)
    envs.reset()
    assert bot.moves >= envs.count


@pytest.mark.parametrize("scale", [0, -1, float("nan"), float("inf"), "1", True, None])
def test_a_bad_reward_scale(kind, scale):
    with pytest.raises(ValueError, match="reward_scale must be a number above 0"):
        kind("fridge_feast", reward_scale=scale)
