"""Bots in both directions: ours at OpenSpiel's table, and OpenSpiel's at ours."""

import functools
from collections.abc import Callable

import numpy as np
import pyspiel

from ..bots.base import NO_LEGAL_ACTION, Bot
from ..bots.binding import bind
from ..bots.policy import Source
from ..bots.seats import Seat
from ..bots.user_bot import Player
from ..core import registry, seeds
from ..core.seeds import Stream
from ..core.states import Observation
from ..io.checks import whole_number
from . import recall
from .games import GAMES, SpielGame
from .state import SpielState

MakeBot = Callable[[pyspiel.Game, int, int], pyspiel.Bot]
SEED_LIMIT = 2**31  # OpenSpiel's seeds are C ints.


def to_open_spiel(bot: Source, game: pyspiel.Game, player: int) -> pyspiel.Bot:
    """One of our bots as an OpenSpiel bot. It is shown only what its own seat sees.

    Args:
        bot: A bot's name, the path of a policy file, or any bot object. One with memory keeps it until `restart`.
        game: The game from `pyspiel.load_game`.
        player: The seat that it plays.
    """
    rules = _checked_game(game).rules
    return _OurBot(bind(bot, rules), whole_number(player, "player", 0, rules.seats - 1))


def from_open_spiel(make_bot: MakeBot, game: pyspiel.Game | None = None) -> Player:
    """An OpenSpiel bot as one of ours, for `evaluate`, the arena and the envs.

    For each move the bot is given a new state: it has the seat's true information state, and secrets drawn at random.
    So the bot must decide from that state alone. Its `inform_action` is never called.

    Args:
        make_bot: Called as `make_bot(game, player, seed)`, once for each seat, and again after `reset(seed)`.
        game: The game from `pyspiel.load_game`. By default, the size of the observation tells the game and the number
            of players, and the cards and other options are the standard ones.
    """
    if not callable(make_bot):
        raise ValueError(f"make_bot must be a function of (game, player, seed), not {type(make_bot).__name__}")
    return _TheirBot(make_bot, None if game is None else _checked_game(game))


class _OurBot(pyspiel.Bot):
    def __init__(self, bot: Bot, seat: int) -> None:
        super().__init__()
        self._bot = bot
        self._player = seat
        self.restart()

    def player_id(self) -> int:
        return self._player

    def restart(self) -> None:
        self._seat = Seat(self._bot, self._player)

    def restart_at(self, state: SpielState) -> None:
        self.restart()

    def step(self, state: SpielState) -> int:
        if state.play is None or state.current_player() != self._player:
            raise ValueError(f"this bot plays seat {self._player}, which is not to move")
        return self._seat.act(state.play.game)

    def inform_action(self, state: SpielState, player: int, action: int) -> None:
        """OpenSpiel calls this before the move is made, and for secret moves too."""
        if state.play is not None:
            self._seat.watch(state.play.game, action)


class _TheirBot:
    """Its memory is the seat's past, from which the information state is made."""

    def __init__(self, make_bot: MakeBot, game: SpielGame | None) -> None:
        self._make_bot = make_bot
        self._game = game
        self.reset(None)

    def reset(self, seed: int | None = None) -> None:
        self._generator = seeds.generator(seed, Stream.BOTS)
        self._bots: dict[tuple[str, int], pyspiel.Bot] = {}

    def initial_memory(self) -> str:
        return ""

    def watch(self, observation: Observation, action: int, memory: str) -> str:
        return recall.with_move(memory, observation, action)

    def act(self, observation: Observation, memory: str | None = None) -> int | tuple[int, str]:
        state = self._state_of(observation, memory or "")
        action = int(self._bot_for(state).step(state))
        return action if memory is None else (action, recall.with_move(memory, observation, action))

    def _state_of(self, seen: Observation, past: str) -> SpielState:
        if not np.any(seen["action_mask"]):
            raise ValueError(NO_LEGAL_ACTION)
        game = self._game or _standard_game(np.shape(seen["observation"]))
        world = game.entry.from_observation(seen, self._next_seed(), **game.options)
        if world.legal_actions() != np.flatnonzero(seen["action_mask"]).tolist():
            raise ValueError(f"the legal moves are not those of {game}; give from_open_spiel the game that is played")
        return SpielState.known_to(game, world, world.player, past)

    def _bot_for(self, state: SpielState) -> pyspiel.Bot:
        key = (str(state.get_game()), state.current_player())
        if key not in self._bots:
            self._bots[key] = self._make_bot(state.get_game(), state.current_player(), self._next_seed())
        return self._bots[key]

    def _next_seed(self) -> int:
        return int(self._generator.integers(SEED_LIMIT))

    def __getstate__(self) -> dict[str, object]:
        """OpenSpiel's bots cannot be pickled, so a worker makes its own."""
        return self.__dict__ | {"_bots": {}}

    def __repr__(self) -> str:
        return f"<OpenSpiel bot from {getattr(self._make_bot, '__name__', self._make_bot)}>"


def _checked_game(game: object) -> SpielGame:
    if not isinstance(game, SpielGame):
        names = " or ".join(kind.name for kind in GAMES)
        raise ValueError(f"game must come from pyspiel.load_game, for {names}, not {game!r}")
    return game


@functools.cache
def _standard_game(shape: tuple[int, ...]) -> SpielGame:
    for kind in GAMES:
        for seats in registry.ruleset_type(kind.name).player_counts:
            if (registry.ruleset(kind.name, num_players=seats).layout.size,) == shape:
                return kind({"players": seats})
    raise ValueError(f"no standard game has observations of the shape {shape}; give from_open_spiel the game")
