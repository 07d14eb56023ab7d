"""The Gymnasium environment: one learner against bots."""

from typing import Any

import gymnasium
import numpy as np

from ..bots.base import Bot
from ..bots.batch_driver import LEARNER
from ..bots.game_driver import GameDriver
from ..bots.opponents import Opponents, bind_opponents
from ..core import registry
from ..core.card_sets import read_sets
from ..core.contract import Json
from ..core.game import Game
from ..core.hook import Hook
from ..core.states import Observation
from ..engine.arrays import Flags, Floats
from ..engine.outcome import SCORE
from ..io.checks import true_or_false
from . import rendering, starts
from .dealing import ENDED_FROM_POSITION, MAX_DEALS, NEVER_MOVES, Dealer
from .referee import Referee
from .rewards import LosingStreaks, checked_scale, reward_number
from .seating import Seating
from .spaces import observation_box
from .starts import ResetOptions, Start

Info = dict[str, Any]
NO_RANK = -1


class SingleEnv(gymnasium.Env[Floats, int | np.integer]):
    """A step is one decision of the learner's, and then the opponents' until it is the learner's turn again.

    Args:
        game: A registered game. The Gymnasium id sets it.
        opponents: A bot's name, a policy's path or a bot; or a list of them, from which each seat draws at each deal.
        seat: The learner's seat. By default it is drawn at each deal.
        reward: `"win"`, `"rank"`, `"margin"` or `"score"`.
        reward_scale: Every reward is multiplied by this. `"auto"` brings rewards in points near 1, and leaves the rest.
        illegal_action: `"forfeit"` or `"raise"`.
        render_mode: `"ansi"`, `"human"` or `"rgb_array"`.
        compact: Give observations as uint8, about a byte for each value. The layout's `expand` gives the float32.
        **options: `num_players`, `cards`, `first_player` and the game's own. `cards` may be a list of sets with one
            layout, or a function from a number to a set; each deal then draws a set.
    """

    metadata = {"render_modes": rendering.RENDER_MODES, "render_fps": rendering.RENDER_FPS}  # noqa: RUF012
    seat: int  # the learner's, in the game in progress
    card_set: int  # the number of that game's cards
    hook: Hook | None = None

    def __init__(
        self,
        game: str = registry.DEFAULT_GAME,
        *,
        opponents: Opponents = "greedy",
        seat: int | None = None,
        reward: str = "win",
        reward_scale: float | str = 1.0,
        illegal_action: str = "forfeit",
        render_mode: str | None = None,
        compact: bool = False,
        **options: object,
    ) -> None:
        self._sets = read_sets(registry.ruleset_type(game), options)
        self.rules = rules = self._sets.rules  # with the first card set, if there are many
        self.observation_space = observation_box(rules, compact)
        self.action_space = gymnasium.spaces.Discrete(rules.num_actions)
        self.metadata = self.metadata | {"render_modes": rendering.render_modes(rules)}
        self.render_mode = rendering.render_mode_of(rules, render_mode)
        self._reward = reward_number(reward)
        self._reward_scale = checked_scale(reward_scale, reward, rules)
        self._referee = Referee(illegal_action)
        self._dealer = Dealer(self._sets)
        self._seating = Seating(rules, bind_opponents(opponents, self._sets), seat)
        self._streaks = LosingStreaks(reward, 1)
        self._game: Game | None = None
        self._paid = 0.0
        self._compact = true_or_false(compact, "compact")

    @property
    def game(self) -> Game:
        """The game in progress, with its secrets."""
        game = self._dealt()
        if self.hook:
            self.hook.on_secrets("game")
        return game

    def reset(self, *, seed: int | None = None, options: ResetOptions | None = None) -> tuple[Floats, Info]:
        """Begin a game, and let the opponents move until it is the learner's turn.

        Args:
            seed: Fixes the deals, the seats and the opponents' choices from here on.
            options: `position`, `first_player`, `seat` and `card_set`, each for this game only.

        Returns:
            The observation, and an `info` that has the same keys at every step: `action_mask`, `seat`, `score`, `rank`
            (-1 until the game ends) and `forfeit`; with many card sets, also `card_set`.
        """
        start = starts.read_start(self._sets, starts.known_options(options, starts.LEARNER_OPTIONS))
        if seed is not None or self._game is None:
            self._seating.seed(seed)
        super().reset(seed=None if seed is None else int(seed))
        self._begin(seed, start)
        if self.hook and start.position is not None:
            self.hook.on_secrets("position")
        return self._reply(self._dealt())

    def step(self, action: int | np.integer) -> tuple[Floats, float, bool, bool, Info]:
        """Play the learner's move and the opponents' replies."""
        game = self._dealt()
        if game.is_over:
            raise gymnasium.error.ResetNeeded("the game is over; call reset()")
        if not self._driver.try_step(action):
            self._referee.object_to(game.refusal(action))
            game.forfeit()
        self._driver.let_bots_move()
        observation, info = self._reply(game)
        paid_before = self._paid
        if game.is_over or self._reward == SCORE:
            self._paid = game.paid(self._reward)[self.seat]
        if game.is_over and not info["forfeit"]:
            self._streaks.note(0, info["rank"])
        if self.hook:
            self.hook.on_steps(1, info["forfeit"])
        return observation, (self._paid - paid_before) * self._reward_scale, game.is_over, False, info

    def set_opponents(self, opponents: Opponents) -> None:
        """Play against other bots from the next deal. The game in progress keeps those that it has.

        Args:
            opponents: As when the env is made.
        """
        if self.hook:
            self.hook.on_new_opponents()
        self._seating.change_bots(bind_opponents(opponents, self._sets, self._seating.bots))

    def cards_of(self, card_set: int) -> Json:
        """The cards of the set with this number, as a mapping that `cards=` takes."""
        return self._sets.cards_of(card_set)

    def action_masks(self) -> Flags:
        """Which actions are legal, (actions,). MaskablePPO calls this."""
        self._dealt()
        return self._mask.copy()

    def render(self) -> rendering.Frame:  # type: ignore[override]
        """Show what the learner can see."""
        return rendering.render(self._dealt(), self.seat, self.render_mode)

    def _dealt(self) -> Game:
        if self._game is None:
            raise gymnasium.error.ResetNeeded("call reset() first")
        return self._game

    def _begin(self, seed: int | None, start: Start) -> None:
        """Deal until the learner gets a move. Only then is the last game replaced."""
        for _ in range(MAX_DEALS):
            game = self._dealer.deal(seed, start)
            players = self._seating.draw(1, start)[0].tolist()
            bots = {seat: self._bot(number, game) for seat, number in enumerate(players) if number != LEARNER}
            seat = players.index(LEARNER)
            points = game.paid(SCORE)[seat] if self._reward == SCORE else 0.0
            driver = GameDriver(game, bots)
            driver.let_bots_move()
            if not game.is_over:
                self._game = game
                self._driver = driver
                self._paid = points  # Those that the seat starts with are not earned.
                self.seat = seat
                self.card_set = self._dealer.card_set
                return
            if start.position is not None:
                raise ValueError(ENDED_FROM_POSITION)
            seed = None
        raise ValueError(NEVER_MOVES)

    def _bot(self, number: int, game: Game) -> Bot:
        """One of the seating's bots, for the game that was just dealt."""
        opponent = self._seating.bots[number]
        opponent.keep_only([self._dealer.card_set])
        return opponent.for_set(self._dealer.card_set, game.rules)

    def _observe(self, game: Game) -> Observation:
        seen = game.observe(self.seat)
        if self.hook:
            seats = np.array(self.seat)
            seen["observation"] = self.hook.shown(
                seen["observation"], seats, lambda seat: game.observe(int(seat)), [game.rules]
            )
        if self._compact:
            seen["observation"] = game.rules.layout.compress(seen["observation"])
        return seen

    def _reply(self, game: Game) -> tuple[Floats, Info]:
        seen = self._observe(game)
        is_over = game.is_over
        self._mask = seen["action_mask"].astype(np.bool_)
        info = {
            "action_mask": seen["action_mask"],
            "seat": self.seat,
            "score": game.scores()[self.seat],
            "rank": game.ranks()[self.seat] if is_over else NO_RANK,
            "forfeit": is_over and game.end_reason == "forfeit",
        }
        if self._sets.is_many:
            info["card_set"] = self.card_set
        if self.render_mode == "human":
            self.render()
        return seen["observation"], info
