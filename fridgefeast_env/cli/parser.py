"""Every subcommand's arguments. This imports nothing heavy, so that help is instant."""

import argparse
import difflib
import re
from typing import Any, NoReturn

from ..games.registry import DEFAULT_GAME, GAMES

BOTS = "random, greedy, easy, medium, strong, master, a policy file, master:FILE, or module:object"
TRAINING = "fridgefeast_training.commands"


class Parser(argparse.ArgumentParser):
    """Reports a mistake in one line, with the nearest command or flag."""

    words: set[str] = set()  # noqa: RUF012

    def add_argument(self, *names: str, **details: Any) -> argparse.Action:
        self.words.update(name for name in names if name.startswith("--"))
        return super().add_argument(*names, **details)

    def error(self, message: str) -> NoReturn:
        typed = re.search(r"(?:invalid choice: '|unrecognized arguments: )([-\w]+)", message)
        nearest = difflib.get_close_matches(typed[1], self.words - {typed[1]}, n=1) if typed else []
        hint = f"did you mean {nearest[0]!r}?" if nearest else f"see {self.prog} --help"
        self.exit(2, f"fridgefeast: error: {message}; {hint}\n")


def count(text: str) -> int:
    """A whole number, such as 400000, 400_000, 4e5, 400k or 2M."""
    plain = text.strip().lower().replace("k", "e3").replace("m", "e6")
    try:
        if float(plain).is_integer():
            return int(plain) if plain.isdecimal() else int(float(plain))
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")


def _game(parser: Parser, options: bool = True) -> None:
    parser.add_argument("--game", help=f"{' or '.join(GAMES)} (default: {DEFAULT_GAME})")
    parser.add_argument("--cards", metavar="FILE", help="a card set of your own")
    if options:
        parser.add_argument("--players", "--num-players", type=count, metavar="N", help="2 to 4 (default: 2)")
        parser.add_argument("--option", action="append", default=[], metavar="KEY=VALUE", help="any other game option")


def _seed(parser: Parser) -> None:
    parser.add_argument("--seed", type=count, help="makes the result repeatable")


def _report(parser: Parser) -> None:
    parser.add_argument("--json", nargs="?", const="-", metavar="FILE", help="write JSON to a file, or print it")
    parser.add_argument("--plot", metavar="FILE", help="draw the result, as a .png, .svg or .pdf")


def _workers(parser: Parser) -> None:
    parser.add_argument("--workers", type=count, metavar="N", help="processes (default: one for each core)")
    parser.add_argument("--ray", metavar="ADDRESS", help="spread the work over this Ray cluster")


def _run(parser: Parser) -> None:
    parser.add_argument("--steps", type=count, metavar="N", help="how many decisions to learn from")
    parser.add_argument("--minutes", type=float, help="a limit on time")
    parser.add_argument("--resume", action="store_true", help="go on from the last checkpoint in DIR")
    parser.add_argument("--threads", type=count, metavar="N", help="torch's threads (default: one for each core)")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="any other setting")
    _seed(parser)
    _game(parser)


