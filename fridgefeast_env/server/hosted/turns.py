"""Moving hosted games on.

Nothing runs in the background. A person's move is stored first, and the bots' turns are then played by whichever
request next asks about the game. So a reply that a kill or a hang-up cut off is simply worked out again.
"""

import asyncio
import functools
import time
from contextlib import AbstractContextManager, nullcontext, suppress

from fastapi import Request

from ...bots.base import Bot
from ...core.contract import Json
from ..bodies import MoveRequest, NewGame
from ..errors import ApiError
from ..roster import Roster
from ..searches import ConcurrencyLimit, Searches
from ..settings import MAX_WAITING_CLIENTS
from ..stopping import shutdown
from .game import HostedGame
from .store import Store

POLL_SECONDS = 0.1  # Another worker may make the move, so a waiting request looks in the store this often.


class Host:
    def __init__(self, roster: Roster, store: Store, searches: Searches) -> None:
        self._roster = roster
        self._store = store
        self._searches = searches
        self._waiting = ConcurrencyLimit(MAX_WAITING_CLIENTS, "waiting clients")
        self._thinking: set[str] = set()  # the games in which one of this worker's requests is playing a bot's turn

    async def create(self, request: Request, new: NewGame) -> Json:
        hosted, tokens = HostedGame.deal(self._roster, new)
        bots = hosted.bots(self._roster)
        with self._place(hosted, bots):
            while hosted.is_bots_turn():
                hosted = await self._after_bots_turn(request, hosted, bots)
        return {"id": await asyncio.to_thread(self._store.add, hosted), "tokens": tokens}

    async def open(self, id: str, token: str) -> tuple[HostedGame, int]:
        """The game as it is stored, and the token's seat."""
        hosted = await self._get(id)
        return hosted, hosted.seat_of(token)

    async def show(self, request: Request, id: str, token: str) -> Json:
        """The seat's board, once the bots have moved."""
        hosted, seat = await self.open(id, token)
        if hosted.is_bots_turn():
            bots = hosted.bots(self._roster)
            with self._place(hosted, bots):
                while hosted.is_bots_turn():
                    hosted = await self._move_on(request, id, hosted, bots)
        return hosted.shown_to(seat)

    async def show_after(self, request: Request, id: str, token: str, turn: int, seconds: float) -> Json:
        """The seat's board, once its turn is no longer `turn`, or after that long."""
        hosted, seat = await self.open(id, token)
        until = time.monotonic() + seconds
        end = shutdown()
        with self._waiting.take():
            while hosted.turn(seat) == turn and not end.has_begun:
                if hosted.is_bots_turn():
                    bots = hosted.bots(self._roster)
                    with self._place(hosted, bots):
                        hosted = await self._move_on(request, id, hosted, bots)
                elif seconds:
                    hosted = await self._look_again(request, id)
                if time.monotonic() >= until:
                    break
        return hosted.shown_to(seat)

    async def move(self, request: Request, id: str, token: str, move: MoveRequest) -> Json:
        before, seat = await self.open(id, token)
        bots = before.bots(self._roster)
        hosted = await asyncio.to_thread(before.after_move, seat, move.action, move.turn, bots)
        with self._place(hosted, bots) if move.wait else nullcontext():
            if not await asyncio.to_thread(self._store.replace, id, before, hosted):
                raise ApiError("stale_turn", "another move was made meanwhile; fetch the game again")
            with suppress(ApiError):  # The move stands, and an error would tell the client that it does not.
                while move.wait and hosted.is_bots_turn():
                    hosted = await self._move_on(request, id, hosted, bots)
        return hosted.shown_to(seat)

    async def remove(self, id: str, token: str) -> None:
        await self.open(id, token)
        await asyncio.to_thread(self._store.remove, id)

    async def _get(self, id: str) -> HostedGame:
        return await asyncio.to_thread(self._store.get, id)

    async def _look_again(self, request: Request, id: str) -> HostedGame:
        await asyncio.sleep(POLL_SECONDS)
        if await request.is_disconnected():
            raise ApiError("hung_up")
        return await self._get(id)

    def _place(self, hosted: HostedGame, bots: dict[int, Bot]) -> AbstractContextManager[None]:
        """A place in the queue of searches, if the bots' reply may need one."""
        if hosted.is_bots_turn() and any(bot.searches for bot in bots.values()):
            return self._searches.limit.take()
        return nullcontext()

    async def _move_on(self, request: Request, id: str, hosted: HostedGame, bots: dict[int, Bot]) -> HostedGame:
        """Play and store a bot's turn, or wait a little if another request is doing that."""
        if id in self._thinking:
            return await self._look_again(request, id)
        self._thinking.add(id)
        try:
            after = await self._after_bots_turn(request, hosted, bots)
            is_stored = await asyncio.to_thread(self._store.replace, id, hosted, after)
        finally:
            self._thinking.discard(id)
        return after if is_stored else await self._get(id)

    async def _after_bots_turn(self, request: Request, hosted: HostedGame, bots: dict[int, Bot]) -> HostedGame:
        work = functools.partial(hosted.after_bots_turn, bots)
        if bots[hosted.game.mover].searches:
            return await self._searches.run(request, work)
        return await asyncio.to_thread(work, lambda: None)
