"""The playing half of `lookahead`: it plays league games, tries moves in a simulator, and works out the targets."""

import functools
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from fridgefeast_env.bots.play_out import play_out
from fridgefeast_env.bots.policy_format import MASKED_LOGIT
from fridgefeast_env.core.abilities import HasAbsurdMoves, require_ability
from fridgefeast_env.core.simulator import Simulator
from fridgefeast_env.engine.arrays import Counts, Floats, Ints

from ..compact import Expander
from ..league import LeagueGames, outcomes
from ..networks.devices import device_of
from ..networks.network import Network, masked
from ..run.settings import Settings
from .advantages import look_back

# The moves to try are drawn from a flatter policy than the move to play, so that neglected ones get a hearing.
TRIAL_SHARPNESS = 0.5
# A search leaves out the moves whose logits are further behind the best. They are too rare to move the policy.
SEARCH_LOGIT_GAP = 6
AFTER_WEIGHT = 0.5  # of the value just after a move in a search's Q-value, beside 1 for that of each later turn
FORECAST_UNIT = 0.6  # in typical margins
ROWS_A_RUN = 512  # Larger batches fall out of the processor's cache.


class Decisions(NamedTuple):
    """Each has the leading axes (steps, games). The first of the moves is the one that was played."""

    before: Tensor  # the observation; this and the next are compact until `Rollouts.expanded`
    after: Tensor  # the mover's observation after its move
    legal: Tensor
    sound: Tensor  # the legal actions that are not absurd
    restraint: Tensor  # the least chance that those should have; 0 unless the run is to `avoid_absurd_moves`
    moves: Tensor
    is_tried: Tensor  # false for a move that is illegal, or that a search leaves out
    q_values: Tensor  # each move's expected reward
    before_targets: Tensor
    after_targets: Tensor


