"""The command's parser. It imports only the subcommand that is asked for, so that help is quick."""

import argparse
import difflib
import importlib
import itertools
import re
import sys
import warnings
from collections.abc import Iterable
from typing import Any, ClassVar, NoReturn

# Each has a module of its name, with `add_flags(parser)` and `run(arguments)`.
COMMANDS = {
    "train": "train a policy by self-play",
    "exploit": "find the best response to a bot, and report what it wins",
    "benchmark": "compare learning algorithms on fixed tasks",
    "export": "turn your own model into a policy file",
    "arena": "play bots against each other, and rate them",
    "record": "write a bot's games as a Minari dataset",
    "balance": "play a card set with one bot, and report how it plays out",
    "speed": "time this package beside whichever peers are installed",
    "compile": "fill the compile cache, as in an image's build",
    "cards": "print the standard card set, check your own, or write one in another format",
    "layout": "print the observation's layout, the view's schema and samples, as JSON",
    "serve": "serve bots over HTTP, with a page to play on",
    "review": "judge a replay: each seat's chances, and its costliest moves",
    "play": "play in the terminal",
    "replay": "step through a replay, or make a GIF of it",
}


class Parser(argparse.ArgumentParser):
    """Reports a mistake in one line, with the nearest command or flag, and warns of a flag that may be a mistake."""

    words: ClassVar[set[str]] = set(COMMANDS)  # and the flags, as they are added

    def __init__(self, command: str | None = None, **details: Any) -> None:
        self._command = command
        self._flags: dict[str, argparse.Action] = {}
        self._single_valued: set[argparse.Action] = set()
        super().__init__(**details)

    def add_argument(self, *names: str, **details: Any) -> argparse.Action:
        action = super().add_argument(*names, **details)
        self._flags |= {name: action for name in names if name.startswith("--")}
        self.words.update(self._flags)
        if "action" not in details:
            self._single_valued.add(action)
        return action

    def parse_known_args(self, args: Iterable[str] | None = None, namespace: Any = None) -> Any:
        words = sys.argv[1:] if args is None else list(args)
        if self._command and not self.get_default("handler"):
            module = importlib.import_module(f".{self._command}", __package__)
            module.add_flags(self)
            self.set_defaults(handler=module.run)
        parsed = super().parse_known_args(words, namespace)
        if self._command:
            self._warn_of_mistakes(words)
        return parsed

    def _warn_of_mistakes(self, words: list[str]) -> None:
        """argparse takes `--seed` for `--seeds`, and keeps only the last of a repeated flag, both in silence."""
        seen: set[argparse.Action] = set()
        for word in itertools.takewhile(lambda word: word != "--", words):
            typed = word.partition("=")[0]
            fitting = [flag for flag in self._flags if typed.startswith("--") and flag.startswith(typed)]
            if not fitting:
                continue
            flag = min(fitting, key=len)
            if flag != typed:
                warnings.warn(f"{typed} is read as {flag}", stacklevel=1)
            if self._flags[flag] in seen & self._single_valued:
                warnings.warn(f"{flag} is given more than once, and only the last has any effect", stacklevel=1)
            seen.add(self._flags[flag])

    def error(self, message: str) -> NoReturn:
        typed = re.search(r"(?:invalid choice: '|unrecognized arguments: )([-\w]+)", message)
        nearest = difflib.get_close_matches(typed[1], self.words - {typed[1]}, n=1) if typed else []
        hint = f"did you mean {nearest[0]!r}?" if nearest else f"see {self.prog} --help"
        self.exit(2, f"fridgefeast: error: {message}; {hint}\n")


def build_parser() -> Parser:
    top = Parser(prog="fridgefeast", description="Train, measure, serve and play bots for two food card games.")
    commands = top.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, command=name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
    return top
