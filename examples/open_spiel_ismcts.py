"""OpenSpiel's information-set MCTS, with random rollouts, as a bot for the arena.

fridgefeast arena examples.open_spiel_ismcts:ismcts random --games 10
"""

import functools

import numpy as np
import pyspiel
from open_spiel.python.algorithms.ismcts import ISMCTSBot
from open_spiel.python.algorithms.mcts import RandomRolloutEvaluator

from fridgefeast_env.open_spiel import from_open_spiel


def make_bot(game: pyspiel.Game, player: int, seed: int, simulations: int) -> pyspiel.Bot:
    generator = np.random.RandomState(seed)
    evaluator = RandomRolloutEvaluator(n_rollouts=1, random_state=generator)
    bot = ISMCTSBot(game, evaluator, uct_c=1.0, max_simulations=simulations, random_state=generator)
    # Its own resampler would not follow the seed.
    bot.set_resampler(lambda state, player: state.resample_from_infostate(player, generator.uniform))
    return bot


def ismcts(simulations: int = 100, game: pyspiel.Game | None = None):
    return from_open_spiel(functools.partial(make_bot, simulations=simulations), game)
