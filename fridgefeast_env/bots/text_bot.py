"""A language model as a bot."""

import reprlib
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from ..core import registry
from ..core.abilities import HasRulesText, require_ability
from ..core.contract import Json
from ..core.game import Game, from_view
from ..core.seat_text import EVENTS_READ, seat_text
from ..io.checks import whole_number
from ..io.checksums import checksum

INSTRUCTIONS = "You are playing this game, and you want to win."
QUESTION = 'Choose one of your legal moves. You may think first. End with a line of the form "Move: <number>".'

Message = dict[str, str]
Events = list[Json]

_counting = threading.Lock()  # A lock of its own would keep a bot from being sent to another process.


class TextBot:
    """Plays by sending a model the rules and `Game.text`, and reading its reply with `Game.parse`.

    Args:
        complete: Takes chat messages, each with a `role` and a `content`, and returns the model's reply as text.
        retries: How many times to ask again after a bad reply. Then the bot plays a random legal move.
        concurrency: How many calls of `complete` may run at once, in threads, when many games are played together.
        name: What results call the bot.

    Attributes:
        moves: How many moves it has made.
        random_moves: How many of those were random.
    """

    observes = "view"

    def __init__(
        self, complete: Callable[[list[Message]], str], retries: int = 2, *, concurrency: int = 1, name: str = "TextBot"
    ) -> None:
        if not callable(complete):
            raise ValueError(f"complete must be a function from chat messages to text, not {reprlib.repr(complete)}")
        self.complete = complete
        self.retries = whole_number(retries, "retries", 0)
        self.concurrency = whole_number(concurrency, "concurrency", 1)
        self.name = name
        self.moves = 0
        self.random_moves = 0
        self.reset()

    def reset(self, seed: int | None = None) -> None:
        """Seed the random moves."""
        self._entropy = np.random.SeedSequence(seed).generate_state(4).tolist()

    def initial_memory(self) -> Events:
        """A view has no history, so the bot keeps its own account of the latest turns."""
        return []

    def watch(self, view: Json, action: int, memory: Events) -> Events:
        """Note a move that is about to be made in this view."""
        rules = require_ability(_game_of(view).rules, HasRulesText)
        text = f"Player {view['player']}: {rules.describe_seen(view, action)}."
        return [*memory[-EVENTS_READ:], {"seat": view["player"], "text": text}]

    def act(self, view: Json, memory: Events | None = None) -> Any:
        """The model's move in a view from `Game.view`. Given a memory, it returns the move and the new memory."""
        action = self._move(view, memory or [])
        return action if memory is None else (action, self.watch(view, action, memory))

    def _move(self, view: Json, events: Events) -> int:
        game = _game_of(view)
        if game.is_over or game.player != view["seat"]:
            raise ValueError(f"player {view['seat']} has no move to make in this view")
        rules = require_ability(game.rules, HasRulesText)
        text = seat_text(rules, game.view(game.player), events, game.describe_all(game.legal_actions()))
        action = self._ask(game, rules.rules_text(), text)
        with _counting:
            self.moves += 1
            self.random_moves += action is None
        if action is not None:
            return action
        generator = np.random.default_rng([*self._entropy, checksum(text)])  # The order of the threads has no say.
        return int(generator.choice(game.legal_actions()))

    def _ask(self, game: Game, rules: str, text: str) -> int | None:
        messages = [_message("system", f"{INSTRUCTIONS}\n\n{rules}"), _message("user", f"{text}\n\n{QUESTION}")]
        for _ in range(self.retries + 1):
            reply = self._reply(messages)
            try:
                return game.parse(reply)
            except ValueError as error:
                messages += [_message("assistant", reply), _message("user", str(error))]
        return None

    def _reply(self, messages: list[Message]) -> str:
        reply = self.complete([dict(message) for message in messages])
        if not isinstance(reply, str | None):  # Clients give None when a model says nothing.
            raise ValueError(f"complete must return the reply's text, not {reprlib.repr(reply)}")
        return reply or ""

    def __repr__(self) -> str:
        return self.name


def _game_of(view: Json) -> Game:
    """A game that looks like the view. Its secrets are made up, and the text shows none of them."""
    if "game" not in view:
        raise ValueError("a TextBot acts on a view, such as game.view(game.player), and not on arrays")
    return from_view(registry.ruleset_type(view["game"]), view, 0, {})


def _message(role: str, content: str) -> Message:
    return {"role": role, "content": content}
