"""OpenSpiel's Neural Fictitious Self-Play, in PyTorch, on Fridge Feast. It needs `pip install dm-tree`.

python examples/open_spiel_nfsp.py [GAMES]
"""

import sys

import numpy as np
import pyspiel
from open_spiel.python import rl_environment
from open_spiel.python.pytorch import nfsp

from fridgefeast_env import evaluate
from fridgefeast_env.open_spiel import from_open_spiel

REWARD_SCALE = 0.2


def new_agent(env: rl_environment.Environment, player: int, games: int) -> nfsp.NFSP:
    return nfsp.NFSP(
        player,
        env.observation_spec()["info_state"][0],
        env.action_spec()["num_actions"],
        hidden_layers_sizes=[],  # Much of good play is linear in the derived features.
        reservoir_buffer_capacity=10_000,
        anticipatory_param=0.5,
        batch_size=64,
        rl_learning_rate=1e-3,
        sl_learning_rate=3e-3,
        min_buffer_size_to_learn=256,
        learn_every=8,
        optimizer_str="adam",
        seed=player,
        replay_buffer_capacity=20_000,
        discount_factor=0.8,
        update_target_network_every=100,
        epsilon_start=0.3,
        epsilon_end=0.05,
        epsilon_decay_duration=5 * games,
        epsilon_decay_schedule_str="linear",
    )


def play_a_game(env: rl_environment.Environment, agents: list[nfsp.NFSP]) -> None:
    """An agent is stepped only on its own turns, so it is paid then for all that it has scored since its last."""
    unpaid = np.zeros(len(agents))
    time_step = env.reset()
    while not time_step.last():
        player = time_step.current_player()
        action = agents[player].step(time_step._replace(rewards=unpaid * REWARD_SCALE)).action
        unpaid[player] = 0
        time_step = env.step([action])
        unpaid += time_step.rewards
    for agent in agents:
        agent.step(time_step._replace(rewards=unpaid * REWARD_SCALE))


class AveragePolicy(pyspiel.Bot):
    """The policy that NFSP learns: the average of its best responses."""

    def __init__(self, game: pyspiel.Game, agent: nfsp.NFSP) -> None:
        super().__init__()
        self.env = rl_environment.Environment(game)
        self.agent = agent

    def step(self, state: pyspiel.State) -> int:
        self.env.set_state(state)
        with self.agent.temp_mode_as(nfsp.MODE.AVERAGE_POLICY):
            return self.agent.step(self.env.get_time_step(), is_evaluation=True).action


def main(games: int) -> None:
    env = rl_environment.Environment("fridge_feast", players=2, reward="score")
    env.seed(0)
    agents = [new_agent(env, player, games) for player in range(2)]
    for _ in range(games):
        play_a_game(env, agents)

    bot = from_open_spiel(lambda game, player, seed: AveragePolicy(game, agents[player]), env.game)
    print("against random:", evaluate(bot, "random", games=200, seed=1))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 300)
