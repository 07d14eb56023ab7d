"""Whom the learner plays: itself, its earlier versions, and any other bots, each in a share of the games."""

import copy
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from torch import nn

from fridgefeast_env.bots.base import Bot
from fridgefeast_env.bots.batch_driver import LEARNER
from fridgefeast_env.bots.opponents import Opponent, bind_opponents
from fridgefeast_env.core import states
from fridgefeast_env.core.card_sets import CardSets, as_sets
from fridgefeast_env.core.contract import Json, Ruleset
from fridgefeast_env.core.simulator import Simulator
from fridgefeast_env.engine.arrays import Doubles, Flags, Floats, Ints, Masks, Records
from fridgefeast_env.envs.opponent_batch import OpponentBatch
from fridgefeast_env.envs.referee import Referee
from fridgefeast_env.envs.seating import Seating
from fridgefeast_env.io.checks import fold, within

from .networks.bot import TorchBot
from .run.settings import Settings
from .run.user_code import announce, bot_called

PAST_VERSIONS = 3
ERRATIC_MISTAKES = 0.25
LARGEST_MARGIN = 8  # in typical margins


class LeagueStep(NamedTuple):
    """What `LeagueGames` returns, as NumPy arrays. A game that has ended is dealt again in the same step.

    Attributes:
        observation: (games, size), of the learner's seat that is now to move. After an ending it is the new game's.
            In compact games it is uint8, (games, compact_size).
        action_mask: (games, actions), likewise.
        player: (games,), that seat.
        done: (games,), whether this step ended the game.
        rewards: (games, seats), every seat's reward for a game that has ended, and else 0.
        outcomes: (games, seats, 2), the reward's two terms before `margin_weight`: the win, and the margin.
        scores: (games, seats), the points in the game that was stepped.
    """

    observation: NDArray[Any]
    action_mask: Masks
    player: Ints
    done: Flags
    rewards: Floats
    outcomes: Floats
    scores: NDArray[np.int32]


class LeagueGames:
    """Games against the league, made by `League.games`. The bots move by themselves, so each waits for the learner.

    In a game of self-play the learner has every seat, so a game's `player` changes from step to step.
    """

    def __init__(self, table: OpponentBatch, margin_weight: float) -> None:
        self.rules = table.rules
        self._table = table
        self._weights = np.array([1, margin_weight], np.float32)
        self._referee = Referee("raise")
        self._masks: Masks | None = None

    def __len__(self) -> int:
        return len(self._table.rows)

    @property
    def card_set(self) -> Ints:
        """Each game's place in the run's list of card sets, (games,)."""
        return self._table.in_play.numbers.copy()

    def cards_of(self, number: int) -> Json:
        """The card set at that place, as a mapping."""
        return self._table.in_play.sets.cards_of(number)

    def reset(self) -> LeagueStep:
        """Deal every game afresh."""
        self._table.deal(self._table.rows)
        return self._report()

    def step(self, actions: ArrayLike) -> LeagueStep:
        """Play one action in each game, (games,), and then the bots' replies. An illegal one raises ValueError."""
        self._table.step(self._table.rows, self._referee.check(actions, self._legal()))
        return self._report()

    def simulator(self) -> Simulator:
        """Copies of the games as they stand, secrets included, in which to try moves. No bot moves in them."""
        self._legal()
        if self._table.in_play.sets.count > 1:
            raise ValueError("a simulator's games share one card set, and this run has a list of them")
        return Simulator(self.rules, states.select(self._table.states, self._table.rows))

    def _legal(self) -> Masks:
        if self._masks is None:
            raise RuntimeError("call reset() first")
        return self._masks

    def _report(self) -> LeagueStep:
        table = self._table
        done = table.is_over()
        ended = np.flatnonzero(done)
        scores = table.states["score"][:, : self.rules.seats].astype(np.int32)
        found = np.zeros((*scores.shape, 2), np.float32)
        numbers = table.in_play.numbers[ended]
        for number in set(numbers.tolist()):
            rows = ended[numbers == number]
            found[rows] = outcomes(table.in_play.sets[number], states.select(table.states, rows))
        table.deal(ended)
        seen = table.observe()
        self._masks = seen["action_mask"].copy()  # The learner may write to its own.
        player = table.states["player"].astype(np.int64)
        return LeagueStep(seen["observation"], seen["action_mask"], player, done, found @ self._weights, found, scores)


