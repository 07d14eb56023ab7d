"""Ending the requests that only wait, once the server is told to stop.

An ASGI server lets open requests finish before it tells the app anything, so a long poll or a stalled body would hold
it up. The app therefore listens in on the signals that the server handles.
"""

import asyncio
import signal
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ..io.stop_signals import listen_in


class Shutdown:
    """The end of one run of an ASGI server. It belongs to the run and not to the app, which may be served again."""

    def __init__(self) -> None:
        self.has_begun = False
        self.deadlines: set[asyncio.Timeout] = set()
        self._loop = loop = asyncio.get_running_loop()
        listen_in(lambda: loop.is_closed() or loop.call_soon_threadsafe(self._begin))
        self._handler = signal.getsignal(signal.SIGTERM)

    def is_of_this_run(self) -> bool:
        """Each run sets its own signal handlers, even on the same event loop."""
        return self._loop is asyncio.get_running_loop() and self._handler is signal.getsignal(signal.SIGTERM)

    def _begin(self) -> None:
        self.has_begun = True
        for timeout in self.deadlines:
            if not timeout.expired():
                timeout.reschedule(0)


_thread = threading.local()


def shutdown() -> Shutdown:
    """That of the server that runs this request. A mounted app is given no lifespan, so the first request makes it."""
    if not hasattr(_thread, "shutdown") or not _thread.shutdown.is_of_this_run():
        _thread.shutdown = Shutdown()
    return _thread.shutdown


@asynccontextmanager
async def deadline(seconds: float | None) -> AsyncIterator[None]:
    """The block gets a `TimeoutError` after this long, or as soon as the server begins to stop."""
    end = shutdown()
    async with asyncio.timeout(0 if end.has_begun else seconds) as timeout:
        end.deadlines.add(timeout)
        try:
            yield
        finally:
            end.deadlines.discard(timeout)
