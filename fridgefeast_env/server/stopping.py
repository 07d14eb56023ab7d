"""Ending the requests that only wait, once the server is told to stop.

An ASGI server lets open requests finish before it tells the app anything, so a long poll or a stalled body would hold
it up. The app therefore listens in on the signals that the server handles.
"""

import asyncio
import signal
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from types import FrameType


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
        if threading.current_thread() is threading.main_thread() and callable(signal.getsignal(signal.SIGTERM)):
            for number in (signal.SIGINT, signal.SIGTERM):
                if callable(handler := signal.getsignal(number)):
                    signal.signal(number, self._before(handler, loop))

    def _before(self, handler: Callable[..., object], loop: asyncio.AbstractEventLoop) -> Callable[..., None]:
        def on_signal(number: int, frame: FrameType | None) -> None:
            if not loop.is_closed():
                loop.call_soon_threadsafe(self._begin)
            handler(number, frame)

        return on_signal

    def _begin(self) -> None:
        self.has_begun = True
        for deadline in self._deadlines:
            if not deadline.expired():
                deadline.reschedule(0)
