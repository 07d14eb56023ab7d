"""Bots that misbehave. Most do so in the same few positions, so that they should all lose the same games."""

import ctypes
import faulthandler
import itertools
import os
import subprocess
import sys
import time
import zlib
from pathlib import Path

import numpy as np


def is_cursed(values):
    return zlib.crc32(values.tobytes()) % 70 == 0


def fail(how):
    if how == "exit":
        sys.exit(3)
    if how == "interrupt":
        raise KeyboardInterrupt
    if how == "die":
        os._exit(7)
    if how == "segfault":
        faulthandler.disable()
        ctypes.string_at(0)
    if how == "sleep":
        time.sleep(1000)
    if how == "hang_in_c":
        ctypes.PyDLL(None).sleep(1000)  # It keeps the interpreter's lock.
    raise RuntimeError("not\ntoday \ud800")


class First:
    def act(self, observation):
        return observation["action_mask"].argmax(axis=-1)


class Forgetful(First):
    def __init__(self, how, batched=False):
        self.how = how
        self.batched = batched

    def act(self, observation):
        if any(map(is_cursed, np.atleast_2d(observation["observation"]))):
            fail(self.how)
        return super().act(observation)


class Counting:
    """Its move depends on all that it has done and watched in this game, so a lost or shared memory shows."""

    def __init__(self, how=None, where=None, batched=False):
        self.how = how
        self.where = where
        self.batched = batched

    def initial_memory(self):
        return np.zeros(1, np.int64)

    def act(self, observation, memory):
        self.perhaps_fail("act", observation)
        mask = observation["action_mask"]
        return (mask.cumsum(axis=-1) > memory % mask.sum(axis=-1, keepdims=True)).argmax(axis=-1), memory + 1

    def watch(self, observation, action, memory):
        self.perhaps_fail("watch", observation)
        return memory + np.reshape(action, memory.shape)

    def perhaps_fail(self, where, observation):
        if where == self.where and any(map(is_cursed, np.atleast_2d(observation["observation"]))):
            fail(self.how)


class Unready(Counting):
    def __init__(self, how, where):
        super().__init__()
        self.stumble = lambda at: at == where and fail(how)
        self.stumble("constructor")

    def reset(self, seed):
        self.stumble("reset")

    def initial_memory(self):
        self.stumble("initial_memory")
        return super().initial_memory()


class Messy(First):
    def act(self, observation):
        action = super().act(observation)
        print("thinking")
        os.write(1, b"aloud\n")
        observation["observation"][:] = np.nan
        observation["action_mask"][:] = 1
        return action


class Stuck(First):
    """Once the file `trap` exists, it hangs in its second match, with a process and a temporary file of its own."""

    batched = True
    matches = itertools.count()

    def reset(self, seed):
        if os.path.exists("trap") and next(self.matches) == 1:
            Path(os.environ["TMPDIR"], "litter").touch()
            helper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(1000)"])
            Path("pids.part").write_text(f"{os.getppid()} {os.getpid()} {helper.pid}")
            os.rename("pids.part", "pids")
            fail("hang_in_c")


class StuckAtItsMove:
    def act(self, observation):
        Path("pids").touch()
        fail("hang_in_c")


def __getattr__(name):
    """`Counting__die__watch__batched` makes `Counting("die", "watch", "batched")`."""
    kind, *arguments = name.split("__")
    if kind not in globals():
        raise AttributeError(name)
    return lambda: globals()[kind](*arguments)
