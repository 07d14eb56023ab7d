"""One move for one view, with no state kept."""

from collections.abc import Mapping

import numpy as np
from fastapi import HTTPException

from ..bots.base import Bot
from ..bots.network import NetworkBot
from ..bots.players import Memory, act_once, has_memory, initial_memory, watch_once, watches
from ..bots.policy_format import ANY_CARDS_KEY, stated
from ..bots.search import SearchBot
from ..bots.simple import RandomBot
from ..bots.skill import move_chances
from ..core.completion import Reading, read_loose_view
from ..core.contract import Json
from ..core.states import Observation
from ..documents.checks import within
from ..engine.arrays import Floats
from .bodies import ActRequest, Earlier
from .roster import Roster
from .searches import Checkpoint


class Question:
    """A request to `/v1/act`, checked and ready to be answered."""

    def __init__(self, roster: Roster, request: ActRequest) -> None:
        self._roster = roster
        self._request = request
        self._offer = roster.offer_for_view(_mapping(request.view))
        self._reading = self._read(request.view)
        game, seat = self._reading.game, self._reading.seat
        if game.is_over:
            raise HTTPException(409, "the game is over, so there is no move to make")
        if seat != game.player:
            raise HTTPException(409, f"it is player {game.player}'s turn, and this is seat {seat}'s view")
        self._warnings: list[str] = []
        self._bot = self._set_up(self._offer.bot(request.policy, game.rules, request.seed, request.skill))

    @property
    def is_slow(self) -> bool:
        return isinstance(self._bot, SearchBot) or (bool(self._request.history) and has_memory(self._bot))

    def answer(self, checkpoint: Checkpoint = lambda: None) -> Json:
        game, action = self._reading.game, self._reading.only_action
        if action is None:
            seen = game.observe(game.player)
            action, chances, value = self._decide(seen, self._remember(checkpoint))
            words = game.describe_all(seen["action_mask"].nonzero()[0].tolist())
            moves = [{"action": move, "text": text, "probability": chances[move]} for move, text in words.items()]
        else:
            words, value = {action: game.rules.action_names()[action]}, None
            moves = [{"action": action, "text": words[action], "probability": 1.0}]
        return {
            "action": action,
            "text": words[action],
            "moves": moves,
            "value": value,
            "assumed": self._reading.assumed,
            "warnings": self._warnings,
        }

    def _read(self, view: Json) -> Reading:
        if view.get("cards") is not None:
            view = view | {"cards": None}  # They are known to be the offer's, which are parsed already.
        return read_loose_view(self._offer.kind, view, {"cards": self._offer.cards})

    def _set_up(self, bot: Bot) -> Bot:
        request = self._request
        if request.simulations is not None:
            if not isinstance(bot, SearchBot):
                raise ValueError(f"simulations: the policy {request.policy!r} does not search")
            bot.simulations = request.simulations
        if isinstance(bot, NetworkBot) and request.deterministic is not None:
            bot.deterministic = request.deterministic
        elif request.deterministic and isinstance(bot, RandomBot | SearchBot):
            self._warnings.append(f"deterministic: it has no effect on {request.policy}; a seed repeats its moves")
        if request.history and not has_memory(bot):
            self._warnings.append(f"history: it has no effect on {request.policy}, which has no memory")
        if network := _network_of(bot):
            self._warn_of_other_rules(network)
        return bot

    def _warn_of_other_rules(self, network: NetworkBot) -> None:
        rules, policy = self._reading.game.rules, self._request.policy
        learned, metadata = network.file.trained_options, network.file.metadata
        for key, value in rules.options:
            if key != "first_player" and learned.get(key, value) != value:
                self._warnings.append(f"options.{key}: {policy} learned with {learned[key]}, not {value}")
        if ANY_CARDS_KEY not in metadata and stated(metadata)[0]["cards"] != rules.cards.digest:
            self._warnings.append(f"cards: {policy} learned with other cards, and may play these very badly")

    def _remember(self, checkpoint: Checkpoint) -> Memory:
        """What the bot would remember if it had sat through the history."""
        memory = initial_memory(self._bot)
        if self._request.history and has_memory(self._bot):
            listener = self._bot.fork(self._bot.rules, 0)  # so that the history uses up none of the seed's draws
            for number, earlier in enumerate(self._request.history):
                checkpoint()
                with within(f"history[{number}]"):
                    memory = self._recall(listener, earlier, memory)
        return memory

    def _recall(self, bot: Bot, earlier: Earlier, memory: Memory) -> Memory:
        view, rules = _mapping(earlier.view), self._reading.game.rules
        if view.get("cards") is not None and self._roster.offer_for_view(view) is not self._offer:
            raise ValueError("view: its cards are not those of the view to move in")
        game, seat, _, only_action = self._read(view)
        if (seat, game.num_players) != (self._reading.seat, rules.seats) or game.is_over:
            raise ValueError(f"view: it must be seat {self._reading.seat}'s, from earlier in the same game")
        if earlier.action >= rules.num_actions:
            raise ValueError(f"action: {rules.title} has no action {earlier.action}")
        if only_action is not None:
            return memory
        if seat != game.player:
            is_seen = watches(bot) and earlier.action not in rules.secret_actions
            return watch_once(bot, game.observe(seat), earlier.action, memory) if is_seen else memory
        # A search learns from the other seats' moves alone, so its own are not searched again.
        return memory if isinstance(bot, SearchBot) else act_once(bot, game.observe(seat), memory)[1]

    def _decide(self, seen: Observation, memory: Memory) -> tuple[int, list[float], float | None]:
        """The move, each action's probability, and the value. A search's last two are those of its network."""
        bot, mask = self._bot, seen["action_mask"]
        network = _network_of(bot)
        if network is None:
            action = act_once(bot, seen, memory)[0]
            weights = mask if isinstance(bot, RandomBot) else np.arange(len(mask)) == action
            return action, (weights / weights.sum()).tolist(), None
        logits, value = _run(network, seen, memory if network is bot else None)
        if network is bot:
            action = network.pick(logits).item()
        else:
            action = act_once(bot, seen, memory)[0] if self._request.history else bot.act(seen)
        skill = 1 if self._request.skill is None else self._request.skill
        is_greedy = network.file.is_deterministic and network.deterministic
        return action, move_chances(logits, skill, is_greedy)[0].tolist(), value


def _mapping(view: Json) -> Json:
    if not isinstance(view, Mapping):
        raise ValueError(f"view: should be an entry with keys, not {type(view).__name__}")
    return view


def _network_of(bot: Bot) -> NetworkBot | None:
    if isinstance(bot, SearchBot):
        return bot.network
    return bot if isinstance(bot, NetworkBot) else None


def _run(network: NetworkBot, seen: Observation, memory: Floats | None) -> tuple[Floats, float | None]:
    """The logits, as a batch of one, and the value."""
    outputs = ("logits", "value") if network.has_value else ("logits",)
    rows = None if memory is None else memory[None]
    logits, *values = network.file.run(seen["observation"][None], seen["action_mask"][None], *outputs, memory=rows)
    return logits, values[0].item() if values else None
