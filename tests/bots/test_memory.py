"""The memory protocol, in the drivers that everything which runs a bot goes through."""

import gymnasium
import numpy as np
import pytest

from fridgefeast_env import evaluate, fridge_feast_v0, load_policy
from fridgefeast_env.bots.binding import bind
from fridgefeast_env.bots.game_driver import GameDriver
from tests.helpers import GAMES, first_legal, same


class Diarist:
    """Its memory is a list of all that it was shown in one game."""

    def __init__(self, name, **options):
        self.diaries = []
        self.player = load_policy("greedy", name, **options)

    def initial_memory(self):
        self.diaries.append([])
        return self.diaries[-1]

    def act(self, observation, memory):
        action = self.player.act(observation)
        memory.append(("act", observation, action))
        return action, memory

    def watch(self, observation, action, memory):
        memory.append(("watch", observation, action))
        return memory


class Counter:
    """Batched. Its memory is the last round that it saw, and it objects if the game has gone back or jumped on."""

    batched = True
    layout = fridge_feast_v0.layout()

    def initial_memory(self):
        return np.ones(1)

    def act(self, observation, memory):
        return first_legal(observation["action_mask"]), self.watch(observation, None, memory)

    def watch(self, observation, action, memory):
        rounds = self.layout.split(observation["observation"])["round"] * 32
        assert rounds.shape == memory.shape and np.isin(rounds - memory, [0, 1]).all()
        return rounds


def test_each_seat_of_each_game_has_its_own_memory(name, module):
    bot = Diarist(name, num_players=3)
    evaluate("greedy", bot, 6, seed=0, game=name, num_players=3)
    clock = "round" if name == "fridge_feast" else "day"
    assert len(bot.diaries) == 12
    for diary in bot.diaries:
        parts = module.layout(num_players=3).split(np.stack([seen["observation"] for _, seen, _ in diary]))
        assert (np.diff(parts[clock][:, 0]) >= 0).all() and parts[clock][0] == parts[clock].min() < parts[clock][-1]
        assert parts["to_move"][:, 0].tolist() == [kind == "act" for kind, _, _ in diary]


def test_a_batched_memory_is_a_row_in_a_batch_and_in_one_game():
    assert evaluate(Counter(), "random", 40, seed=0).forfeits == 0
    env = gymnasium.make(GAMES["fridge_feast"].gym_id, opponents=Counter())
    for seed in range(2):
        (_, info), terminated = env.reset(seed=seed), False
        while not terminated:
            _, _, terminated, _, info = env.step(first_legal(info["action_mask"]))


def test_watch_shows_a_seat_nothing_secret():
    secret_moves = 0
    for seed in range(6):
        game, watcher = fridge_feast_v0.new_game(seed), Diarist("fridge_feast")
        driver, other, expected = GameDriver(game, {0: bind(watcher, game.rules)}), load_policy("random", seed=seed), []
        while not game.is_over:
            driver.let_bots_move()
            if game.is_over:
                break
            action = other.act(game.observe(1))
            if action < 20:
                expected.append((game.resample(0, seed).observe(0), action))  # from a game with other secrets
            else:
                secret_moves += 1
            driver.step(action)
        watched = [(seen, action) for kind, seen, action in watcher.diaries[0] if kind == "watch"]
        assert [action for _, action in watched] == [action for _, action in expected]
        assert all(same(one[0], other[0]) for one, other in zip(watched, expected, strict=True))
    assert secret_moves > 3


def test_a_batch_shows_no_pass_or_half_made_choice_either():
    bot = Diarist("fridge_feast")
    evaluate(bot, "random", 40, seed=0)
    watched = {action for diary in bot.diaries for kind, _, action in diary if kind == "watch"}
    assert max(watched) == 19 and {17, 18} <= watched


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"act": lambda self, seen, memory: 0}, r"must return \(action, memory\)"),
        (
            {"act": lambda self, seen, memory: (first_legal(seen["action_mask"]), memory), "watch": lambda *_: None},
            "must return the memory",
        ),
        ({"watch": lambda self, seen, action, memory: memory[:, :0]}, "memories like those that it is given"),
        ({"initial_memory": lambda self: np.ones(1, int)}, "memories like those that it is given"),
    ],
)
def test_a_slip_in_the_protocol_is_named(members, cause):
    with pytest.warns(UserWarning, match=cause):
        assert evaluate(type("Faulty", (Counter,), members)(), "random", 4, seed=0).forfeits == 4


def test_watch_without_initial_memory_draws_a_warning():
    class Forgetful:
        act = staticmethod(lambda seen: first_legal(seen["action_mask"]))
        watch = Counter.watch

    with pytest.warns(UserWarning, match="its watch is never called"):
        evaluate(Forgetful(), "random", 2)
