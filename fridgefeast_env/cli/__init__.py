"""The `fridgefeast` command. A subcommand's code is imported only when it is asked for."""

import io
import sys
import warnings
from collections.abc import Sequence

from ..extras import MissingExtra
from ..io.stop_signals import StopSignals
from .flags import follow_cards
from .parser import build_parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command with these words, or else the process's own, and return its exit code."""
    _print_any_letter()
    signals = StopSignals()
    try:
        with signals.handled(), warnings.catch_warnings():
            warnings.showwarning = _show_warning
            arguments = build_parser().parse_args(argv)
            follow_cards(arguments)
            return arguments.handler(arguments) or 0
    except BrokenPipeError:
        return 1
    except (ValueError, OSError, MissingExtra) as error:
        print("fridgefeast: error:", *str(error).split(), file=sys.stderr)
        return 1
    except KeyboardInterrupt as interrupt:
        print(f"\nfridgefeast: {str(interrupt) or 'interrupted'}", file=sys.stderr)
        return signals.exit_code


def _print_any_letter() -> None:
    """Output that is redirected is UTF-8, like every file that we write. A terminal escapes a letter that it lacks."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")


def _show_warning(message: Warning | str, *details: object, **more: object) -> None:
    print(f"fridgefeast: warning: {message}", file=sys.stderr)
