"""The history that a client sends with a view: checked, and replayed to a bot with memory."""

from collections.abc import Sequence

from ..bots.base import Bot, Memory
from ..bots.binding import bind
from ..bots.seats import Seat
from ..core.completion import HasLooseViews, Reading
from ..core.game import Game
from ..io.checks import within
from .bodies import Earlier
from .roster import Roster
from .searches import CancelCheck
from .served_game import ServedGame


def read_history(
    roster: Roster, served: ServedGame, history: Sequence[Earlier], now: Reading, check_cancelled: CancelCheck
) -> list[tuple[Reading, int]]:
    """Each earlier view with its action. All are checked before the bot spends time on any."""
    options = now.game.rules.options.model_dump()
    moves: list[tuple[Reading, int]] = []
    for number, earlier in enumerate(history):
        check_cancelled()
        with within(f"history[{number}]"):
            if roster.for_view(earlier.view) is not served and earlier.view.get("cards") is not None:
                raise ValueError("view: its cards are not those of the view to move in")
            reading = served.read(earlier.view, options)
            if reading.seat != now.seat or reading.game.is_over:
                raise ValueError(f"view: it must be seat {now.seat}'s, from earlier in the same game")
            if _is_after(reading.game, now.game):
                raise ValueError("view: it is from later in the game than the view to move in")
            if moves and _is_after(moves[-1][0].game, reading.game):
                raise ValueError("view: it is from earlier in the game than the entry before; send the oldest first")
            _check_action(reading, earlier.action)
        moves.append((reading, earlier.action))
    return moves


def _is_after(game: Game, other: Game) -> bool:
    rules = game.rules
    return isinstance(rules, HasLooseViews) and rules.clock(game.record[0]) > rules.clock(other.record[0])


def _check_action(reading: Reading, action: int) -> None:
    game, rules = reading.game, reading.game.rules
    if action >= rules.num_actions:
        raise ValueError(f"action: {rules.title} has no action {action}")
    if reading.only_action is not None or action in game.legal_actions():
        return
    # Another seat's move may depend on its secrets. Only a game that completes views says which moves those are.
    if reading.seat == game.player or (isinstance(rules, HasLooseViews) and action not in rules.later_actions):
        raise ValueError(
            f"action: player {game.player} cannot {rules.action_names()[action]} in this view, "
            "which must be from just before the move"
        )


def remember(bot: Bot, moves: Sequence[tuple[Reading, int]], check_cancelled: CancelCheck) -> Memory:
    """What the bot would remember if it had sat through these moves."""
    # It is another bot, so that the history uses up none of the seed's draws.
    seat = Seat(bind(bot, bot.rules, seed=0, warn=False), moves[0][0].seat)
    for reading, action in moves:
        check_cancelled()
        if reading.only_action is not None:
            continue
        seat.watch(reading.game, action)
        if reading.game.player == seat.number and not bot.searches:  # A search learns from others' moves alone.
            seat.act(reading.game)
    return seat.memory
