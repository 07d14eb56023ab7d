"""The command's parser. This imports nothing heavy, so that help is instant."""

import argparse
import difflib
import itertools
import re
import sys
import warnings
from collections.abc import Iterable
from typing import Any, ClassVar, NoReturn

from .flags import export, measure, publish, serve, terminal, training


class Parser(argparse.ArgumentParser):
    """Reports a mistake in one line, with the nearest command or flag, and warns of a flag that may be a slip."""

    words: ClassVar[set[str]] = set()  # every command and flag

    def __init__(self, **details: Any) -> None:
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
        parsed = super().parse_known_args(words, namespace)
        if self.get_default("handler"):
            self._warn_of_slips(words)
        return parsed

    def _warn_of_slips(self, words: list[str]) -> None:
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

    def command(name: str, handler: str, summary: str) -> Parser:
        Parser.words.add(name)
        parser = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        parser.set_defaults(handler=handler)
        return parser

    for flags in (training, export, measure, publish, serve, terminal):
        flags.add_commands(command)
    return top
