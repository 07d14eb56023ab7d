"""The benchmark's NFSP and MMD beside OpenSpiel's, on Kuhn poker, where exploitability is exact.

python docs/check_on_kuhn.py [STEPS] [SEEDS]
"""

import runpy
import sys
from pathlib import Path

import numpy as np
import pyspiel
from open_spiel.python import policy, rl_environment
from open_spiel.python.algorithms import exploitability, mmd_dilated
from open_spiel.python.pytorch import nfsp

from fridgefeast_env import load_game
from fridgefeast_training.benchmark.algorithms.lookup import Algorithm
from fridgefeast_training.benchmark.envs.factory import EnvFactory
from fridgefeast_training.benchmark.tasks import find_task

runpy.run_path(str(Path(__file__).parents[1] / "examples/kuhn_poker.py"))
THEIR_GAME = pyspiel.load_game("kuhn_poker")
HISTORIES = "", "p", "b", "pb"
MMD_TEMPERATURE = 0.05
# The first two have settings for this small game. NFSP's are those of OpenSpiel's: its batch, pace and memory.
OURS = "nfsp envs=64 batch=128 memory=16384", "mmd rate=0.001 kl_coef=1 magnet_coef=0.5", "nfsp", "mmd"


def our_observations():
    """By OpenSpiel's name for each information state, such as "2pb"."""
    found = {}
    for seed in range(40):
        for history in HISTORIES:
            game = load_game("kuhn_poker").new_game(seed)
            for move in history:
                game.step("pb".index(move))
            seen = game.observe(game.player)
            found[f"{game.rules.layout.split(seen)['cards'][0].argmax()}{history}"] = seen["observation"]
    return found


def exploitability_of(chances):
    """In chips a game. `chances` gives those of passing and betting in an information state."""
    table = policy.TabularPolicy(THEIR_GAME)
    for state in table.states:
        table.policy_for_key(state.information_state_string())[:] = chances(state)
    return exploitability.exploitability(THEIR_GAME, table)


def ours(text, steps, seed):
    task = find_task("self-play-v1").model_copy(update={"game": "kuhn_poker"})
    *_, bot = Algorithm.read(text).load()[0](EnvFactory(task, task.rules(), steps, seed), steps, seed)
    observations, network = our_observations(), bot.module

    def chances(state):
        logits = network(network.take_in(observations[state.information_state_string()][None]))[0]
        return logits.detach().double().softmax(dim=1)[0].numpy()

    return exploitability_of(chances)


def their_nfsp(steps, seed):
    """With the settings of OpenSpiel's own example for this game, and Adam, under which it learns far faster."""
    env = rl_environment.Environment(THEIR_GAME)
    env.seed(seed)
    settings = {"optimizer_str": "adam", "rl_learning_rate": 1e-3, "sl_learning_rate": 1e-3}
    settings |= {"epsilon_start": 0.06, "epsilon_end": 0.001, "epsilon_decay_duration": steps // 2}
    size = env.observation_spec()["info_state"][0]
    agents = [nfsp.NFSP(seat, size, 2, [128], steps, 0.1, seed=2 * seed + seat, **settings) for seat in range(2)]
    while steps > 0:
        time_step = env.reset()
        while not time_step.last():
            time_step = env.step([agents[time_step.current_player()].step(time_step).action])
            steps -= 1
        for agent in agents:
            agent.step(time_step)

    def chances(state):
        env.set_state(state)
        agent = agents[state.current_player()]
        with agent.temp_mode_as(nfsp.MODE.AVERAGE_POLICY):
            return np.ravel(agent.step(env.get_time_step(), is_evaluation=True).probs)

    return exploitability_of(chances)


def their_mmd():
    """Theirs is tabular, with exact gradients, so it shows the best that a temperature allows."""
    solver = mmd_dilated.MMDDilatedEnt(THEIR_GAME, MMD_TEMPERATURE)
    for _ in range(2000):
        solver.update_sequences()
    return exploitability.exploitability(THEIR_GAME, solver.get_policies())


def main(steps=300_000, seeds=3):
    print(f"uniform: {exploitability_of(lambda state: [0.5, 0.5]):.3f}")
    for text in OURS:
        print(f"our {text}:", *(f"{ours(text, steps, seed):.3f}" for seed in range(seeds)))
    print(f"OpenSpiel's MMD: {their_mmd():.3f}")
    print("OpenSpiel's NFSP:", *(f"{their_nfsp(steps, seed):.3f}" for seed in range(seeds)))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
