"""Runs the `fridgefeast` command until its standard input closes.

That happens however the parent process ends, even by SIGKILL, so a server started this way is never left behind.
"""

import os
import runpy
import sys
import threading


def _exit_when_input_closes() -> None:
    while os.read(sys.stdin.fileno(), 1):
        pass
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_exit_when_input_closes, daemon=True).start()
    runpy.run_module("fridgefeast_env", run_name="__main__")
