"""Running the bots of one game."""

from collections.abc import Mapping

from ..core.game import Game, action_number
from .base import Bot
from .seats import Seat


class GameDriver:
    """Bots sit in some seats of a game. Every move goes through here, so that the bots that watch are told of it."""

    def __init__(self, game: Game, bots: Mapping[int, Bot]) -> None:
        self.game = game
        self.seats = {number: Seat(bot, number) for number, bot in bots.items()}
        self._watchers = [seat for seat in self.seats.values() if seat.bot.watches]

    def try_step(self, action: object) -> bool:
        """Play a move for the seat to move if it is legal, and say whether it was."""
        if self._watchers and (number := action_number(action)) in self.game.legal_actions():
            for seat in self._watchers:
                seat.watch(self.game, number)
        return self.game.try_step(action)

    def step(self, action: object) -> None:
        if not self.try_step(action):
            raise self.game.refusal(action)

    def is_bots_turn(self) -> bool:
        return self.game.mover in self.seats

    def let_bot_move(self) -> None:
        """One decision of the bot that is to move. A bot's mistakes are not its opponents', so they always raise."""
        seat = self.seats[self.game.mover]
        action = seat.act(self.game)
        if not self.try_step(action):
            raise ValueError(f"the opponent {seat.bot!r} played an illegal action: {self.game.refusal(action)}")

    def let_bots_move(self) -> None:
        """Play on until the game is over, or a seat with no bot is to move."""
        while self.is_bots_turn():
            self.let_bot_move()