def build_parser() -> Parser:
    top = Parser(prog="fridgefeast", description="Train, measure, serve and play bots for two food card games.")
    commands = top.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, handler: str, summary: str) -> Any:
        Parser.words.add(name)
        parser = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        parser.set_defaults(handler=handler)
        return parser

    sub = command("train", f"{TRAINING}:train_command", "train a policy by self-play")
    sub.add_argument("config", nargs="?", help="a TOML file of settings, or a shipped one's name, such as strong-2p")
    sub.add_argument("--out", metavar="DIR", help="the run's folder (default: a new one under runs/)")
    sub.add_argument("--opponents", nargs="+", metavar="BOT", help=f"self, past, erratic, {BOTS}")
    sub.add_argument("--backend", help="sb3 (MaskablePPO, the default), lookahead or rllib")
    sub.add_argument("--start-from", metavar="BOT", help="begin as this policy")
    sub.add_argument("--ray", metavar="ADDRESS", help="the cluster for rllib's env runners (default: a local one)")
    _run(sub)

    sub = command("export", f"{TRAINING}:export_command", "turn your own model into a policy file")
    sub.add_argument("model", help="an SB3 .zip that you trust, or module:object for a torch module")
    sub.add_argument("file", nargs="?", help="the .onnx file to write (default: policy.onnx)")
    sub.add_argument("--out", metavar="FILE", help="the same, as a flag")
    _game(sub)

    sub = command("exploit", f"{TRAINING}:exploit_command", "train a best response to a bot, and report what it wins")
    sub.add_argument("policy", help=BOTS)
    sub.add_argument("--out", metavar="DIR", help="the run's folder (default: a new one under runs/)")
    sub.add_argument("--games", type=count, default=10_000, metavar="N", help="games in the final measure")
    sub.add_argument("--json", nargs="?", const="-", metavar="FILE", help="write JSON to a file, or print it")
    _run(sub)

    sub = command("benchmark", f"{TRAINING}:benchmark_command", "compare learning algorithms on fixed tasks")
    sub.add_argument("config", nargs="?", help="a TOML file with these flags as keys, or a shipped one's name")
    sub.add_argument("--algos", help="ppo, dqn, rllib or module:function, with commas between (default: ppo,dqn)")
    sub.add_argument("--tasks", help="task names, with commas between (default: the game's first)")
    sub.add_argument("--seeds", type=count, metavar="N", help="runs of each algorithm on each task (default: 5)")
    sub.add_argument("--steps", type=count, metavar="N", help="a budget other than the task's own")
    sub.add_argument("--games", type=count, metavar="N", help="fewer or more evaluation games than the task's own")
    sub.add_argument("--out", metavar="DIR", required=True, help="the folder for results; finished runs in it are kept")
    _game(sub, options=False)
    _workers(sub)

    sub = command("arena", ".measure:arena", "play bots against each other, and rate them")
    sub.add_argument("bots", nargs="+", metavar="BOT", help=BOTS)
    sub.add_argument("--games", type=count, default=1000, metavar="N", help="games for each pairing (default: 1000)")
    sub.add_argument("--simulations", type=count, metavar="N", help="master's budget for a move")
    sub.add_argument("--replays", metavar="DIR", help="save the games of each pairing's first deals here")
    for add in (_seed, _game, _workers, _report):
        add(sub)

    sub = command("balance", ".measure:balance", "play a card set with one bot, and report how it plays out")
    sub.add_argument("--bot", default="greedy", help=f"{BOTS} (default: greedy)")
    sub.add_argument("--games", type=count, default=10_000, metavar="N", help="(default: 10000)")
    sub.add_argument("--random-openings", action="store_true", help="draw each seat's first move, such as its house")
    sub.add_argument("--csv", metavar="FILE", help="write the tables as CSV")
    for add in (_seed, _game, _report):
        add(sub)

    sub = command("speed", ".measure:speed", "time this package beside whichever peers are installed")
    sub.add_argument("--seconds", type=float, default=1.0, help="for each contender in each round (default: 1)")
    sub.add_argument("--rounds", type=count, default=5, metavar="N", help="(default: 5)")
    sub.add_argument(
        "--paths", default="aec,batch,vector,train", help="some of aec, batch, vector, train, server, sizes"
    )
    _game(sub)
    _report(sub)

    sub = command("cards", ".publish:cards", "print the standard card set, or check one of your own")
    sub.add_argument("file", nargs="?", help="the card set to check")
    sub.add_argument("--out", metavar="FILE", help="write the standard set to this new file")
    _game(sub)

    sub = command("layout", ".publish:layout", "print the observation's layout, the view's schema and samples, as JSON")
    sub.add_argument("--policy", help="add samples of views, with their observations and this policy's logits")
    sub.add_argument("--samples", type=count, default=8, metavar="N", help="(default: 8)")
    sub.add_argument("--out", metavar="DIR", help="write layout.json, and a copy of the policy file, here")
    _game(sub)

    sub = command("serve", ".serve:serve", "serve bots over HTTP, with a page to play on")
    sub.add_argument("--host", default="127.0.0.1", help="(default: 127.0.0.1)")
    sub.add_argument("--port", type=count, default=8000, help="(default: 8000)")
    sub.add_argument("--workers", type=count, default=1, metavar="N", help="processes (default: 1)")
    sub.add_argument("--allow-origin", action="append", default=[], metavar="URL", help="a web page that may call it")
    sub.add_argument("--policy", action="append", default=[], metavar="[NAME=]BOT", help="offer these, not the shipped")
    sub.add_argument("--max-games", type=count, default=1000, metavar="N", help="hosted at once (default: 1000)")
    sub.add_argument("--expire-minutes", type=float, default=120, help="of a hosted game with no move (default: 120)")
    _game(sub, options=False)

    sub = command("play", ".terminal:play", "play in the terminal")
    sub.add_argument("opponents", nargs="*", metavar="BOT", help=f"{BOTS} (default: strong)")
    sub.add_argument("--opponents", dest="flagged", nargs="+", default=[], metavar="BOT", help="the same, as a flag")
    sub.add_argument("--seat", type=count, default=0, help="yours (default: 0)")
    sub.add_argument("--save", metavar="FILE", help="write the game's replay here")
    _seed(sub)
    _game(sub)

    sub = command("replay", ".terminal:replay", "step through a replay, or make a GIF of it")
    sub.add_argument("file")
    sub.add_argument("--gif", metavar="FILE", help="write a GIF instead")
    sub.add_argument("--seat", type=count, help="show this seat's view (default: that of the seat to move)")
    _game(sub, options=False)
    return top
