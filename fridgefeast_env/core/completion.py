"""Reading a view from another rules engine, which may not track all that ours does, or may ask where ours would not."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from ..engine.arrays import Record
from ..io.checks import within
from ..io.files import Source, read_document
from . import positions
from .abilities import HasPositions
from .contract import Json, Ruleset
from .game import Game
from .schema import View
from .states import Observation


@dataclass
class Completion:
    """A view that is being changed into one that our rules could have shown."""

    view: Json
    assumed: list[str] = field(default_factory=list)  # a sentence for each change, which starts with the key's name
    only_action: int | None = None  # the answer, if the view asks about a step in which there is no choice


class HasLooseViews(HasPositions):
    """Views from other engines, which it completes."""

    loose_view_model: ClassVar[type[View]]  # accepts all that `view_model` does, and more
    later_actions: ClassVar[frozenset[int]] = frozenset()  # the moves of steps that another seat's view does not show

    @abstractmethod
    def clock(self, state: Record, /) -> int:
        """A count that never falls during a game, such as the round. It checks the order of a history of views."""

    @abstractmethod
    def complete_view(self, view: Any, /) -> Completion:
        """Make a `loose_view_model` fit the rules. What is left wrong is refused when the result is read."""

    def remarks(self, state: Record, /) -> list[str]:
        """A sentence for each way in which a position that can be played on is one that our rules never reach."""
        return []


class Reading(NamedTuple):
    game: Game  # looks like the completed view, with its secrets in no useful order
    seat: int
    assumed: list[str]
    only_action: int | None  # if it is set, it is the move to give, and `game` stands at another step of the turn
    allowed: list[int] | None = None  # the moves to choose among, if the view's `legal_actions` leave out some of ours

    def observe(self) -> Observation:
        """What the seat sees, with a mask of the moves that it may be given."""
        seen = self.game.observe(self.seat)
        if self.allowed == []:
            raise ValueError("view: legal_actions: our rules allow none of these moves here")
        allowed = self.allowed if self.only_action is None else [self.only_action]
        if allowed is not None:
            seen["action_mask"][:] = 0
            seen["action_mask"][allowed] = 1
        return seen


def read_loose_view(kind: type[Ruleset], view: Mapping[str, Any], options: Json) -> Reading:
    """Read a view as `from_view` does, and complete it only if that would refuse it.

    Args:
        options: Game options, with `cards`, that the view may leave out but not contradict.
    """
    try:
        rules, record, seat = positions.read_view(kind, view, options)
        completion = Completion({})
    except ValueError:
        if not issubclass(kind, HasLooseViews):
            raise
        completion = _complete(kind, view, options)
        if not completion.assumed:
            raise
        rules, record, seat = positions.read_view(kind, completion.view, _still_open(options, completion))
    game = Game(rules, record)
    assumed = completion.assumed + (rules.remarks(record[0]) if isinstance(rules, HasLooseViews) else [])
    reading = Reading(game, seat, assumed, completion.only_action)
    return _within_stated_moves(reading, [int(action) for action in view.get("legal_actions", ())])


def _within_stated_moves(reading: Reading, stated: list[int]) -> Reading:
    """The other engine will take only the moves that it lists. An empty list says nothing."""
    if not stated or reading.seat != reading.game.mover:
        return reading
    ours = reading.game.legal_actions() if reading.only_action is None else [reading.only_action]
    if set(stated) == set(ours):
        return reading
    remark = f"legal_actions: they differ from ours, {ours}, so the move is one that is in both"
    return reading._replace(assumed=[*reading.assumed, remark], allowed=sorted(set(stated) & set(ours)))


def _complete(kind: type[HasLooseViews], source: Source, options: Json) -> Completion:
    document, label = read_document(source, "view")
    with within(label):
        view = positions.parse(kind, kind.loose_view_model, document)
        rules = positions.ruleset_of(kind, view, options)
        assert isinstance(rules, HasLooseViews)
        return rules.complete_view(view)


def _still_open(options: Json, completion: Completion) -> Json:
    """The options that the completed view does not settle. It may have changed one, such as the game's length."""
    return {key: value for key, value in options.items() if key not in completion.view.get("options", {})}
