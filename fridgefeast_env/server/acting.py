"""One move for one view, with no state kept."""

import numpy as np

from ..bots.base import Bot, Memory
from ..bots.binding import bind
from ..bots.network import NetworkBot
from ..bots.policy_format import CARDS_KEY
from ..bots.simple import RANDOM
from ..bots.skill import move_chances
from ..core.contract import Json
from ..core.states import Observation
from ..engine.arrays import Floats
from .bodies import ActRequest
from .errors import ApiError
from .history import read_history, remember
from .roster import Roster
from .searches import Checkpoint


class Question:
    """A request to `/v1/act`, checked and ready to be answered."""

    def __init__(self, roster: Roster, request: ActRequest) -> None:
        self._roster = roster
        self._request = request
        self._offer = roster.offer_for_view(request.view)
        self._reading = self._offer.read(request.view, {})
        game, seat = self._reading.game, self._reading.seat
        if game.is_over:
            raise ApiError("game_over", "the game is over, so there is no move to make")
        if seat != game.player:
            raise ApiError("not_your_turn", f"it is player {game.player}'s turn, and this is seat {seat}'s view")
        self._assumed = list(self._reading.assumed)
        self._warnings: list[str] = []
        self._bot = self._set_up(self._offer.bot(request.policy, game.rules, request.seed, request.skill))
        self._has_history = bool(request.history) and self._bot.has_memory

    @property
    def is_slow(self) -> bool:
        return self._bot.searches or self._has_history

    def answer(self, checkpoint: Checkpoint = lambda: None) -> Json:
        game, action = self._reading.game, self._reading.only_action
        seen = self._reading.observe()
        if action is None:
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
            "assumed": self._assumed,
            "warnings": self._warnings,
        }

    def _set_up(self, bot: Bot) -> Bot:
        request = self._request
        if request.simulations is not None and not bot.searches:
            raise ValueError(f"simulations: the policy {request.policy!r} does not search")
        if request.simulations is not None or request.deterministic is not None:
            bot = bind(bot, bot.rules, simulations=request.simulations, deterministic=request.deterministic, warn=False)
        if request.deterministic and (bot.searches or bot.policy is RANDOM):
            self._warnings.append(f"deterministic: it has no effect on {request.policy}; a seed repeats its moves")
        if request.history and not bot.has_memory:
            self._warnings.append(f"history: it has no effect on {request.policy}, which has no memory")
        if bot.network:
            self._warn_of_other_rules(bot.network)
        return bot

    def _warn_of_other_rules(self, network: NetworkBot) -> None:
        rules, policy = self._reading.game.rules, self._request.policy
        learned, metadata = network.file.trained_options, network.file.metadata
        for key, value in vars(rules.options).items():
            if key != "first_player" and learned.get(key, value) != value:
                self._warnings.append(f"options.{key}: {policy} learned with {learned[key]}, not {value}")
        if not network.reads_cards and metadata[CARDS_KEY] != rules.cards.digest:
            self._warnings.append(f"cards: {policy} learned with other cards, and may play these very badly")

    def _remember(self, checkpoint: Checkpoint) -> Memory | None:
        """What the bot would remember if it had sat through the history."""
        if not self._has_history:
            return None
        moves = read_history(self._roster, self._offer, self._request.history, self._reading, checkpoint)
        for number, (reading, _) in enumerate(moves):
            self._assumed += [f"history[{number}].{sentence}" for sentence in reading.assumed]
        return remember(self._bot, moves, checkpoint)

    def _decide(self, seen: Observation, memory: Memory | None) -> tuple[int, list[float], float | None]:
        """The move, each action's probability, and the value. A search's last two are those of its network."""
        bot, mask = self._bot, seen["action_mask"]
        network = bot.network
        if network is None:
            action = bot.act(seen)
            weights = mask if bot.policy is RANDOM else np.arange(len(mask)) == action
            return action, (weights / weights.sum()).tolist(), None
        logits, value = _run(network, seen, memory if network is bot else None)
        if network is bot:
            action = bot.network.pick(logits).item()
        else:
            action = bot.act(seen) if memory is None else bot.act(seen, memory)[0]
        skill = 1 if self._request.skill is None else self._request.skill
        is_greedy = network.file.is_deterministic and network.deterministic
        return action, move_chances(logits, skill, is_greedy)[0].tolist(), value


def _run(network: NetworkBot, seen: Observation, memory: Floats | None) -> tuple[Floats, float | None]:
    """The logits, as a batch of one, and the value."""
    outputs = ("logits", "value") if network.has_value else ("logits",)
    rows = None if memory is None else memory[None]
    logits, *values = network.file.run(seen["observation"][None], seen["action_mask"][None], *outputs, memory=rows)
    return logits, values[0].item() if values else None
