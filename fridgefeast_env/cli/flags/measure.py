"""The flags of `arena`, `balance`, `speed`."""

import argparse

from .shared import BOTS, AddCommand, add_game, add_report, add_seed, add_workers, amount, count


def add_time_limit(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--move-seconds",
        type=amount,
        metavar="S",
        help="a bot of yours forfeits if a move takes longer (default: none)",
    )


def add_commands(command: AddCommand) -> None:
    sub = command("arena", ".measure:arena", "play bots against each other, and rate them")
    sub.add_argument("bots", nargs="+", metavar="BOT", help=BOTS)
    sub.add_argument("--games", type=count, default=1000, metavar="N", help="games for each pairing (default: 1000)")
    sub.add_argument("--simulations", type=count, metavar="N", help="master's budget for a move")
    sub.add_argument("--replays", metavar="DIR", help="save the games of each pairing's first deals here")
    sub.add_argument("--progress", metavar="FILE", help="keep finished games in this file, and go on from those in it")
    for add in (add_time_limit, add_seed, add_game, add_workers, add_report):
        add(sub)

    sub = command("balance", ".measure:balance", "play a card set with one bot, and report how it plays out")
    sub.add_argument("--bot", help=f"{BOTS} (default: strong for Fridge Feast cards of your own, else greedy)")
    sub.add_argument("--games", type=count, default=10_000, metavar="N", help="(default: 10000)")
    sub.add_argument("--random-openings", action="store_true", help="draw each seat's first move, such as its house")
    sub.add_argument("--csv", metavar="FILE", help="write the tables as CSV")
    for add in (add_time_limit, add_seed, add_game, add_report):
        add(sub)

    sub = command("speed", ".measure:speed", "time this package beside whichever peers are installed")
    sub.add_argument("--seconds", type=amount, default=1.0, help="for each contender in each round (default: 1)")
    sub.add_argument("--rounds", type=count, default=5, metavar="N", help="(default: 5)")
    sub.add_argument(
        "--paths",
        default="aec,batch,vector,train",
        help="some of aec, batch, batch-compact, vector, aec-strong, vector-strong, train, server, sizes",
    )
    add_game(sub)
    add_report(sub)