class Rollouts:
    """Collects decisions from one set of compact games, in which `network` plays and values the moves.

    The network's values are those of the result, and then any forecasts of the scores. The result is the win and the
    margin, or for a network with one value, the reward that they add up to.
    """

    def __init__(self, games: LeagueGames, network: Network, settings: Settings) -> None:
        self.rules = games.rules
        self._games = games
        self._network = network
        self._settings = settings
        self._device = device_of(network)
        self._expand = Expander(self.rules.layout)
        self._latest = games.reset()
        self._critic = require_ability(self.rules, HasAbsurdMoves) if settings.avoid_absurd_moves else None
        self.games_ended = 0

        reward_weights = np.array([1, settings.margin_weight], np.float32)
        self._reward_weights = reward_weights
        # (2, result values): from the win and the margin to the network's first values
        self._to_values = np.eye(2, dtype=np.float32) if network.has_margin else reward_weights[:, None]
        self._to_reward = torch.as_tensor(reward_weights if network.has_margin else reward_weights[:1]).to(self._device)
        self._result_values = len(self._to_reward)
        forecasts = network.forecast_discounts * self.rules.seats
        self._discounts = np.array([settings.gamma] * self._result_values + [*forecasts], np.float32)
        self.num_values = len(self._discounts)

        shape = settings.rollout, len(games)
        tried = min(settings.candidates, self.rules.num_actions)
        self._kept = Decisions(
            before=torch.zeros(*shape, self.rules.layout.compact_size, dtype=torch.uint8, device=self._device),
            after=torch.zeros(*shape, self.rules.layout.compact_size, dtype=torch.uint8, device=self._device),
            restraint=torch.zeros(*shape, device=self._device),
            legal=torch.zeros(*shape, self.rules.num_actions, dtype=torch.bool, device=self._device),
            sound=torch.zeros(*shape, self.rules.num_actions, dtype=torch.bool, device=self._device),
            moves=torch.zeros(*shape, tried, dtype=torch.int64, device=self._device),
            is_tried=torch.zeros(*shape, tried, dtype=torch.bool, device=self._device),
            q_values=torch.zeros(*shape, tried, device=self._device),
            before_targets=torch.zeros(*shape, self.num_values, device=self._device),
            after_targets=torch.zeros(*shape, self.num_values, device=self._device),
        )
        self._movers = np.zeros(shape, np.int64)
        self._done = np.zeros(shape, np.bool_)
        self._results = np.zeros((*shape, self.rules.seats, self.num_values), np.float32)  # only where `_done`
        self._earned_before = np.zeros((*shape, self.num_values), np.float32)
        self._earned_after = np.zeros((*shape, self.num_values), np.float32)

    @torch.no_grad()
    def collect(self) -> Decisions:
        """Play one rollout. The next call writes over the tensors that this one returns."""
        player = self._network.frozen()
        for step in range(self._settings.rollout):
            self._decide(player, step)
            self._latest = self._games.step(self._kept.moves[step, :, 0].cpu().numpy())
            done = self._latest.done
            self._done[step] = done
            self.games_ended += int(done.sum())
            self._results[step, done] = self._final_values(self._latest.outcomes[done], self._latest.scores[done])
        self._mix_in_later_values()
        return self._kept

    def expanded(self, batch: Decisions) -> Decisions:
        """Some decisions, on one leading axis, with their observations as the network takes them."""
        after = self._expand(batch.after)[:, : self._network.value_inputs]
        return batch._replace(before=self._take_in(batch.before), after=self._network.take_in(after))

    def _take_in(self, compact: Tensor) -> Tensor:
        return self._network.take_in(self._expand(compact))

    def _decide(self, player: Network, step: int) -> None:
        """Choose a move in each game, and keep what one move's lookahead says of it and of some others."""
        kept = self._kept
        kept.before[step] = torch.from_numpy(self._latest.observation)
        logits = torch.cat([player(self._take_in(piece))[0] for piece in kept.before[step].split(ROWS_A_RUN)])
        self._note_legal_and_sound(step)
        logits = masked(logits, torch.where(kept.restraint[step, :, None] == 1, kept.sound[step], kept.legal[step]))
        kept.moves[step] = self._moves_to_try(logits)
        logits = logits.gather(1, kept.moves[step])
        kept.is_tried[step] = self._are_worth_trying(logits)
        logits = masked(logits, kept.is_tried[step])

        games = self._games.simulator()
        self._movers[step] = self._latest.player
        self._earned_before[step] = self._earned(games.scores(), self._movers[step])
        values = self._try_moves(player, step, games)
        kept.q_values[step] = values[:, :, : self._result_values] @ self._to_reward
        if self._settings.turns_ahead:
            self._search(player, step, games)
        kept.before_targets[step] = (logits.softmax(dim=1).unsqueeze(2) * values).sum(dim=1)
        kept.after_targets[step] = values[:, 0]

    def _note_legal_and_sound(self, step: int) -> None:
        kept = self._kept
        kept.legal[step] = kept.sound[step] = torch.from_numpy(self._latest.action_mask != 0)
        if self._critic is not None:
            absurd = self._critic.absurd_moves(self.rules.layout.expand(self._latest.observation))
            kept.sound[step] &= torch.as_tensor(~absurd.moves, device=self._device)
            kept.restraint[step] = torch.from_numpy(absurd.restraint)

    def _moves_to_try(self, logits: Tensor) -> Tensor:
        gumbel = -torch.rand_like(logits).clamp_(min=1e-20).log_().neg_().log_()
        played = (logits + gumbel).argmax(dim=1, keepdim=True)
        ranking = (logits * TRIAL_SHARPNESS + gumbel).scatter_(1, played, torch.inf)
        return ranking.topk(self._kept.moves.shape[2]).indices

    def _are_worth_trying(self, logits: Tensor) -> Tensor:
        if not self._settings.turns_ahead:
            return logits > MASKED_LOGIT
        is_likely = logits > logits.amax(dim=1, keepdim=True) - SEARCH_LOGIT_GAP
        is_likely[:, 0] = True  # the move that is played
        return is_likely

    def _try_moves(self, player: Network, step: int, games: Simulator) -> Tensor:
        """The mover's values after each move, (games, moves, values)."""
        network, kept = self._network, self._kept
        columns, rows = kept.is_tried[step].T.nonzero(as_tuple=True)  # The played moves come first.
        trials = games.select(rows.cpu().numpy())
        seats = trials.player
        trials.step(kept.moves[step, rows, columns].cpu().numpy())

        seen = torch.as_tensor(trials.observe(seats, compact=True)["observation"], device=self._device)
        earned = self._earned(trials.scores(), seats)
        kept.after[step] = seen[: len(games)]
        self._earned_after[step] = earned[: len(games)]
        pieces = (
            network.take_in_padded(self._expand(run)[:, : network.value_inputs]) for run in seen.split(ROWS_A_RUN)
        )
        found = torch.cat([player.value(piece) for piece in pieces])[: len(trials)]
        found += torch.as_tensor(earned, device=self._device)

        ended = np.flatnonzero(trials.is_over)
        finished = trials.select(ended)
        results = self._final_values(outcomes(self.rules, finished.records), finished.scores())
        found[ended] = torch.as_tensor(results[np.arange(len(ended)), seats[ended]], device=self._device)
        values = found.new_zeros(*kept.moves.shape[1:], self.num_values)
        values[rows, columns] = found
        return values

    def _search(self, player: Network, step: int, games: Simulator) -> None:
        """Where there are moves to compare, mix the values of the mover's later turns into their Q-values."""
        kept, turns = self._kept, self._settings.turns_ahead
        has_choice = kept.is_tried[step].sum(dim=1, keepdim=True) > 1
        rows, columns = (kept.is_tried[step] & has_choice).nonzero(as_tuple=True)
        moves = kept.moves[step, rows, columns].cpu().numpy()
        judge = functools.partial(self._judge, player)
        later = play_out(games.select(rows.cpu().numpy()), moves, judge, turns, self._rewards)
        after = kept.q_values[step, rows, columns]
        kept.q_values[step, rows, columns] = after.lerp(after.new_tensor(later), turns / (turns + AFTER_WEIGHT))

    def _judge(self, player: Network, games: Simulator) -> tuple[Ints, Floats]:
        seen = games.observe()
        masks = torch.as_tensor(seen["action_mask"], device=self._device)
        logits, values = player(self._network.take_in_padded(seen["observation"]))
        rewards = values[: len(masks), : self._result_values] @ self._to_reward
        return masked(logits[: len(masks)], masks).cpu().numpy().argmax(axis=1), rewards.cpu().numpy()

    def _rewards(self, finished: Simulator) -> Floats:
        return outcomes(self.rules, finished.records) @ self._reward_weights

    def _earned(self, scores: Counts, seats: Ints) -> Floats:
        """What a seat's values are counted from: 0 for the result, and each seat's score for its forecasts."""
        rules = self.rules
        from_own_seat = np.take_along_axis(scores, (seats[:, None] + np.arange(rules.seats)) % rules.seats, axis=1)
        forecasts = from_own_seat.repeat(len(self._network.forecast_discounts), axis=1)
        earned = np.zeros((len(scores), self.num_values), np.float32)
        earned[:, self._result_values :] = forecasts / (FORECAST_UNIT * rules.typical_margin)
        return earned

    def _final_values(self, ends: Floats, scores: Counts) -> Floats:
        """Every seat's values in finished games, (games, seats, values), from their outcomes and scores."""
        by_seat = [self._earned(scores, np.full(len(scores), seat)) for seat in range(self.rules.seats)]
        results = np.stack(by_seat, axis=1)
        results[:, :, : self._result_values] = ends @ self._to_values
        return results

    def _mix_in_later_values(self) -> None:
        """Mix each seat's later values and its result into the targets, which so far hold one move's lookahead."""
        gae_lambda = self._settings.gae_lambda
        before = self._kept.before_targets.cpu().numpy()
        after = self._kept.after_targets.cpu().numpy()
        later = np.full(self._results.shape[1:], np.nan, np.float32)
        rollout = self._movers, self._results, self._done
        advantages = look_back(before, after, *rollout, later, self._discounts, gae_lambda, self._earned_before)
        self._kept.before_targets[:] = torch.from_numpy(before + gae_lambda * advantages - self._earned_before)
        self._kept.after_targets[:] = torch.from_numpy(after + advantages - self._earned_after)
