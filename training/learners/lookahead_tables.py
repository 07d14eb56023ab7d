"""The tables that `lookahead` learns from: one with the run's own rules, or many with random card sets."""

from dataclasses import dataclass

import numpy as np

from fridgefeast_env.core import seeds
from fridgefeast_env.core.contract import Json, Ruleset
from fridgefeast_env.core.lots import FIRST_TRAINING_SEED
from fridgefeast_env.core.seeds import Stream

from ..league import League
from ..networks.any_cards import AnyCardsNetwork
from ..networks.network import Network
from ..settings import Settings
from .lookahead_rollouts import Rollouts

OWN_CARDS_SHARE = 1 / 3  # of the tables, at most
PLAYER_SHARES = {2: 0.4, 3: 0.3, 4: 0.3}
OPTION_OFF_CHANCE = 0.15  # for each option that is on or off
DECISIONS_A_GAME_PLACE = 150, 400  # A table is replaced when each of its places has made a number of decisions in here.
CARD_SEEDS = FIRST_TRAINING_SEED, 1 << 62


@dataclass
class Table:
    rollouts: Rollouts
    student: Network  # fitted to this table's rules
    updates_left: float = np.inf


class OneTable:
    """All games have the run's rules."""

    def __init__(self, network: Network, student: Network, league: League, settings: Settings, seed: int) -> None:
        self._table = Table(Rollouts(league.games(settings.envs, seed), network, settings), student)

    def for_next_update(self) -> list[Table]:
        return [self._table]


class RandomTables:
    """The games are split among `card_sets` tables, each with its own cards, players, options and kind of opponent.

    A network is run on one table's games at a time, so one kind of opponent for each keeps its batches large.
    """

    def __init__(self, network: Network, student: Network, league: League, settings: Settings, seed: int) -> None:
        if not isinstance(network, AnyCardsNetwork) or not isinstance(student, AnyCardsNetwork):
            raise ValueError("card_sets: only a network with any_cards = true can learn from many card sets")
        if settings.card_sets > settings.envs:
            raise ValueError(f"card_sets: {settings.card_sets} sets need as many envs, not {settings.envs}")
        self._network = network
        self._student = student
        self._rules = league.rules
        self._settings = settings
        self._generator = seeds.generator(seed, Stream.TRAINING)
        for name in settings.opponents:  # One that cannot play other cards is refused now, not when it is first drawn.
            self._league(self._random_rules(has_own_cards=False), name)
        self._tables = [self._new_table(place) for place in range(settings.card_sets)]

    def for_next_update(self) -> list[Table]:
        for place, table in enumerate(self._tables):
            if table.updates_left <= 0:
                self._tables[place] = self._new_table(place)
            self._tables[place].updates_left -= 1
        return self._tables

    def _new_table(self, place: int) -> Table:
        settings, generator = self._settings, self._generator
        rules = self._random_rules(has_own_cards=place + 1 <= settings.card_sets * OWN_CARDS_SHARE)
        shares = np.array(list(settings.opponents.values()))
        league = self._league(rules, str(generator.choice(list(settings.opponents), p=shares / shares.sum())))
        count = len(range(place, settings.envs, settings.card_sets))
        games = league.games(count, int(generator.integers(1 << 32)))
        rollouts = Rollouts(games, self._network.for_rules(rules), settings)
        updates = generator.uniform(*DECISIONS_A_GAME_PLACE) / settings.rollout
        return Table(rollouts, self._student.for_rules(rules), updates)

    def _league(self, rules: Ruleset, opponent: str) -> League:
        """Its `past` is the network as it was when the table was laid."""
        settings = self._settings.model_copy(update={"opponents": {opponent: 1.0}})
        return League(rules, settings, self._network.for_rules(rules))

    def _random_rules(self, has_own_cards: bool) -> Ruleset:
        generator = self._generator
        players = int(generator.choice(list(PLAYER_SHARES), p=list(PLAYER_SHARES.values())))
        keywords: Json = self._rules.keywords() | {"num_players": players, "first_player": 0}
        if not has_own_cards:
            switches = [name for name, value in keywords.items() if isinstance(value, bool)]
            keywords |= {name: bool(generator.random() >= OPTION_OFF_CHANCE) for name in switches}
            keywords["cards"] = f"random:{generator.integers(*CARD_SEEDS)}"
        return type(self._rules).create(**keywords)