class _Shares(Seating):
    """One kind of opponent fills a game's other seats, so that a share is a share of games."""

    def __init__(self, rules: Ruleset, bots: list[Opponent], shares: dict[int, float]) -> None:
        super().__init__(rules, bots)
        self._choices = np.array(list(shares))
        self._thresholds = np.cumsum(list(shares.values()))[:-1] / sum(shares.values())

    def choose_bots(self, chances: Doubles) -> Ints:
        chosen = self._choices[np.searchsorted(self._thresholds, chances[:, :1], side="right")]
        return chosen.repeat(chances.shape[1], axis=1)


class League:
    """A run's opponents, as the setting `opponents` lists them. The run makes it, and gives it to the learner.

    Attributes:
        rules: The game with its options, and with the first card set if the run has a list of them.
    """

    def __init__(
        self,
        rules: Ruleset | CardSets,
        settings: Settings,
        network: nn.Module,
        objects: Mapping[str, object] | None = None,
    ) -> None:
        self.objects = objects or {}  # the bots that `train` was given as themselves, by their names in the settings
        self.sets = as_sets(rules)
        self.rules = self.sets.rules
        self.specialists: set[str] = set()  # the opponents whose policy files know one card set only
        self.has_new_values = False  # whether the network has just copied a bot's moves, and knows no values
        self.snapshots = 0
        self._settings = settings
        self._past = [copy.deepcopy(network).requires_grad_(False).eval() for _ in range(PAST_VERSIONS)]
        self._bots: list[Opponent] = []
        self._shares: dict[int, float] = {}  # by place in `_bots`, or LEARNER
        largest = max(settings.opponents.values())
        for name, share in settings.opponents.items():
            if fold(name) == "self":
                self._shares[LEARNER] = self._shares.get(LEARNER, 0) + share / largest
                continue
            with within("opponents"):
                bots = bind_opponents(self._bots_called(name), self.sets)
            for bot in bots:
                self._shares[len(self._bots)] = share / largest / len(bots)
                self._bots.append(bot)

    def _bots_called(self, name: str) -> list[Bot]:
        if fold(name) == "past":
            return [TorchBot(self.rules, name, network) for network in self._past]
        if fold(name) == "erratic":
            return [TorchBot(self.rules, name, self._past[0], ERRATIC_MISTAKES)]
        announce(name, "opponents")
        bot = bot_called(name, self.rules, self.objects, warn=False)
        if bot.network and not bot.network.reads_cards:
            self.specialists.add(name)
        return [bot]

    def games(self, count: int, seed: int | None = None, *, compact: bool = False) -> LeagueGames:
        """Make games against the league, under the run's `random_openings` and `margin_weight`.

        Args:
            count: How many are played at once.
            seed: It decides the deals, the opponents and their random choices.
            compact: Give observations as uint8, about a byte for each value. `rules.layout.expand` gives the float32.
        """
        seating = _Shares(self.rules, self._bots, self._shares)
        table = OpponentBatch(self.sets, count, seating, "win", self._settings.random_openings, compact)
        table.seed(seed)
        return LeagueGames(table, self._settings.margin_weight)

    def remember(self, network: nn.Module) -> None:
        """Keep the network as a past version, as the run does. Each place is renewed a fourth as often as the last."""
        for place, version in enumerate(self._past):
            if self.snapshots % 4**place == 0:
                version.load_state_dict(network.state_dict())
        self.snapshots += 1

    def state_dict(self) -> dict[str, Any]:
        return {"snapshots": self.snapshots, "past": [network.state_dict() for network in self._past]}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self.snapshots = state["snapshots"]
        for network, weights in zip(self._past, state["past"], strict=True):
            network.load_state_dict(weights)


def outcomes(rules: Ruleset, finished: Records) -> Floats:
    """(games, seats, 2): the reward for the win, and the margin in typical margins."""
    found = states.results(rules, finished)
    wins = (found.shares * rules.seats - 1) / (rules.seats - 1)
    margins = np.clip(found.margins / rules.typical_margin, -LARGEST_MARGIN, LARGEST_MARGIN)
    return np.stack([wins, margins], axis=2, dtype=np.float32)
