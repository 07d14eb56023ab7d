"""Fixed numbers in place of the system's entropy, so that what a test leaves unseeded is the same in every run."""

import os
import random
import secrets

import numpy.random.bit_generator

HOSTED_SEED = 7
_draws = random.Random(0)
_process = os.getpid()
_system_bits = secrets.randbits


def _next_bits(bits):
    """Forks must still differ from each other, so they go back to the system."""
    return _draws.getrandbits(bits) if os.getpid() == _process else _system_bits(bits)


def start_again():
    """From here on, a seed of `None` takes the next of a fixed list of seeds, and every hosted game has one deal."""
    _draws.seed(0)
    numpy.random.bit_generator.randbits = _next_bits
    secrets.randbits = lambda bits: HOSTED_SEED
