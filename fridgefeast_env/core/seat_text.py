"""All that a seat knows, as text for a person or a language model."""

from collections.abc import Mapping

from .abilities import HasWords
from .contract import Json

EVENTS_READ = 400  # more than a round of any turns has


def seat_text(rules: HasWords, view: Json, events: list[Json], moves: Mapping[int, str]) -> str:
    """The table, the latest round of turns, and the seat's legal moves with their numbers."""
    forfeits = [] if view["forfeiter"] is None else [f"Player {view['forfeiter']} has forfeited."]
    sections = [
        f"You are player {view['seat']}.\n{rules.draw_text(view)}",
        _section("Details", rules.details(view) + forfeits),
        _section("Latest turns", _latest_turns(events, rules.seats)),
        _section("Your legal moves", [f"{action:2} {words}" for action, words in moves.items()]),
    ]
    return "\n\n".join(filter(None, sections))


def _section(title: str, lines: list[str]) -> str:
    return "\n  ".join([title, *lines]) if lines else ""


def _latest_turns(events: list[Json], count: int) -> list[str]:
    """A line for each turn. An event of no seat, such as a new day, ends the turn before it."""
    turns: list[list[str]] = []
    mover = None
    for event in events:
        if not turns or event["seat"] not in (mover, None):
            turns.append([])
        turns[-1].append(event["text"])
        mover = event["seat"]
    return [" ".join(turn) for turn in turns[-count:]]
