"""The Gymnasium environment: one learner against bots."""

import warnings
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ..bots.batch_driver import LEARNER
from ..bots.game_driver import GameDriver
from ..bots.loading import load_opponents
from ..core import registry
from ..core.game import Game
from ..engine.outcome import MARGIN, SCORE
from . import common
from .table import Seating

HOPELESS_STREAK = 500  # games


class SingleEnv(gymnasium.Env[NDArray[np.float32], Any]):
    """A step is one decision of the learner's, and then the opponents' until it is the learner's turn again."""

    metadata = {"render_modes": common.RENDER_MODES, "render_fps": common.RENDER_FPS}  # noqa: RUF012

    def __init__(
        self,
        game: str = registry.DEFAULT_GAME,
        *,
        opponents: Any = "greedy",
        seat: int | None = None,
        reward: str = "win",
        illegal_action: str = "forfeit",
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        rules = registry.ruleset(game, **options)
        self.observation_space = common.observation_box(rules)
        self.action_space = gymnasium.spaces.Discrete(rules.num_actions)
        self.render_mode = common.render_mode_of(render_mode)
        self._reward = common.reward_number(reward)
        self._referee = common.Referee(illegal_action)
        self._dealer = common.Dealer(rules)
        self._seating = Seating(rules, load_opponents(opponents, rules), seat)
        self._game: Game | None = None
        self._losses_in_a_row = 0

    @property
    def game(self) -> Game:
        if self._game is None:
            raise gymnasium.error.ResetNeeded("call reset() first")
        return self._game

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        first_reset, self._game = self._game is None, self._dealer.deal(seed)
        super().reset(seed=None if seed is None else int(seed))
        if seed is not None or first_reset:
            self._seating.seed(seed)
        players = self._seating.draw(1)[0].tolist()
        self.seat = players.index(LEARNER)
        bots = {seat: self._seating.bots[number] for seat, number in enumerate(players) if number != LEARNER}
        self._driver = GameDriver(self._game, bots)
        self._paid = 0.0
        return self._reply(self._game)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        game = self.game
        if game.is_over:
            raise gymnasium.error.ResetNeeded("the game is over; call reset()")
        if not self._driver.try_step(action):
            self._referee.object_to(game.refusal(action))
            game.forfeit()
        observation, info = self._reply(game)
        before = self._paid
        if game.is_over or self._reward == SCORE:
            self._paid = game.paid(self._reward)[self.seat]
        if game.is_over and self._reward not in (MARGIN, SCORE) and not info["forfeit"]:
            self._note_result(info["rank"] == 0)
        return observation, self._paid - before, game.is_over, False, info

    def _note_result(self, has_won: bool) -> None:
        """A learner that never wins learns first to put off losing, and nothing else would tell its user."""
        self._losses_in_a_row = 0 if has_won else self._losses_in_a_row + 1
        if self._losses_in_a_row == HOPELESS_STREAK:
            advice = "Until it wins some, this reward teaches it little: try reward='margin' or opponents='random'"
            warnings.warn(f"The learner has lost {HOPELESS_STREAK} games in a row. {advice}.", stacklevel=3)

    def _reply(self, game: Game) -> tuple[Any, dict[str, Any]]:
        """Let the opponents move, and say what the learner then sees."""
        self._driver.let_bots_move()
        seen = game.observe(self.seat)
        self._mask = seen["action_mask"].astype(np.bool_)
        info = {"action_mask": seen["action_mask"], "seat": self.seat}
        if game.is_over:
            rank, score = game.ranks()[self.seat], game.scores()[self.seat]
            info |= {"score": score, "rank": rank, "forfeit": game.end_reason == "forfeit"}
        if self.render_mode == "human":
            self.render()
        return seen["observation"], info

    def action_masks(self) -> NDArray[np.bool_]:
        self.game  # noqa: B018
        return self._mask.copy()

    def render(self) -> Any:
        """Show what the learner can see."""
        return common.render(self.game, self.seat, self.render_mode)
