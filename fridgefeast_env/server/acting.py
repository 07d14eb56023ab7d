"""One move for one view, with no state kept."""

import math

from fastapi import HTTPException

from ..bots.base import Bot
from ..bots.network import NetworkBot
from ..bots.search import SearchBot
from ..bots.simple import RandomBot
from ..core import positions
from ..core.contract import Json
from ..core.game import Game
from .bodies import ActRequest
from .roster import Roster


def prepare(roster: Roster, request: ActRequest) -> tuple[Game, Bot]:
    """A game that looks like the view, and the bot to ask."""
    if "game" not in request.view:
        raise ValueError("view: game: this key is missing")
    kind = roster.kind(request.view["game"])
    rules, one, seat = positions.read_view(kind, request.view, {"cards": roster.cards[kind.name]})
    game = Game(rules, one)
    if game.is_over:
        raise HTTPException(409, "the game is over, so there is no move to make")
    if seat != game.player:
        raise HTTPException(409, f"it is player {game.player}'s turn, and this is seat {seat}'s view")
    bot = roster.bot(request.policy, rules, request.seed)
    if isinstance(bot, NetworkBot):
        bot.deterministic = request.deterministic
    if request.simulations is not None:
        if not isinstance(bot, SearchBot):
            raise ValueError(f"simulations: the policy {request.policy!r} does not search")
        bot.simulations = request.simulations
    return game, bot


def answer(game: Game, bot: Bot) -> Json:
    """A search's probabilities and value are those of its network, before the search."""
    seen = game.observe(game.player)
    legal = seen["action_mask"].nonzero()[0].tolist()
    network, value = bot.network if isinstance(bot, SearchBot) else bot, None
    if isinstance(network, NetworkBot):
        logits, value = network.assess(seen)
        scores = logits.tolist()
        best = max(scores)
        weights = [math.exp(scores[move] - best) for move in legal]
        action = network.pick(logits[None]).item() if network is bot else bot.act(seen)
    else:
        action = bot.act(seen)
        weights = [float(isinstance(bot, RandomBot) or move == action) for move in legal]
    words, total = game.describe_all(legal), sum(weights)
    moves = [
        {"action": move, "text": words[move], "probability": weight / total}
        for move, weight in zip(legal, weights, strict=True)
    ]
    return {"action": action, "text": words[action], "moves": moves, "value": value}
