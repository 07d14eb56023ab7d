"""`fridgefeast train`: train a policy by self-play."""

from argparse import ArgumentParser, Namespace

from .flags import BOTS, add_run
from .run_flags import changed_settings, folder_of
from .shared import users_tracebacks


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("config", nargs="?", help="a TOML file of settings, or a shipped one's name, such as strong-2p")
    parser.add_argument("--out", metavar="DIR", help="the run's folder (default: a new one under runs/)")
    parser.add_argument("--opponents", nargs="+", metavar="BOT", help=f"self, past, erratic, {BOTS}")
    parser.add_argument("--backend", help="sb3 (MaskablePPO, the default), lookahead, rllib, or your own module:object")
    parser.add_argument("--network", metavar="MODULE:OBJECT", help="a network of your own")
    parser.add_argument("--callback", metavar="MODULE:OBJECT", help="a function to call after each update")
    parser.add_argument("--start-from", metavar="BOT", help="begin as this policy")
    parser.add_argument("--ray", metavar="ADDRESS", help="the cluster for rllib's env runners (default: a local one)")
    add_run(parser)


def run(arguments: Namespace) -> None:
    from fridgefeast_training.run.loop import train

    opponents = arguments.opponents and [name for word in arguments.opponents for name in word.split(",")]
    more = {key: getattr(arguments, key) for key in ("backend", "network", "callback", "start_from", "ray")}
    changes = changed_settings(arguments, opponents=opponents, **more)
    with users_tracebacks():
        policy = train(arguments.config, out=folder_of(arguments, "train"), resume=arguments.resume, **changes)
    print(f"The policy is in {policy}")
