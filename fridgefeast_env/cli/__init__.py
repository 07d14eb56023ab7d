"""The `fridgefeast` command. A subcommand's code is imported only when it is asked for."""

import importlib
import sys
import warnings
from collections.abc import Sequence
from typing import Any

from ..extras import MissingExtra
from .parser import build_parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    module, _, function = arguments.handler.partition(":")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            return getattr(importlib.import_module(module, __name__), function)(arguments) or 0
    except BrokenPipeError:
        return 1
    except (ValueError, OSError, MissingExtra) as error:
        print("fridgefeast: error:", *str(error).split(), file=sys.stderr)
        return 1
    except KeyboardInterrupt as interrupt:
        print(f"\nfridgefeast: {str(interrupt) or 'interrupted'}", file=sys.stderr)
        return 130


def _show_warning(message: Any, *details: Any, **more: Any) -> None:
    print(f"fridgefeast: warning: {message}", file=sys.stderr)
