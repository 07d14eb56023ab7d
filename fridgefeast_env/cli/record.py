"""`fridgefeast record`: write a bot's games as a Minari dataset."""

from argparse import ArgumentParser, Namespace

from ..bots.binding import bind
from ..bots.policy import names_code
from ..datasets import record
from .flags import BOTS, add_game, add_seed, count
from .shared import rules_of


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("bot", metavar="BOT", help=BOTS)
    parser.add_argument("dataset", metavar="ID", help="Minari's name for the dataset, such as fridgefeast/strong-v0")
    parser.add_argument("--games", type=count, default=1000, metavar="N", help="(default: 1000)")
    parser.add_argument("--opponents", default="greedy", metavar="BOT", help="in every other seat (default: greedy)")
    parser.add_argument("--reward", default="win", help="win, rank, margin or score (default: win)")
    add_seed(parser)
    add_game(parser)


def run(arguments: Namespace) -> None:
    rules = rules_of(arguments)
    bot = bind(arguments.bot, rules, code=True, urls=True, warn=False)
    opponents = bind(arguments.opponents, rules, code=True) if names_code(arguments.opponents) else arguments.opponents
    dataset = record(bot, arguments.dataset, arguments.games, opponents, arguments.seed, reward=arguments.reward)
    print(f"{dataset.total_episodes:,} games, {dataset.total_steps:,} steps, in {dataset.spec.data_path}")
