"""Ending the requests that only wait, once the server is told to stop.

An ASGI server lets open requests finish before it tells the app anything, so a long poll or a stalled body would hold
it up. The app therefore listens in on the signals that the server handles.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ..io.stop_signals import listen_in


class Stopping:
    def __init__(self) -> None:
        self.has_begun = False
        self._loop: asyncio.AbstractEventLoop | None = None
        self._deadlines: set[asyncio.Timeout] = set()

    @asynccontextmanager
    async def deadline(self, seconds: float | None) -> AsyncIterator[None]:
        """The block gets a `TimeoutError` after this long, or as soon as the server begins to stop."""
        self.listen()
        async with asyncio.timeout(0 if self.has_begun else seconds) as deadline:
            self._deadlines.add(deadline)
            try:
                yield
            finally:
                self._deadlines.discard(deadline)

    def listen(self) -> None:
        """Requests call this, rather than the lifespan, which a mounted app is never given."""
        loop = asyncio.get_running_loop()
        if loop is self._loop:
            return
        self._loop = loop
        self.has_begun = False
        listen_in(lambda: loop.is_closed() or loop.call_soon_threadsafe(self._begin))

    def _begin(self) -> None:
        self.has_begun = True
        for deadline in self._deadlines:
            if not deadline.expired():
                deadline.reschedule(0)
