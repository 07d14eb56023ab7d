"""`fridgefeast compile`: fill the compile cache, by using each part of each game once."""

import functools
from argparse import ArgumentParser, Namespace

import gymnasium
from tqdm import tqdm

from ..arena.evaluation import evaluate
from ..arena.isolation.workers import completed, local_workers
from ..bots.binding import bind
from ..bots.shipped import SEARCHING, shipped_policies
from ..bots.simple import SIMPLE_POLICIES
from ..core import registry, states
from ..core.abilities import HasBalanceTables, HasPositions
from ..core.contract import Ruleset
from ..engine.cache import folders
from ..envs.entry import EntryPoints
from .flags import count

SEARCH_BUDGET = 4


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("games", nargs="*", metavar="GAME", help="(default: every game that is installed)")
    parser.add_argument("--workers", type=count, metavar="N", help="processes (default: one for each core)")


def run(arguments: Namespace) -> None:
    games = {rules.id: rules for rules in map(registry.ruleset, arguments.games or registry.game_ids())}
    jobs = [(name, functools.partial(use, rules)) for use in USES for name, rules in games.items()]
    with local_workers(arguments.workers) as executor:
        for _ in tqdm(completed(executor, jobs), total=len(jobs), unit=" parts", leave=False, disable=None):
            pass
    folder = next((folder for folder in folders() if any(folder.glob("*.kernel"))), None)
    if folder is None:
        raise OSError(f"nothing could be written to {' or '.join(map(str, folders()))}; set NUMBA_CACHE_DIR")
    print(f"Compiled {', '.join(games)} into {folder}")


def _single_games(rules: Ruleset) -> None:
    entry = EntryPoints(type(rules))
    env = entry.env()
    env.reset(seed=0)
    greedy = bind("greedy", rules)
    while not env.game.is_over:
        env.step(greedy.act(env.observe(env.agent_selection)))
    env.game.score_parts()
    if isinstance(rules, HasBalanceTables):
        rules.tally(env.game.record, states.results(rules, env.game.record).shares)

    single = gymnasium.make(f"fridgefeast/{rules.id}", opponents="greedy")
    single.step(single.reset(seed=0)[1]["action_mask"].argmax())
    game = entry.new_game(0)
    game.resample(game.player)
    if isinstance(rules, HasPositions):
        entry.from_dict(game.to_dict())
        greedy.act(game.view(game.player))


def _bots(rules: Ruleset) -> None:
    shipped = shipped_policies(rules)
    for name in (*SIMPLE_POLICIES, *({"strong", SEARCHING} & shipped.keys())):
        bot = bind(name, rules, simulations=SEARCH_BUDGET if name == SEARCHING else None)
        evaluate(bot, "greedy", games=rules.seats, seed=0)


def _batches(rules: Ruleset, compact: bool = False) -> None:
    batch = EntryPoints(type(rules)).batch(2, seed=0, compact=compact)
    step = batch.step(batch.reset().action_mask.argmax(axis=1))
    bind("random", rules).act({"observation": step.observation, "action_mask": step.action_mask})
    rules.layout.compress(rules.layout.expand(batch.simulator().observe(compact=True)["observation"]))
    envs = gymnasium.make_vec(f"fridgefeast/{rules.id}", 2, "vector_entry_point", opponents="greedy", compact=compact)
    envs.step(envs.reset(seed=0)[1]["action_mask"].argmax(axis=1))


USES = _bots, _single_games, _batches, functools.partial(_batches, compact=True)
