"""The command's parser. This imports nothing heavy, so that help is instant."""

import argparse
import difflib
import re
from typing import Any, NoReturn

from .flags import export, measure, publish, serve, terminal, training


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
