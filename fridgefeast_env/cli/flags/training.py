"""The flags of `train`, `exploit`, `benchmark`."""

import argparse

from .shared import BOTS, AddCommand, add_game, add_seed, add_workers, amount, count


def add_run(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--steps", type=count, metavar="N", help="how many decisions to learn from")
    parser.add_argument("--minutes", type=amount, help="a limit on time")
    parser.add_argument("--resume", action="store_true", help="go on from the last checkpoint in DIR")
    parser.add_argument("--threads", type=count, metavar="N", help="torch's threads (default: one for each core)")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="any other setting")
    add_seed(parser)
    add_game(parser)


def add_commands(command: AddCommand) -> None:
    sub = command("train", ".training:train_command", "train a policy by self-play")
    sub.add_argument("config", nargs="?", help="a TOML file of settings, or a shipped one's name, such as strong-2p")
    sub.add_argument("--out", metavar="DIR", help="the run's folder (default: a new one under runs/)")
    sub.add_argument("--opponents", nargs="+", metavar="BOT", help=f"self, past, erratic, {BOTS}")
    sub.add_argument("--backend", help="sb3 (MaskablePPO, the default), lookahead, rllib, or your own module:object")
    sub.add_argument("--network", metavar="MODULE:OBJECT", help="a network of your own")
    sub.add_argument("--callback", metavar="MODULE:OBJECT", help="a function to call after each update")
    sub.add_argument("--start-from", metavar="BOT", help="begin as this policy")
    sub.add_argument("--ray", metavar="ADDRESS", help="the cluster for rllib's env runners (default: a local one)")
    add_run(sub)

    sub = command("exploit", ".exploit:exploit_command", "find the best response to a bot, and report what it wins")
    sub.add_argument("policy", help=BOTS)
    sub.add_argument("--out", metavar="DIR", help="the run's folder (default: a new one under runs/)")
    sub.add_argument(
        "--games", type=count, metavar="N", help="games in the final measure (default: 10,000, or 1,000 for a search)"
    )
    sub.add_argument("--choosing-games", type=count, metavar="N", help="games for each candidate first (default: 400)")
    sub.add_argument("--bots", nargs="+", metavar="BOT", help="the shipped bots to try (default: all)")
    sub.add_argument("--simulations", type=count, metavar="N", help="the budget of each search; 0 leaves them out")
    sub.add_argument("--json", nargs="?", const="-", metavar="FILE", help="write JSON to a file, or print it")
    add_run(sub)

    sub = command("benchmark", ".training:benchmark_command", "compare learning algorithms on fixed tasks")
    sub.add_argument("config", nargs="?", help="a TOML file with these flags as keys, or a shipped one's name")
    sub.add_argument(
        "--algos",
        help="ppo, dqn, rllib, all-seat-ppo, mmd, nfsp, lookahead or module:function, with commas between. "
        "KEY=VALUE words after a name change its settings (default: ppo,dqn)",
    )
    sub.add_argument("--tasks", help="task names, with commas between (default: the game's first)")
    sub.add_argument("--seeds", type=count, metavar="N", help="runs of each algorithm on each task (default: 5)")
    sub.add_argument("--steps", type=count, metavar="N", help="a budget other than the task's own")
    sub.add_argument("--games", type=count, metavar="N", help="fewer or more evaluation games than the task's own")
    sub.add_argument("--out", metavar="DIR", required=True, help="the folder for results; finished runs in it are kept")
    sub.add_argument(
        "--tuning", action="store_true", default=None, help="use other seeds, deals and card sets, to choose settings"
    )
    sub.add_argument(
        "--compare",
        nargs="?",
        default=False,
        metavar="RESULTS",
        help="set the results beside the published ones, or beside another folder's. With only --out, nothing is run",
    )
    add_game(sub, options=False)
    add_workers(sub)
