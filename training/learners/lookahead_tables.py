"""The tables that `lookahead` learns from: one with the run's own rules, or many with different card sets."""

import itertools
from dataclasses import dataclass

import numpy as np

from fridgefeast_env.core import seeds
from fridgefeast_env.core.abilities import require_ability
from fridgefeast_env.core.card_inputs import HasCardInputs
from fridgefeast_env.core.contract import Json, Ruleset
from fridgefeast_env.core.seeds import Stream

from ..league import League
from ..networks.any_cards import AnyCardsNetwork
from ..networks.network import Network
from ..run.settings import Settings
from .lookahead_rollouts import Rollouts

TABLES_FOR_A_LIST = 12  # when the run's cards are a list, and `card_sets` gives no number
PLAYER_SHARES = {2: 0.4, 3: 0.3, 4: 0.3}
GAMES_A_PLACE = 1.2, 3.0  # A table is replaced when its places have, on average, ended a number of games in here.


@dataclass
class Table:
    rollouts: Rollouts
    student: Network  # fitted to this table's rules
    games: float = np.inf  # that it is to play


class OneTable:
    """All games have the run's rules."""

    def __init__(self, network: Network, student: Network, league: League, settings: Settings, seed: int) -> None:
        self._table = Table(Rollouts(league.games(settings.envs, seed, compact=True), network, settings), student)

    def for_next_update(self) -> list[Table]:
        return [self._table]


class ManyTables:
    """The games are split among tables, each with one card set and one kind of opponent, which keeps batches large.

    The run's own sets take turns. With `card_sets`, most tables have a random set instead, and all draw their players.
    """

    def __init__(self, network: Network, student: Network, league: League, settings: Settings, seed: int) -> None:
        if settings.card_sets and not isinstance(network, AnyCardsNetwork):
            raise ValueError("card_sets: only a network with any_cards = true can learn from many card sets")
        if settings.card_sets > settings.envs:
            raise ValueError(f"card_sets: {settings.card_sets} sets need as many envs, not {settings.envs}")
        self._network = network
        self._student = student
        self._settings = settings
        self._count = settings.card_sets or min(TABLES_FOR_A_LIST, settings.envs)
        self._objects = league.objects
        self._own_sets = itertools.cycle([league.sets[number] for number in range(league.sets.count)])
        self._generator = seeds.generator(seed, Stream.TRAINING)
        self._for_any_cards = {
            name: share for name, share in settings.opponents.items() if name not in league.specialists
        }
        if settings.card_sets:
            self._check_opponents(league.rules)
        self._tables = [self._new_table(place) for place in range(self._count)]

    def for_next_update(self) -> list[Table]:
        for place, table in enumerate(self._tables):
            if table.rollouts.games_ended >= table.games:
                self._tables[place] = self._new_table(place)
        return self._tables

    def _check_opponents(self, rules: Ruleset) -> None:
        """One that cannot play at some table is refused now, and not when it is first drawn."""
        if not any(self._for_any_cards.values()):
            raise ValueError("opponents: with card_sets, at least one must play any cards, as self and greedy do")
        for players, name in itertools.product(PLAYER_SHARES, self._settings.opponents):
            self._league(_with_players(rules, players), name)

    def _new_table(self, place: int) -> Table:
        settings, generator = self._settings, self._generator
        has_own_cards = not settings.card_sets or place + 1 <= settings.card_sets * settings.own_cards
        rules = next(self._own_sets)
        if settings.card_sets:
            rules = _with_players(rules, int(generator.choice(list(PLAYER_SHARES), p=list(PLAYER_SHARES.values()))))
        if not has_own_cards:
            rules = self._with_random_cards(rules)
        opponents = settings.opponents if has_own_cards else self._for_any_cards
        shares = np.array(list(opponents.values()))
        league = self._league(rules, str(generator.choice(list(opponents), p=shares / shares.sum())))
        count = len(range(place, settings.envs, self._count))
        games = league.games(count, int(generator.integers(1 << 32)), compact=True)
        rollouts = Rollouts(games, self._network.for_rules(rules), settings)
        return Table(rollouts, self._student.for_rules(rules), count * generator.uniform(*GAMES_A_PLACE))

    def _league(self, rules: Ruleset, opponent: str) -> League:
        """Its `past` is the network as it was when the table was laid."""
        settings = self._settings.model_copy(update={"opponents": {opponent: 1.0}})
        return League(rules, settings, self._network.for_rules(rules), self._objects)

    def _with_random_cards(self, rules: Ruleset) -> Ruleset:
        drawn = require_ability(rules, HasCardInputs).training_options(self._generator)
        return type(rules).create(**rules.keywords() | drawn)


def _with_players(rules: Ruleset, players: int) -> Ruleset:
    keywords: Json = rules.keywords() | {"num_players": players, "first_player": 0}
    return type(rules).create(**keywords)
