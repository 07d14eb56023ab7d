"""A hosted game: who may see it, what each seat is shown, and the bots' replies."""

import secrets
from dataclasses import dataclass

from fastapi import HTTPException

from ..core import replays, seeds
from ..core.contract import Json
from ..core.game import Game, new_game
from ..core.seeds import Stream
from ..documents.checks import fold
from .bodies import NewGame
from .roster import HUMAN, Roster


@dataclass
class Hosted:
    game: Game
    settled: Game  # as it stood when the last whole turn ended
    players: list[str]
    tokens: dict[int, str]
    seed: int

    @classmethod
    def create(cls, roster: Roster, request: NewGame) -> "Hosted":
        seats = len(request.players)
        rules = roster.rules(request.game or next(iter(roster.kinds)), {"num_players": seats} | request.options)
        if rules.seats != seats:
            raise ValueError(f"num_players is {rules.seats}, but {seats} players are listed")
        players = [HUMAN if fold(name) == HUMAN else name for name in request.players]
        if HUMAN not in players:
            raise ValueError(f"players: at least one must be {HUMAN!r}")
        for name in set(players) - {HUMAN}:
            roster.bot(name, rules, 0)
        seed = secrets.randbits(53)  # the most that JavaScript keeps exactly
        tokens = {seat: secrets.token_urlsafe(24) for seat, name in enumerate(players) if name == HUMAN}
        game = new_game(rules, seed)
        return cls(game, game.clone(), players, tokens, seed)

    def seat_of(self, token: str) -> int:
        for seat, known in self.tokens.items():
            if secrets.compare_digest(known.encode(), token.encode()):
                return seat
        raise HTTPException(403, "this token is not for any seat of this game")

    def move(self, seat: int, action: int) -> None:
        if self.game.is_over:
            raise HTTPException(409, "the game is over")
        if seat != self.game.player:
            raise HTTPException(409, f"it is player {self.settled.player}'s turn, not seat {seat}'s")
        self._step(action)

    def let_bots_play(self, roster: Roster) -> None:
        game = self.game
        while not game.is_over and game.player not in self.tokens:
            seed = seeds.child_seed(self.seed, Stream.BOTS, len(game.history.actions))
            self._step(roster.bot(self.players[game.player], game.rules, seed).act(game.observe(game.player)))

    def _step(self, action: int) -> None:
        mover = self.game.player
        self.game.step(action)
        if self.game.is_over or self.game.player != mover:
            self.game.events(mover)  # Work the events out once, before there are two copies to do it for.
            self.settled = self.game.clone()

    def shown_to(self, seat: int) -> Json:
        game = self.game if seat == self.game.player else self.settled
        view = game.view(seat)
        moves = [{"action": action, "text": text} for action, text in game.describe_all(view["legal_actions"]).items()]
        return {"players": self.players, "view": view, "events": game.events(seat), "moves": moves}

    def replay(self) -> Json:
        if not self.game.is_over:
            raise HTTPException(409, "a replay holds every secret, so it is given only once the game is over")
        return replays.record(self.game, self.players, self.seed)
