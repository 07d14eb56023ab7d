"""The games as OpenSpiel registers and loads them."""

from collections.abc import Mapping
from typing import ClassVar

import pyspiel

from ..core import registry
from ..core.contract import Json, Ruleset
from ..core.game import Game
from ..engine.outcome import REWARDS
from ..envs.entry import load_game
from ..io.checks import fold, unknown
from .observers import InformationStateObserver, ObservationObserver
from .state import BYTE_VALUES, NO_TENSOR, SEED_BYTES, SpielState

Parameters = Mapping[str, int | bool | str]

# A parameter has one type, so these stand for first_player="random" and cards=None.
RANDOM_FIRST_PLAYER = -1
STANDARD_CARDS = "standard"


class SpielGame(pyspiel.Game):
    name: ClassVar[str]
    rounds_option: ClassVar[str]  # the option that limits the rounds
    longest_turn: ClassVar[int]  # the most decisions in a turn, with any cards

    def __init__(self, parameters: Parameters) -> None:
        name = self.name
        self.parameters = _defaults(name) | dict(parameters)
        self.reward = fold(str(self.parameters["reward"]))
        if self.reward not in REWARDS:
            raise unknown("reward", self.reward, REWARDS)
        self.rules = registry.ruleset(name, **_options(self.parameters))
        self.entry = load_game(name)
        # The cards are read once, and not again for each deal.
        self.options: Json = self.rules.options.model_dump() | {"cards": self.rules.cards}
        self._action_names = self.rules.action_names()
        longest_game = self.options[self.rounds_option] * self.rules.seats * self.longest_turn
        info = _game_info(self.rules, self.reward, longest_game)
        super().__init__(_game_type(name, self.reward), info, self.parameters)

    def deal(self, seed: int) -> Game:
        return self.entry.new_game(seed, **self.options)

    def new_initial_state(self, position: str | None = None) -> SpielState:
        if position is not None:
            raise ValueError("these games start only from the deal")
        return SpielState(self)

    def max_chance_nodes_in_history(self) -> int:
        return SEED_BYTES

    def action_to_string(self, player: int, action: int) -> str:
        if player == pyspiel.PlayerId.CHANCE:
            return f"seed byte {action}"
        if not 0 <= action < len(self._action_names):
            raise ValueError(f"an action is from 0 to {len(self._action_names) - 1}, not {action}")
        return self._action_names[action]

    def information_state_tensor_size(self) -> int:
        raise ValueError(NO_TENSOR)

    def information_state_tensor_shape(self) -> list[int]:
        raise ValueError(NO_TENSOR)

    def make_py_observer(
        self, iig_obs_type: "pyspiel.IIGObservationType | Parameters | None" = None, params: Parameters | None = None
    ) -> ObservationObserver | InformationStateObserver:
        if isinstance(iig_obs_type, Mapping):  # Where no type is asked for, OpenSpiel passes the parameters first.
            return self.make_py_observer(None, iig_obs_type)
        if params:
            raise ValueError(f"these games' observers take no parameters, not {dict(params)}")
        if iig_obs_type is None:
            return ObservationObserver(self.rules.layout)
        if not iig_obs_type.public_info or iig_obs_type.private_info != pyspiel.PrivateInfoType.SINGLE_PLAYER:
            raise ValueError("these games' observers show one seat's public and private information together")
        return InformationStateObserver() if iig_obs_type.perfect_recall else ObservationObserver(self.rules.layout)

    def __reduce__(self) -> tuple[type["SpielGame"], tuple[Parameters]]:
        """OpenSpiel's own pickling would lose the attributes."""
        return type(self), (self.parameters,)


class FridgeFeastGame(SpielGame):
    name = "fridge_feast"
    rounds_option = "max_rounds"
    longest_turn = 1 + 1 + 8  # take, cook, and choose a side for each need


class LocalFoodsGame(SpielGame):
    name = "local_foods"
    rounds_option = "days"
    longest_turn = 2 * (2 * 7 + 1) + 1 + 12 * 6 + 1  # two meals, the trip, a whole store's stock, and leaving


GAMES = (FridgeFeastGame, LocalFoodsGame)


def register_games() -> None:
    # Only a class will do. OpenSpiel lets go of it after Python has shut down, and freeing a function then would abort.
    for game in GAMES:
        pyspiel.register_game(_game_type(game.name, "win"), game)


def _defaults(name: str) -> dict[str, int | bool | str]:
    options = registry.ruleset_type(name).options_model().model_dump()
    options["players"] = options.pop("num_players")
    return options | {"cards": STANDARD_CARDS, "reward": "win"}


def _options(parameters: Parameters) -> Json:
    """OpenSpiel's parameters as the game's own options."""
    options: Json = dict(parameters)
    del options["reward"]
    options["num_players"] = options.pop("players")
    if options["first_player"] == RANDOM_FIRST_PLAYER:
        options["first_player"] = "random"
    if options["cards"] == STANDARD_CARDS:
        del options["cards"]
    return options


def _game_type(name: str, reward: str) -> pyspiel.GameType:
    kind = registry.ruleset_type(name)
    types = pyspiel.GameType
    return types(
        short_name=name,
        long_name=kind.title,
        dynamics=types.Dynamics.SEQUENTIAL,
        # The seed is drawn at chance nodes, so a history fixes its game. OpenSpiel could not serialise a Python game
        # that was SAMPLED_STOCHASTIC, and an algorithm's own seed would not fix the deals.
        chance_mode=types.ChanceMode.EXPLICIT_STOCHASTIC,
        information=types.Information.IMPERFECT_INFORMATION,  # That seed is a secret, even where nothing else is.
        utility=types.Utility.GENERAL_SUM if reward == "score" else types.Utility.ZERO_SUM,
        reward_model=types.RewardModel.REWARDS if reward == "score" else types.RewardModel.TERMINAL,
        max_num_players=max(kind.player_counts),
        min_num_players=min(kind.player_counts),
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=_defaults(name),
    )


def _game_info(rules: Ruleset, reward: str, longest_game: int) -> pyspiel.GameInfo:
    lowest = float(rules.tables[0]["lowest_score"])
    highest = float(rules.tables[0]["highest_score"])
    widest_margin = highest - lowest + 1  # A seat that is out counts as a point below the last.
    bounds = {"score": (lowest, highest), "margin": (-widest_margin, widest_margin)}
    min_utility, max_utility = bounds.get(reward, (-1.0, 1.0))
    return pyspiel.GameInfo(
        num_distinct_actions=rules.num_actions,
        max_chance_outcomes=BYTE_VALUES,
        num_players=rules.seats,
        min_utility=min_utility,
        max_utility=max_utility,
        utility_sum=None if reward == "score" else 0.0,
        max_game_length=longest_game,
    )
