"""The queue for slow work, which is searches and reviews. It has threads of its own, so it holds up nothing else."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from fastapi import Request

from .errors import ApiError
from .settings import SEARCHES_AT_ONCE
from .stopping import deadline

Result = TypeVar("Result")
# Long work calls this between its steps. It raises once nobody waits for the result.
CancelCheck = Callable[[], None]


async def until_hang_up(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


class ConcurrencyLimit:
    """A limit on how many requests may do one thing at a time."""

    def __init__(self, most: int, what: str) -> None:
        self._most = most
        self._what = what
        self._free = threading.Semaphore(most)

    @contextmanager
    def take(self) -> Iterator[None]:
        if not self._free.acquire(blocking=False):
            raise ApiError("busy", f"the server takes {self._most} {self._what} at once; try again later")
        try:
            yield
        finally:
            self._free.release()


class Searches:
    def __init__(self, most: int) -> None:
        self.limit = ConcurrencyLimit(most, "searches")
        self._threads = ThreadPoolExecutor(SEARCHES_AT_ONCE, "search")

    async def run(self, request: Request, work: Callable[[CancelCheck], Result]) -> Result:
        """Do the work for a request that has taken a place. A hang-up or a shutdown drops it."""
        is_dropped = threading.Event()

        def check_cancelled() -> None:
            if is_dropped.is_set():
                raise CancelledError

        job = asyncio.wrap_future(self._threads.submit(work, check_cancelled))
        hang_up = asyncio.ensure_future(until_hang_up(request))
        either: list[asyncio.Future[Any]] = [job, hang_up]
        try:
            async with deadline(None):
                await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            if not job.done():
                raise ApiError("hung_up")
            return job.result()
        except TimeoutError:
            raise ApiError("stopping") from None
        finally:
            is_dropped.set()
            job.cancel()
            hang_up.cancel()
