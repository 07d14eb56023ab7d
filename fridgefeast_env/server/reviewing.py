"""A review for the page: the judgements, with what one seat saw at each step."""

from ..arena.review import Judge, can_judge, read_replay, review_game
from ..bots.base import Bot
from ..bots.binding import bind
from ..bots.portable import describe_layout
from ..core.abilities import HasWords
from ..core.contract import Json, Ruleset
from ..io.checks import Names, whole_number
from .bodies import ReviewRequest
from .roster import Roster
from .searches import CancelCheck


def review_with_views(roster: Roster, request: ReviewRequest, check_cancelled: CancelCheck) -> Json:
    if "game" in request.replay:
        roster.find(request.replay["game"])  # Only a game that is served is read.
    played = read_replay(request.replay)
    rules = played.start.rules
    seat = whole_number(request.seat, "seat", 0, rules.seats - 1)
    name, bot = _judge(roster, rules, request.policy)
    review = review_game(played, Judge(bot, check_cancelled), name)
    told = 0
    for step, game in zip(review["steps"], played.games(), strict=True):
        check_cancelled()
        step["view"] = {key: value for key, value in game.view(seat).items() if key != "cards"}
        step["events"] = game.history.events(seat, told) if isinstance(rules, HasWords) else []
        told += len(step["events"])
    return review | {"seat": seat, "layout": describe_layout(rules), "score_parts": game.score_parts()}


def _judge(roster: Roster, rules: Ruleset, policy: str | None) -> tuple[str, Bot]:
    """`greedy` can judge any cards, so it is always there, even for a set that the server has not loaded."""
    served = roster.for_rules(rules)
    loaded = served.bots.get(rules.seats, {}) if served else {}
    judges = {"greedy": bind("greedy", rules)} | {name: bot for name, bot in loaded.items() if can_judge(bot)}
    if policy is None:
        policy = "strong" if "strong" in judges else list(judges)[-1]
    name = Names(judges, "policy to review these cards with").match(policy)
    return name, bind(judges[name], rules, seed=0, warn=False)
