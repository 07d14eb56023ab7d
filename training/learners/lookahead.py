"""A learner that looks one move ahead.

In each position it plays several moves on copies of the game, and asks its own value head about what the mover then
sees. The policy learns from those values, which have none of the noise of a game's result. The value head learns
from the games, both before and after each move.

Gradient steps change a student network. The network that plays, judges and is exported is a running average of it:
comparing moves takes the small differences between values, which each step's noise would otherwise swamp.
"""

import copy
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from fridgefeast_env.bots.policy_format import MASKED_LOGIT
from fridgefeast_env.core import states
from fridgefeast_env.engine.compiled import Array
from fridgefeast_env.engine.outcome import WIN
from fridgefeast_env.engine.record import PLAYING
from fridgefeast_env.envs.table import Table

from ..league import outcomes
from ..networks.network import masked
from ..settings import along
from .learner import Learner
from .muon import Muon

# The moves to try are drawn from a flatter policy than the move to play, so that neglected ones get a hearing.
TRIAL_SHARPNESS = 0.5
# The weights in the loss, beside 1 for the win's value after a move.
POLICY_LOSS, BEFORE_LOSS, MARGIN_LOSS, FORECAST_LOSS = 5.0, 0.5, 0.5, 0.3
CARD_SPEED = 5  # The small layers that read each card learn this many times as fast as the rest.
FORECAST_UNIT = 0.6  # in typical margins
AVERAGED_STEPS = 150
ROWS_A_RUN = 512  # Larger batches fall out of the processor's cache.


class Decisions(NamedTuple):
    """Each has the leading axes (steps, games). The first of the moves is the one that was played."""

    before: Tensor  # the observation
    after: Tensor  # what the values need of the mover's observation after its move
    moves: Tensor
    is_legal: Tensor  # false where the position has fewer moves than are tried
    merits: Tensor  # each move's values, weighed into one
    before_targets: Tensor
    after_targets: Tensor


