"""A game in progress, as an OpenSpiel state."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import pyspiel

from ..core.contract import Json
from ..core.game import Game
from . import recall

# The engine shuffles with a generator of its own. Chance nodes at the start draw its seed, a byte at a time.
SEED_BYTES = 4
BYTE_VALUES = 256
DEALING = "the cards are not dealt yet"
NO_TENSOR = "these games have no information-state tensor; use the observation tensor"


@dataclass
class Play:
    """A dealt game, and what each seat remembers of it."""

    game: Game
    pasts: list[str]
    scores_before: list[int]  # the last move

    @classmethod
    def starting_at(cls, game: Game) -> "Play":
        return cls(game, [""] * game.num_players, game.scores())

    def step(self, action: int) -> None:
        game = self.game
        is_secret = action in game.rules.secret_actions
        witnesses = [game.player] if is_secret else range(game.num_players)
        seen = {seat: game.observe(seat) for seat in witnesses}
        scores = game.scores()
        game.step(action)
        self.scores_before = scores
        for seat, observation in seen.items():
            self.pasts[seat] = recall.with_move(self.pasts[seat], observation, action)

    def __deepcopy__(self, memo: object) -> "Play":
        return Play(self.game.clone(), list(self.pasts), self.scores_before)


class SpielState(pyspiel.State):
    """OpenSpiel clones a state by copying its attributes, and serialises it by pickling them."""

    def __init__(self, game: pyspiel.Game, play: Play | None = None) -> None:
        super().__init__(game)
        self.seed_bytes = b""
        self.play = play

    @classmethod
    def known_to(cls, game: pyspiel.Game, world: Game, seat: int, past: str) -> "SpielState":
        """A state in the middle of a game, in which only one seat has a past. It has no `history()`."""
        play = Play.starting_at(world)
        play.pasts[seat] = past
        return cls(game, play)

    def current_player(self) -> int:
        if self.play is None:
            return pyspiel.PlayerId.CHANCE
        return pyspiel.PlayerId.TERMINAL if self.play.game.is_over else self.play.game.player

    def is_terminal(self) -> bool:
        return self.play is not None and self.play.game.is_over

    def chance_outcomes(self) -> list[tuple[int, float]]:
        if self.play is not None:
            raise ValueError("this is not a chance node: only the deal is")
        return [(byte, 1 / BYTE_VALUES) for byte in range(BYTE_VALUES)]

    def returns(self) -> list[float]:
        game = self.get_game()
        if self.play is not None and game.reward == "score":
            return [float(score) for score in self.play.game.scores()]
        if self.play is not None and self.play.game.is_over:
            rewards = game.entry.simulator(self.play.game).rewards(game.reward)[0].tolist()
            # In float32, thirds do not sum to 0 as closely as OpenSpiel demands.
            return [float(Fraction(reward).limit_denominator(self.num_players() ** 2)) for reward in rewards]
        return [0.0] * self.num_players()

    def rewards(self) -> list[float]:
        if self.play is None or self.get_game().reward != "score":
            return self.returns()
        return [now - before for now, before in zip(self.returns(), self.play.scores_before, strict=True)]

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "SpielState":
        """A state with the same information state for the player. All that the player cannot see is drawn afresh."""
        if self.play is None:
            state = SpielState(self.get_game())
            for _ in self.seed_bytes:
                state.apply_action(int(sampler() * BYTE_VALUES))
            return state
        world = self.play.game.resample(player, seed=int(sampler() * 2**53))
        return self.known_to(self.get_game(), world, player, self.play.pasts[player])

    def information_state_tensor(self, player: int | None = None) -> list[float]:
        raise ValueError(NO_TENSOR)  # OpenSpiel would give an empty list.

    def _legal_actions(self, player: int) -> list[int]:
        return [] if self.play is None else self.play.game.legal_actions()

    def _apply_action(self, action: int) -> None:
        if self.play is not None:
            self.play.step(action)
            return
        if not 0 <= action < BYTE_VALUES:
            raise ValueError(f"a chance outcome is from 0 to {BYTE_VALUES - 1}, not {action}")
        self.seed_bytes += bytes([action])
        if len(self.seed_bytes) == SEED_BYTES:
            self.play = Play.starting_at(self.get_game().deal(int.from_bytes(self.seed_bytes)))

    def _action_to_string(self, player: int, action: int) -> str:
        return self.get_game().action_to_string(player, action)

    def to_dict(self) -> Json:
        """The whole position, secrets included. A seat's view is its `observation_string`."""
        return {"seed_bytes": list(self.seed_bytes)} if self.play is None else self.play.game.to_dict()

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), ensure_ascii=False)

    def __str__(self) -> str:
        if self.play is None:
            return f"{DEALING}; the seed begins {list(self.seed_bytes)}"
        return self.to_json()
