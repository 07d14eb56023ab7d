"""One move for one view, with no state kept."""

import numpy as np

from ..bots.base import Bot, Memory
from ..bots.network import NetworkBot
from ..bots.simple import RANDOM
from ..core.contract import Json
from ..core.states import Observation
from ..engine.arrays import Floats
from .bodies import ActRequest
from .errors import ApiError
from .history import read_history, remember
from .roster import Roster
from .searches import CancelCheck


class ActHandler:
    """A request to `/v1/act`, checked and ready to be answered."""

    def __init__(self, roster: Roster, request: ActRequest) -> None:
        self._roster = roster
        self._request = request
        self._served = roster.for_view(request.view)
        self._reading = self._served.read(request.view, {})
        game, seat = self._reading.game, self._reading.seat
        if game.is_over:
            raise ApiError("game_over", "the game is over, so there is no move to make")
        if seat != game.player:
            raise ApiError("not_your_turn", f"it is player {game.player}'s turn, and this is seat {seat}'s view")
        self._assumed = list(self._reading.assumed)
        self._bot = self._bind()
        if request.move_values and not self._bot.has_value:
            raise ValueError(f"move_values: the policy {request.policy!r} has no value")
        self._has_history = bool(request.history) and self._bot.has_memory

    @property
    def is_slow(self) -> bool:
        return self._bot.searches or self._has_history or self._request.move_values

    def answer(self, check_cancelled: CancelCheck = lambda: None) -> Json:
        game, action = self._reading.game, self._reading.only_action
        seen = self._reading.observe()
        if action is None:
            action, chances, value = _decide(self._bot, seen, self._remember(check_cancelled))
            words = game.describe_all(seen["action_mask"].nonzero()[0].tolist())
            moves = [{"action": move, "text": text, "probability": chances[move]} for move, text in words.items()]
        else:
            words, value = {action: game.rules.action_names()[action]}, None
            moves = [{"action": action, "text": words[action], "probability": 1.0}]
        if self._request.move_values:
            self._add_values(moves, seen)
        return {
            "action": action,
            "text": words[action],
            "moves": moves,
            "value": value,
            "assumed": self._assumed,
            "warnings": self._warnings(),
        }

    def _add_values(self, moves: list[Json], seen: Observation) -> None:
        if self._reading.only_action is not None:  # Our rules have no such step, so it cannot be played out.
            moves[0]["value"] = None
            return
        values = self._bot.network.move_values(seen, self._request.seed)
        for move in moves:
            move["value"] = float(values[move["action"]])

    def _bind(self) -> Bot:
        request, rules = self._request, self._reading.game.rules
        if request.simulations is not None and not self._served.bot(request.policy, rules).searches:
            raise ValueError(f"simulations: the policy {request.policy!r} does not search")
        return self._served.bot(
            request.policy,
            rules,
            seed=request.seed,
            skill=request.skill,
            simulations=request.simulations,
            deterministic=request.deterministic,
        )

    def _warnings(self) -> list[str]:
        request, bot = self._request, self._bot
        # A misfit starts with the bot's own name, which may be a path.
        warnings = [request.policy + misfit.removeprefix(bot.name) for misfit in bot.misfits]
        if request.deterministic and (bot.searches or bot.policy is RANDOM):
            warnings.append(f"deterministic: it has no effect on {request.policy}; a seed repeats its moves")
        if request.history and not bot.has_memory:
            warnings.append(f"history: it has no effect on {request.policy}, which has no memory")
        return warnings

    def _remember(self, check_cancelled: CancelCheck) -> Memory | None:
        """What the bot would remember if it had sat through the history."""
        if not self._has_history:
            return None
        moves = read_history(self._roster, self._served, self._request.history, self._reading, check_cancelled)
        for number, (reading, _) in enumerate(moves):
            self._assumed += [f"history[{number}].{sentence}" for sentence in reading.assumed]
        return remember(self._bot, moves, check_cancelled)


def _decide(bot: Bot, seen: Observation, memory: Memory | None) -> tuple[int, list[float], float | None]:
    """The move, each action's probability, and the value. A search's last two are those of its network."""
    network, mask = bot.network, seen["action_mask"]
    if network is None:
        action = bot.act(seen)
        weights = mask if bot.policy is RANDOM else np.arange(len(mask)) == action
        return action, (weights / weights.sum()).tolist(), None
    if bot.searches:
        logits, value = _run(network, seen, None)
        action = bot.act(seen) if memory is None else bot.act(seen, memory)[0]
    else:
        logits, value = _run(network, seen, memory)
        action = network.pick(logits).item()
    is_greedy = network.file.is_deterministic and network.deterministic
    return action, network.dial.move_chances(logits, bot.skill, is_greedy)[0].tolist(), value


def _run(network: NetworkBot, seen: Observation, memory: Floats | None) -> tuple[Floats, float | None]:
    """The logits, as a batch of one, and the value."""
    outputs = ("logits", "value") if network.has_value else ("logits",)
    rows = None if memory is None else memory[None]
    logits, *values = network.file.run(seen["observation"][None], seen["action_mask"][None], *outputs, memory=rows)
    return logits, values[0].item() if values else None
