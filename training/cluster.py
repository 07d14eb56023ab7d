"""Ray: joining a cluster or starting a local one, and running jobs on it."""

import functools
import os
import site
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor, Future
from contextlib import ExitStack, contextmanager, redirect_stdout
from pathlib import Path
from typing import ParamSpec, TypeVar

from fridgefeast_env.extras import require
from fridgefeast_env.io.stop_signals import handlers_kept

from . import process

require("ray")
process.turn_off_ray_statistics()

import ray  # noqa: E402
from ray._private import ray_constants  # noqa: E402

RETRIES = 5
LOOPBACK = "127.0.0.1", "localhost", "[::1]"

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def connect(address: str | None) -> bool:
    """Join the cluster at an address, or start one on loopback. Return False if this process is in one already."""
    if ray.is_initialized():
        return False
    if address is None or address == "local":
        _start_local()
        return True
    host = address.rpartition(":")[0]
    try:
        with _joining(on_loopback=host in LOOPBACK):
            ray.init(address, logging_level="error", log_to_driver=False)
    except (ConnectionError, ValueError, ray.exceptions.RayError) as error:
        raise ValueError(f"cannot join the Ray cluster at {address}: {error}") from None
    return True


@contextmanager
def _joining(on_loopback: bool) -> Iterator[None]:
    """Ray swaps a loopback address for this machine's public one, unless clusters are switched off.

    It also takes over SIGTERM, with a handler that would end the process at once.
    """
    before = ray_constants.ENABLE_RAY_CLUSTER
    ray_constants.ENABLE_RAY_CLUSTER = not on_loopback
    try:
        with handlers_kept():
            yield
    finally:
        ray_constants.ENABLE_RAY_CLUSTER = before


@functools.cache
def _quiet_home() -> tempfile.TemporaryDirectory:
    """Even with statistics and the dashboard off, Ray's head asks three clouds' metadata addresses where it runs.

    It does not when it finds `~/ray_bootstrap_config.yaml`, so its processes get a home folder that has one.
    """
    home = tempfile.TemporaryDirectory(prefix="fridgefeast-ray-")
    Path(home.name, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    return home


def _start_local() -> None:
    variables = {
        "HOME": _quiet_home().name,
        "PYTHONUSERBASE": site.getuserbase(),
        "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", os.path.expanduser("~/.cache")),
        "RAY_worker_niceness": "0",  # At Ray's lower priority, its workers starve on a busy machine.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # On any system, this keeps every service on loopback.
    }
    with process.environment(variables), _joining(on_loopback=True):
        ray.init("local", include_dashboard=False, logging_level="error", log_to_driver=False)


class RayExecutor(Executor):
    """A job carries all that it needs, and is run again elsewhere if its worker dies."""

    def __init__(self, address: str) -> None:
        self._exit = ExitStack()
        if connect(address):
            self._exit.callback(ray.shutdown)
        self._exit.enter_context(redirect_stdout(sys.stderr))  # Ray prints its warnings where the results go.
        self._call = ray.remote(num_cpus=1, max_retries=RETRIES)(_call)  # type: ignore[call-overload]
        self._references: list[ray.ObjectRef] = []

    def submit(
        self, function: Callable[Arguments, Result], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Future[Result]:
        self._references.append(self._call.remote(function, args, kwargs))
        return self._references[-1].future()

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._exit.close()


def _call(function: Callable[..., Result], args: tuple[object, ...], kwargs: Mapping[str, object]) -> Result:
    return function(*args, **kwargs)
