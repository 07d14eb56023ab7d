"""The PettingZoo AEC environment. It checks the order of calls itself, since wrappers would cost more than a step."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from ..core.card_sets import CardSets
from ..core.contract import Json
from ..core.game import Game
from ..core.hook import Hook
from ..core.states import Observation
from ..engine.arrays import Floats
from ..engine.loops import OVER
from ..engine.outcome import SCORE
from ..io.checks import unknown
from . import rendering, starts
from .dealing import Dealer
from .referee import Referee
from .rewards import reward_number
from .spaces import mask_box, observation_box, state_box
from .starts import ResetOptions


class AECGameEnv(AECEnv):
    """Agents are `player_0`, `player_1` and so on. They all end together, and are never truncated."""

    def __init__(self, sets: CardSets, render_mode: str | None, reward: str, illegal_action: str) -> None:
        super().__init__()
        rules = sets.rules
        self.metadata = {
            "name": f"{rules.name}_v{rules.version}",
            "render_modes": rendering.render_modes(rules),
            "render_fps": rendering.RENDER_FPS,
            "is_parallelizable": False,
        }
        self.render_mode = rendering.render_mode_of(rules, render_mode)
        self.possible_agents = [f"player_{seat}" for seat in range(rules.seats)]
        self.action_spaces = {agent: spaces.Discrete(rules.num_actions) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(observation=observation_box(rules), action_mask=mask_box(rules))
            for agent in self.possible_agents
        }
        self.state_space = state_box(rules)
        self._sets = sets
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self._reward = reward_number(reward)
        self._referee = Referee(illegal_action)
        self._dealer = Dealer(sets)
        self._game: Game | None = None
        self.hook: Hook | None = None

    def observation_space(self, agent: str) -> spaces.Space:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: ResetOptions | None = None) -> None:
        """Begin a game.

        Args:
            seed: Fixes the deals from here on.
            options: `position`, `first_player` and `card_set`, each for this game only.
        """
        start = starts.read_start(self._sets, starts.known_options(options, starts.GAME_OPTIONS))
        self._game = self._dealer.deal(seed, start)
        self._card_set = self._dealer.card_set
        if self.hook and start.position is not None:
            self.hook.on_secrets("position")
        self.agents = list(self.possible_agents)
        self.agent_selection = self.agents[self._game.player]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        if self._sets.is_many:
            self.infos = {agent: {"card_set": self._card_set} for agent in self.agents}
        self._skip_agent_selection = None
        # The points that a seat starts with are not earned.
        self._paid = self._game.paid(SCORE) if self._reward == SCORE else [0.0] * len(self.agents)
        if self.render_mode == "human":
            self.render()

    @property
    def game(self) -> Game:
        """The game in progress, with its secrets."""
        game = self._dealt()
        if self.hook:
            self.hook.on_secrets("game")
        return game

    @property
    def card_set(self) -> int:
        """The number of the card set in play."""
        self._dealt()
        return self._card_set

    def cards_of(self, card_set: int) -> Json:
        """The cards of the set with this number, as a mapping that `cards=` takes."""
        return self._sets.cards_of(card_set)

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:  # type: ignore[override]
        self._dealt()
        while self.agents and max_iter > 0:
            max_iter -= 1
            yield self.agent_selection

    def observe(self, agent: str) -> Observation:
        """What the agent can see: `"observation"`, float32 (size,), and `"action_mask"`, int8 (actions,)."""
        if agent not in self._seats:
            raise unknown("agent", agent, self._seats)
        game = self._game or self._dealt()
        if self.hook and agent != self.agent_selection and not game.is_over:
            self.hook.on_secrets("other seats")
        return game.observe(self._seats[agent])

    def last(self, observe: bool = True) -> tuple[Observation | None, float, bool, bool, dict[str, Any]]:
        """The selected agent's observation, reward since its last move, termination, truncation and `info`."""
        game = self._game or self._dealt()
        agent = self.agent_selection
        if not self.agents:
            raise RuntimeError("the game is over and every agent has left; call reset()")
        observation = game.observe(self._seats[agent]) if observe else None
        return observation, self._cumulative_rewards[agent], self.terminations[agent], False, self.infos[agent]

    def step(self, action: int | np.integer | None) -> None:
        """Play the selected agent's move. Once the game is over, each agent steps with None and leaves."""
        game = self._game or self._dealt()
        if game.mover == OVER:
            self._step_after_the_end(action)
            return
        if not game.try_step(action):
            self._referee.object_to(game.refusal(action))
            game.forfeit()
        if game.mover == OVER or self._reward == SCORE:
            self._pay(game)
        if game.mover == OVER:
            self._end(game)
        else:
            self.agent_selection = self.possible_agents[game.mover]
        if self.render_mode == "human":
            self.render()
        if self.hook:
            self.hook.on_steps(1, game.end_reason == "forfeit")

    def _dealt(self) -> Game:
        if self._game is None:
            raise RuntimeError("call reset() first")
        return self._game

    def _pay(self, game: Game) -> None:
        self._cumulative_rewards[self.agent_selection] = 0.0
        paid = game.paid(self._reward)
        for agent, now, before in zip(self.agents, paid, self._paid, strict=True):
            self.rewards[agent] = now - before
            self._cumulative_rewards[agent] += now - before
        self._paid = paid

    def _end(self, game: Game) -> None:
        self.terminations = dict.fromkeys(self.agents, True)
        if game.end_reason == "forfeit":
            self.infos = {
                agent: self.infos[agent] | {"forfeit": agent == self.agent_selection} for agent in self.agents
            }
        self.agent_selection = self.agents[0]

    def _step_after_the_end(self, action: object) -> None:
        if not self.agents:
            raise RuntimeError("the game is over and every agent has left; call reset()")
        if action is not None:
            raise ValueError("the game is over, so the only legal action is None")
        agent = self.agents.pop(self.agents.index(self.agent_selection))
        del self.terminations[agent], self.truncations[agent], self._cumulative_rewards[agent], self.infos[agent]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        if self.agents:
            self.agent_selection = self.agents[0]

    def state(self) -> Floats:
        """Every seat's observation, joined in seat order: all but the order of the decks."""
        if self.hook:
            self.hook.on_secrets("state")
        return np.concatenate([self.observe(agent)["observation"] for agent in self.possible_agents])

    def render(self) -> rendering.Frame:
        """Show what the seat to move can see."""
        return rendering.render(self._dealt(), self._dealt().player, self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""
