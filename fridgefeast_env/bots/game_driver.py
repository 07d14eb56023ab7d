"""Running the bots of one game."""

from collections.abc import Mapping

from ..core.game import Game, action_number
from .players import Memory, Player, act_once, initial_memory, watch_once, watches


class GameDriver:
    """Bots sit in some seats of a game. Every move goes through here, so that the bots that watch are told of it."""

    def __init__(self, game: Game, bots: Mapping[int, Player], memories: Mapping[int, Memory] | None = None) -> None:
        """`bots` and `memories` are by seat. A bot with no memory given starts afresh."""
        self.game = game
        self.bots = dict(bots)
        self.memories = {seat: initial_memory(bot) for seat, bot in bots.items()} | dict(memories or {})
        self._watchers = [seat for seat, bot in bots.items() if watches(bot)]

    def try_step(self, action: object) -> bool:
        """Play a move for the seat to move if it is legal, and say whether it was."""
        game = self.game
        if not self._watchers:
            return game.try_step(action)
        number = action_number(action)
        is_secret = number in game.rules.secret_actions
        before = {seat: game.observe(seat) for seat in self._watchers if seat != game.mover and not is_secret}
        if not game.try_step(number):
            return False
        for seat, seen in before.items():
            self.memories[seat] = watch_once(self.bots[seat], seen, number, self.memories[seat])
        return True

    def step(self, action: object) -> None:
        if not self.try_step(action):
            raise self.game.refusal(action)

    def is_bots_turn(self) -> bool:
        return self.game.mover in self.bots

    def let_bot_move(self) -> None:
        """One decision of the bot that is to move. A bot's mistakes are not its opponents', so they always raise."""
        seat = self.game.mover
        bot = self.bots[seat]
        action, self.memories[seat] = act_once(bot, self.game.observe(seat), self.memories[seat])
        if not self.try_step(action):
            raise ValueError(f"the opponent {bot!r} played an illegal action: {self.game.refusal(action)}")

    def let_bots_move(self) -> None:
        """Play on until the game is over, or a seat with no bot is to move."""
        while self.is_bots_turn():
            self.let_bot_move()
