"""The keys that all games' positions and views share: the format, options, cards, turn and ending."""

import functools
from collections.abc import Mapping
from typing import Any, TypeVar

from ..engine.arrays import Record, Records
from ..engine.record import FORFEIT, NONE, PLAYING
from ..io.checks import Names, check_format, fold_key, whole_number, within
from ..io.files import Source, read_document
from . import states
from .abilities import HasPositions, ability_of, require_ability
from .contract import CardSet, Json, Ruleset
from .schema import POSITION_FORMAT, Shown, View

S = TypeVar("S", bound=Shown)
PLAIN_TYPES = frozenset({bool, int, str})


def end_reason(rules: Ruleset, state: Record) -> str | None:
    return None if state["ending"] == PLAYING else rules.endings[state["ending"] - 1]


def turn_keys(rules: Ruleset, state: Record) -> Json:
    return {
        "first_player": int(state["first_player"]),
        "player": int(state["player"]),
        "end_reason": end_reason(rules, state),
        "forfeiter": None if state["forfeiter"] == NONE else int(state["forfeiter"]),
    }


def written(rules: Ruleset, state: Record) -> Json:
    """The turn and the game's own keys: what a ruleset's `hide`, `describe` and `narrate` are given."""
    return turn_keys(rules, state) | require_ability(rules, HasPositions).write_position(state)


def shared_keys(rules: Ruleset, state: Record) -> Json:
    return {"game": rules.game, "format": POSITION_FORMAT, **rules.stored(), **turn_keys(rules, state)}


def read_position(kind: type[Ruleset], source: Source, options: Json) -> tuple[Ruleset, Records]:
    document, label = read_document(source, "position")
    with within(label):
        position = parse(kind, ability_of(kind, HasPositions).position_model, document)
        rules = ruleset_of(kind, position, options)
        one = _state_with_turn(rules, position)
        one["generator"] = int(position.generator, 16)
        require_ability(rules, HasPositions).read_position(position, one)
        return rules, one


def read_view(kind: type[Ruleset], source: Source, options: Json) -> tuple[Ruleset, Records, int]:
    """A game that looks like the view, with its secrets in no useful order, and the view's seat."""
    document, label = read_document(source, "view")
    with within(label):
        view: View = parse(kind, ability_of(kind, HasPositions).view_model, document)
        rules = ruleset_of(kind, view, options)
        whole_number(view.seat, "seat", 0, rules.seats - 1)
        one = _state_with_turn(rules, view)
        require_ability(rules, HasPositions).read_view(view, one)
        return rules, one, view.seat


def parse(kind: type[Ruleset], model: type[S], document: Mapping[str, Any]) -> S:
    check_format(document.get("format", POSITION_FORMAT), POSITION_FORMAT)
    game = document.get("game", kind.game)
    if game != kind.game and fold_key(game) not in (fold_key(kind.game), fold_key(kind.id)):
        raise ValueError(f"this is from the game {game!r}, not {kind.game!r}")
    return model.parse(document)


def ruleset_of(kind: type[Ruleset], shown: Any, passed: Json) -> Ruleset:
    """Join the options that are stored to those that were passed. They may not contradict each other."""
    question = _Question(kind, shown, passed)
    return _answer(question) if question.key else _joined(kind, shown, passed)


class _Question:
    """Equal to another if the same ruleset answers both. Checking the options takes longer than reading the rest."""

    def __init__(self, kind: type[Ruleset], shown: Any, passed: Json) -> None:
        self.arguments = kind, shown, passed
        cards = passed.get("cards")
        values = [*shown.options.values(), *(value for key, value in passed.items() if key != "cards")]
        self.key: tuple[object, ...] | None = None
        if shown.cards is None and isinstance(cards, CardSet | None) and PLAIN_TYPES.issuperset(map(type, values)):
            names = tuple(shown.options), tuple(passed)
            # True equals 1, so the values go in as text. The cards keep their id for as long as this holds them.
            self.key = kind, len(shown.players), shown.first_player, id(cards), names, repr(values)
        self._cards = cards

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Question) and self.key == other.key


@functools.lru_cache(maxsize=64)
def _answer(question: _Question) -> Ruleset:
    return _joined(*question.arguments)


def _joined(kind: type[Ruleset], shown: Any, passed: Json) -> Ruleset:
    seats, passed = len(shown.players), dict(passed)
    cards = passed.pop("cards", None)
    stored = kind.parse_options({"num_players": seats} | shown.options).model_dump(exclude_unset=True)
    given = kind.parse_options({"num_players": seats} | passed).model_dump(exclude_unset=True) if passed else {}
    for key, value in given.items():
        if stored.get(key, value) != value:
            raise ValueError(f"the option {key}={value!r} contradicts the stored {key}={stored[key]!r}")
    options = {"first_player": shown.first_player} | stored | given
    if options["num_players"] != seats:
        raise ValueError(f"num_players is {options['num_players']}, but {seats} players are listed")
    if options["first_player"] not in ("random", shown.first_player):
        raise ValueError(
            f"the option first_player={options['first_player']} contradicts the stored {shown.first_player}"
        )
    rules = kind.create(cards if cards is not None else shown.cards, **options)
    if cards is not None and shown.cards is not None and kind.read_cards(shown.cards).digest != rules.cards.digest:
        raise ValueError("the option cards contradicts the stored cards")
    return rules


def _state_with_turn(rules: Ruleset, position: Any) -> Records:
    one = states.empty(rules, 1)
    state, last_seat = one[0], rules.seats - 1
    is_over = position.phase == "over"
    state["first_player"] = whole_number(position.first_player, "first_player", 0, last_seat)
    state["player"] = whole_number(position.player, "player", 0, last_seat)
    state["forfeiter"] = NONE
    if position.end_reason is not None:
        if not is_over:
            raise ValueError("end_reason is given, but the phase is not 'over'")
        state["ending"] = Names(rules.endings, "end_reason").number(position.end_reason) + 1
    if (state["ending"] == FORFEIT) != (position.forfeiter is not None):
        raise ValueError("a forfeiter and the end_reason 'forfeit' go together")
    if position.forfeiter is not None:
        state["forfeiter"] = whole_number(position.forfeiter, "forfeiter", 0, last_seat)
    if is_over:
        state["player"] = state["first_player"]
    return one
