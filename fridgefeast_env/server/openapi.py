"""What `/docs` shows: bodies with the served games' views as their types, examples that work, and the errors."""

import functools
import operator
from typing import Annotated, Any, Literal

from fastapi.openapi.models import Example
from pydantic import AfterValidator, BaseModel, Field, SkipValidation, create_model
from pydantic.fields import FieldInfo

from ..bots.binding import bind
from ..core import replays, states
from ..core.abilities import HasPositions
from ..core.completion import HasLooseViews
from ..core.contract import Json, Ruleset
from ..core.game import Game, new_game
from ..io.checks import Model
from . import bodies
from .errors import CAUSES
from .roster import HUMAN, Roster
from .served_game import ServedGame

EXAMPLE_ROUNDS = 2  # An example comes from this far into a game, where there is something on the table.

INTRODUCTION = """\
Play a move against a bot in three steps. Open each route below, and press *Try it out*.

1. **Deal a game** with `POST /v1/games`. The reply has the game's `id`, and your seat's token in `tokens`.
2. **See your board** with `GET /v1/games/{id}`. It needs the token as the header `X-Seat-Token`: on this page, press
   *Authorize* and paste it there. The reply lists your legal `moves`, and the `turn`.
3. **Play one** with `POST /v1/games/{id}/moves`, as `{"action": 0, "turn": 0}`. The reply is the board after the
   bots have moved.

If you have your own rules engine, you need only `POST /v1/act`, which gives a bot's move for a view.
"""

BODY_ERRORS = "not_json", "other_origin", "slow_body", "large_body", "invalid"
SEARCH_ERRORS = "busy", "stopping"
GAME_ERRORS = "token_needed", "wrong_token", "no_such_game", "invalid", "damaged_game", "storage_failed"


def errors(*causes: str) -> dict[int | str, dict[str, Any]]:
    """A route's errors by status, each with the causes that it may have."""
    lines: dict[int, list[str]] = {}
    for name, cause in CAUSES.items():
        if name in causes:
            lines.setdefault(cause.status, []).append(f"`{name}`: {cause.meaning}")
    return {status: {"model": bodies.Error, "description": "\n\n".join(texts)} for status, texts in lines.items()}


class TypedBodies:
    """The bodies that hold views. A view is checked once, when it is read, so its type here only describes it."""

    def __init__(self, roster: Roster) -> None:
        kinds = [served.kind for served in roster.defaults()]
        shown = functools.reduce(operator.or_, map(_shown_view, kinds))
        sent = Annotated[functools.reduce(operator.or_, map(_sent_view, kinds)), SkipValidation]  # type: ignore[valid-type]
        self.act = _retyped(bodies.ActRequest, view=sent, history=list[_retyped(bodies.Earlier, view=sent)])  # type: ignore[misc]
        self.seat = _retyped(bodies.SeatReply, view=shown)
        self.review = _retyped(bodies.ReviewReply, steps=list[_retyped(bodies.ReviewStep, view=shown)])  # type: ignore[misc]


def _retyped(model: type[BaseModel], **types: object) -> type[BaseModel]:
    fields: dict[str, Any] = {key: (kind, _copy_of(model.model_fields[key])) for key, kind in types.items()}
    return create_model(model.__name__, __base__=model, __doc__=model.__doc__, **fields)


def _copy_of(field: FieldInfo) -> FieldInfo:
    """Its default, description and limits, without the validators that belong to its old type."""
    copy: FieldInfo = Field(field.get_default(call_default_factory=True), description=field.description)
    copy.metadata = [entry for entry in field.metadata if not isinstance(entry, AfterValidator)]
    return copy


def _name_of(kind: type[HasPositions]) -> str:
    return kind.game.title().replace("_", "").replace("-", "")


@functools.cache
def _options(kind: type[HasPositions]) -> type[BaseModel]:
    seat = Annotated[int, Field(ge=0, lt=max(kind.player_counts))] | Literal["random"]
    declared = kind.options_model.model_fields
    fields: dict[str, Any] = {key: (field.annotation, _copy_of(field)) for key, field in declared.items()}
    fields["first_player"] = seat, 0
    return create_model(f"{_name_of(kind)}Options", __base__=Model, **fields)


def _view(kind: type[HasPositions], model: type[BaseModel], name: str) -> type[BaseModel]:
    fields: dict[str, Any] = {
        "game": (Literal[kind.game, kind.id], ...),
        "options": (_options(kind), _copy_of(model.model_fields["options"])),
    }
    return create_model(_name_of(kind) + name, __base__=model, __doc__=model.__doc__, **fields)


@functools.cache
def _shown_view(kind: type[HasPositions]) -> type[BaseModel]:
    return _view(kind, kind.view_model, "View")


@functools.cache
def _sent_view(kind: type[HasPositions]) -> type[BaseModel]:
    return _view(kind, kind.loose_view_model, "LooseView") if issubclass(kind, HasLooseViews) else _shown_view(kind)


class Examples:
    """For each game, requests that this server answers as they stand."""

    def __init__(self, roster: Roster) -> None:
        self.game: dict[str, Example] = {}
        self.act: dict[str, Example] = {}
        self.new_game: dict[str, Example] = {}
        self.move: dict[str, Example] = {}
        self.review: dict[str, Example] = {}
        for served in roster.defaults():
            self._add(served)

    def _add(self, served: ServedGame) -> None:
        name, title = served.kind.game, served.kind.title
        seats = next((seats for seats, bots in served.bots.items() if bots), min(served.bots))
        policies = list(served.bots[seats]) or [HUMAN]
        policy = "strong" if "strong" in policies else policies[0]
        game = new_game(served.rules({"num_players": seats}), 0)
        opening = game.legal_actions()[0]
        self.game[name] = Example(summary=title, value=name)
        self.new_game[name] = Example(summary=title, value={"game": name, "players": [HUMAN, *[policy] * (seats - 1)]})
        self.move[name] = Example(summary=f"The first move in {title}", value={"action": opening, "turn": 0})
        game = _played_on(game, EXAMPLE_ROUNDS * seats)
        if policy != HUMAN:
            self.act[name] = Example(summary=title, value={"policy": policy, "view": game.view(game.player)})
        if watcher := next((label for label, bot in served.bots[seats].items() if bot.watches), None):
            self.act[f"{name} with history"] = Example(
                summary=f"{title}, with the moves so far", value={"policy": watcher, **_first_reply(game.rules)}
            )
        game = _played_on(Game(game.rules, states.select(game.record, [0])), 1)
        self.review[name] = Example(summary=title, value={"replay": replays.record(game, [HUMAN] * seats)})


def _first_reply(rules: Ruleset) -> Json:
    """The second seat's first view, with the first seat's turn as its history."""
    game, history = new_game(rules, 0), []
    while game.player == 0 and not game.is_over:
        history.append({"view": game.view(1), "action": game.legal_actions()[0]})
        game.step(game.legal_actions()[0])
    return {"view": game.view(1), "history": history}


def _played_on(game: Game, turns: int) -> Game:
    """The game after some random turns, or at its last move if it ends sooner."""
    bot = bind("random", game.rules, seed=0)
    while turns:
        after = game.clone()
        after.step(bot.act(game.observe(game.player)))
        if after.is_over:
            break
        if after.player != game.player:
            turns -= 1
        game = after
    return game
