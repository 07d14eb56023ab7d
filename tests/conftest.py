import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from tests import entropy
from tests.helpers import GAMES

os.environ.setdefault("OMP_NUM_THREADS", "1")  # The tests run side by side.
os.environ["FRIDGEFEAST_DATA"] = ":memory:"  # No server that a test starts may write to the user's data folder.
signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell has its background jobs ignore Ctrl-C.

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=150,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_runtest_setup():
    """This runs before a test's fixtures, whatever their scope."""
    entropy.start_again()


@pytest.fixture(params=GAMES)
def name(request):
    return request.param


@pytest.fixture
def module(name):
    return GAMES[name].module


@pytest.fixture(params=[2, 3, 4])
def seats(request):
    return request.param


@pytest.fixture
def cli(capsys):
    """Run the command in this process, and return its exit code, output and errors."""
    from fridgefeast_env.cli import main

    def run(*words):
        try:
            code = main([str(word) for word in words])
        except SystemExit as stop:
            code = stop.code
        return code, *capsys.readouterr()

    return run