class LookaheadLearner(Learner):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        settings, network = self.settings, self.network
        self._table = Table(self.rules, settings.envs, self.league, "win", settings.random_openings)
        self._table.seed(self.seed)
        self._table.deal(self._table.rows)
        self._device = network.first.weight.device
        self._weights = torch.tensor([1.0, settings.margin_weight], device=self._device)

        self._reaches = np.array([1, 1, *network.reaches * self.rules.seats], np.float32)
        self._loss_weights = torch.tensor(
            [1, MARGIN_LOSS] + [FORECAST_LOSS] * (len(self._reaches) - 2), device=self._device
        )

        shape, tried = (settings.rollout, settings.envs), min(settings.candidates, self.rules.num_actions)
        self._kept = Decisions(
            network.take_in(torch.zeros(*shape, self.rules.layout.size)),
            network.take_in(torch.zeros(*shape, network.value_inputs)),
            torch.zeros(*shape, tried, dtype=torch.int64, device=self._device),
            torch.zeros(*shape, tried, dtype=torch.bool, device=self._device),
            *(torch.zeros(*shape, width, device=self._device) for width in (tried, *[len(self._reaches)] * 2)),
        )
        self._student = network = copy.deepcopy(network)
        self._updates = 0
        groups: dict[str, list[Tensor]] = {"trunk": [], "cards": [], "rest": []}
        for name, weights in network.named_parameters():
            is_trunk = name.startswith(("first.", "layers.")) and weights.ndim == 2
            groups["trunk" if is_trunk else "cards" if name.startswith("cards.") else "rest"].append(weights)
        small = [{"params": groups["rest"]}] + [{"params": groups["cards"], "speed": CARD_SPEED}] * bool(
            groups["cards"]
        )
        self._optimizers = [
            torch.optim.AdamW(small, betas=(0.9, 0.99), weight_decay=0.0, fused=True),
            Muon(groups["trunk"]),
        ]

    def improve(self, progress: float) -> tuple[int, dict[str, float]]:
        settings = self.settings
        self._collect()
        for optimizer in self._optimizers:
            for group in optimizer.param_groups:
                group["lr"] = along(settings.learning_rate, progress) * group.get("speed", 1)
        columns, figures = [column.flatten(0, 1) for column in self._kept], []
        for _ in range(settings.epochs):
            # Neighbouring rows are from different games, so it is enough to shuffle whole runs, which copies nothing.
            pieces = (column.tensor_split(max(1, len(column) // settings.minibatch)) for column in columns)
            batches = [Decisions(*parts) for parts in zip(*pieces, strict=True)]
            for number in torch.randperm(len(batches)):
                figures.append(self._learn(batches[number], along(settings.entropy, progress)))
        return len(columns[0]), dict(zip(("value_loss", "regret", "entropy"), np.mean(figures, axis=0), strict=True))

    @torch.no_grad()
    def _collect(self) -> None:
        table, kept, history = self._table, self._kept, []
        for step in range(self.settings.rollout):
            seen, movers = table.observe(), table.states["player"].astype(np.int64)
            kept.before[step] = torch.from_numpy(seen["observation"])
            logits = torch.cat([self.network(piece)[0] for piece in kept.before[step].split(ROWS_A_RUN)])
            logits = masked(logits, torch.as_tensor(seen["action_mask"], device=self._device))
            moves = kept.moves[step] = self._moves_to_try(logits)
            logits = logits.gather(1, moves)
            kept.is_legal[step] = logits > MASKED_LOGIT
            values, standing_after = self._try_moves(step, movers)
            kept.merits[step] = values[:, :, :2] @ self._weights
            kept.before_targets[step] = (logits.softmax(dim=1).unsqueeze(2) * values).sum(dim=1)
            kept.after_targets[step] = values[:, 0]

            standings = self._standing(table.states, movers), standing_after
            table.step(table.rows, moves[:, 0].contiguous().cpu().numpy())
            ended = np.flatnonzero(table.is_over())
            history.append((movers, *standings, ended, self._results(states.select(table.states, ended))))
            table.deal(ended)
        self._look_back(history)

    def _moves_to_try(self, logits: Tensor) -> Tensor:
        noise = -torch.rand_like(logits).clamp_(min=1e-20).log_().neg_().log_()
        played = (logits + noise).argmax(dim=1, keepdim=True)
        return (logits * TRIAL_SHARPNESS + noise).scatter_(1, played, torch.inf).topk(self._kept.moves.shape[2]).indices

    def _standing(self, games: Array, seats: Array) -> Array:
        """What the network's values are counted from: 0 for the result, and each seat's score for its forecasts."""
        rules = self.rules
        scores = np.take_along_axis(games["score"], (seats[:, None] + np.arange(rules.seats)) % rules.seats, axis=1)
        standing = np.zeros((len(games), len(self._reaches)), np.float32)
        standing[:, 2:] = scores.repeat(len(self.network.reaches), axis=1) / (FORECAST_UNIT * rules.typical_margin)
        return standing

    def _results(self, finished: Array) -> Array:
        """(games, seats, values)."""
        seats = range(self.rules.seats)
        results = np.stack([self._standing(finished, np.full(len(finished), seat)) for seat in seats], axis=1)
        results[:, :, :2] = outcomes(self.rules, finished)
        return results

    def _try_moves(self, step: int, movers: Array) -> tuple[Tensor, Array]:
        """The mover's values after each move, (games, moves, values), and its standing after the played one."""
        rules, network, kept = self.rules, self.network, self._kept
        columns, rows = kept.is_legal[step].T.nonzero(as_tuple=True)  # The played moves come first.
        games, seats = states.select(self._table.states, rows.cpu().numpy()), movers[rows.cpu().numpy()]
        everyone, unused = np.arange(len(games)), np.zeros((len(games), rules.seats), np.float32)
        rules.loops.step(games, rules.tables, everyone, kept.moves[step, rows, columns].cpu().numpy(), WIN, unused)
        seen = states.observe(rules, games, everyone, seats)["observation"]
        seen, standing = seen[:, : network.value_inputs], self._standing(games, seats)
        kept.after[step] = torch.from_numpy(seen[: len(movers)])
        found = torch.cat([network.judge(piece) for piece in network.take_in_padded(seen).split(ROWS_A_RUN)])[
            : len(games)
        ]
        found += torch.as_tensor(standing, device=self._device)
        ended = np.flatnonzero(games["ending"] != PLAYING)
        results = self._results(states.select(games, ended))[np.arange(len(ended)), seats[ended]]
        found[ended] = torch.as_tensor(results, device=self._device)
        values = found.new_zeros(*kept.moves.shape[1:], len(self._reaches))
        values[rows, columns] = found
        return values, standing[: len(movers)]

    def _look_back(self, history: list[tuple[Array, ...]]) -> None:
        """Mix each seat's later values and its result into the targets, which so far hold one move's lookahead."""
        before, after = self._kept.before_targets.cpu().numpy(), self._kept.after_targets.cpu().numpy()
        rows = self._table.rows
        following = np.full((len(rows), self.rules.seats, len(self._reaches)), np.nan, np.float32)
        for step, (movers, standing, standing_after, ended, results) in reversed(list(enumerate(history))):
            following[ended] = results
            surprise = np.nan_to_num(following[rows, movers] - after[step])
            after[step] += surprise
            before[step] += self.settings.trace * surprise
            before[step] -= standing
            after[step] -= standing_after
            following[rows, movers] = standing + self._reaches * before[step]
        self._kept.before_targets[:], self._kept.after_targets[:] = torch.from_numpy(before), torch.from_numpy(after)

    def _learn(self, batch: Decisions, temperature: float) -> tuple[float, float, float]:
        logits, values = self._student(batch.before)
        errors = (self._student.judge(batch.after) - batch.after_targets) ** 2
        value_loss = (errors + BEFORE_LOSS * (values - batch.before_targets) ** 2).mean(dim=0) @ self._loss_weights

        # The expected merit is linear in the merits, so the luck of a copy's hidden cards averages out.
        log_chances = masked(logits.gather(1, batch.moves), batch.is_legal).log_softmax(dim=1)
        chances = log_chances.exp()
        policy_gain = (chances * (batch.merits - temperature * log_chances)).sum(dim=1).mean()
        (value_loss - POLICY_LOSS * policy_gain).backward()
        for optimizer in self._optimizers:
            optimizer.step()
            optimizer.zero_grad()
        self._average()

        regret = masked(batch.merits, batch.is_legal).amax(dim=1) - (chances * batch.merits).sum(dim=1)
        return value_loss.item(), regret.mean().item(), -(chances * log_chances).sum(dim=1).mean().item()

    @torch.no_grad()
    def _average(self) -> None:
        self._updates += 1
        share = max(1 / AVERAGED_STEPS, 20 / (19 + self._updates))  # Early on, the past is not worth keeping.
        for average, weights in zip(self.network.parameters(), self._student.parameters(), strict=True):
            average.lerp_(weights, share)

    def state_dict(self) -> dict[str, Any]:
        optimizers = [optimizer.state_dict() for optimizer in self._optimizers]
        return {"student": self._student.state_dict(), "updates": self._updates, "optimizers": optimizers}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self._student.load_state_dict(state["student"])
        self._updates = state["updates"]
        for optimizer, saved in zip(self._optimizers, state["optimizers"], strict=True):
            optimizer.load_state_dict(saved)
