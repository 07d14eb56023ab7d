"""A learner that looks one move ahead.

In each position it plays several moves on copies of the game, and asks its own value head about what the mover then
sees. The policy learns from those Q-values, which have none of the noise of a game's result. The value head learns
from the games, both before and after each move. With `turns_ahead`, each likely move is also played on from, as
`master` does it. All the moves meet the same cards, so most of the luck cancels when they are compared.

Gradient steps change a student network. The network that plays, values moves and is exported is a running average of
it: comparing moves takes the small differences between values, which each step's noise would otherwise swamp.
"""

import copy
import functools
from collections.abc import Iterator, Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from ..league import League
from ..networks.any_cards import AnyCardsNetwork
from ..networks.network import Network, as_network, masked
from ..run.settings import Settings
from .learner import COMMON_SETTINGS, State
from .lookahead_rollouts import Decisions
from .lookahead_tables import ManyTables, OneTable, Table
from .muon import Muon

TAUGHT_SHARE = 0.5  # of a run that starts from a bot with no value, over which the pull towards that bot fades

# The weights in the loss, beside 1 for the win's value after a move.
POLICY_LOSS = 5.0
BEFORE_LOSS = 0.5
MARGIN_LOSS = 0.5
FORECAST_LOSS = 0.3
RESTRAINT_LOSS = 0.3  # within the policy's
BLUNDER_WEIGHT = 4.0  # Chances to blunder are rare, and the closest are hard to tell from sound moves.
CARD_SPEED = 5  # The small layers that read each card learn this many times as fast as the rest.
AVERAGED_STEPS = 150
FIGURES = "value_loss", "regret", "entropy"

Tensors = list[Tensor] | tuple[Tensor, ...]


class LookaheadLearner:
    uses = (*COMMON_SETTINGS, "candidates", "turns_ahead", "card_sets", "own_cards", "avoid_absurd_moves")

    def __init__(self, network: nn.Module, league: League, settings: Settings, seed: int) -> None:
        network = as_network(network, league.rules).eval()
        self._settings = settings
        self._student = copy.deepcopy(network).train()
        kind = ManyTables if settings.card_sets or league.sets.is_many else OneTable
        self._tables = kind(network, self._student, league, settings, seed)
        self._optimizers = _optimizers(self._student)
        self._average = AveragedModel(network, multi_avg_fn=_move_average)
        self._average.module = network  # in place of a copy, since the run's own network is to be the average
        # This learner's policy follows its values. One that was copied from a bot has none yet, and would be lost.
        is_copied = league.has_new_values and league.sets.count == 1 and not settings.card_sets
        self._teacher = copy.deepcopy(network).requires_grad_(False) if is_copied else None

    def improve(self, progress: float) -> tuple[int, Mapping[str, float]]:
        settings = self._settings
        steps = [
            functools.partial(self._learn, table, batch)
            for table in self._tables.for_next_update()
            for batch in _minibatches(table.rollouts.collect(), settings.minibatch)
        ]
        for optimizer in self._optimizers:
            for group in optimizer.param_groups:
                group["lr"] = settings.learning_rate_at(progress) * group.get("speed", 1)
        figures = [
            steps[number](settings.entropy_at(progress), max(0.0, 1 - progress / TAUGHT_SHARE))
            for _ in range(settings.epochs)
            for number in torch.randperm(len(steps)).tolist()
        ]
        return settings.envs * settings.rollout, dict(zip(FIGURES, np.mean(figures, axis=0), strict=True))

    def _learn(self, table: Table, batch: Decisions, temperature: float, pull: float) -> tuple[float, float, float]:
        student = table.student
        batch = table.rollouts.expanded(batch)
        logits, values = student(batch.before)
        after_errors = (student.value(batch.after) - batch.after_targets) ** 2
        errors = after_errors + BEFORE_LOSS * (values - batch.before_targets) ** 2
        value_loss = errors.mean(dim=0) @ _loss_weights(values)

        # The expected Q-value is linear in the Q-values, so the luck of a copy's hidden cards averages out.
        log_probs = masked(logits.gather(1, batch.moves), batch.is_tried).log_softmax(dim=1)
        probs = log_probs.exp()
        policy_gain = (probs * (batch.q_values - temperature * log_probs)).sum(dim=1).mean()
        if self._teacher is not None and pull:
            taught = masked(self._teacher(batch.before)[0].gather(1, batch.moves), batch.is_tried).softmax(dim=1)
            policy_gain = policy_gain + pull * (taught * log_probs).sum(dim=1).mean()
        if self._settings.avoid_absurd_moves:
            policy_gain = policy_gain - RESTRAINT_LOSS * _lack_of_restraint(logits, batch).mean()
        (value_loss - POLICY_LOSS * policy_gain).backward()
        for optimizer in self._optimizers:
            optimizer.step()
            optimizer.zero_grad()
        self._average.update_parameters(self._student)

        regret = masked(batch.q_values, batch.is_tried).amax(dim=1) - (probs * batch.q_values).sum(dim=1)
        entropy = -(probs * log_probs).sum(dim=1)
        return value_loss.item(), regret.mean().item(), entropy.mean().item()

    def state_dict(self) -> State:
        return {
            "student": self._student.state_dict(),
            "updates": int(self._average.n_averaged),
            "optimizers": [optimizer.state_dict() for optimizer in self._optimizers],
        }

    def load_state_dict(self, state: State) -> None:
        self._student.load_state_dict(state["student"])
        self._average.n_averaged.fill_(state["updates"])
        for optimizer, saved in zip(self._optimizers, state["optimizers"], strict=True):
            optimizer.load_state_dict(saved)


def _optimizers(student: Network) -> list[torch.optim.Optimizer]:
    """SOAP for the network for any cards. Others get AdamW, and Muon for the matrices of a built-in network's trunk."""
    if isinstance(student, AnyCardsNetwork):
        return [student.optimizer()]
    trunk, cards, rest = [], [], []
    for name, weights in student.named_parameters():
        if name.startswith(("first.", "layers.")) and weights.ndim == 2:
            trunk.append(weights)
        elif name.startswith("cards."):
            cards.append(weights)
        else:
            rest.append(weights)
    adam = torch.optim.AdamW(rest, betas=(0.9, 0.99), weight_decay=0.0, fused=True)
    if cards:
        adam.add_param_group({"params": cards, "speed": CARD_SPEED})
    return [adam, Muon(trunk)] if trunk else [adam]


def _lack_of_restraint(logits: Tensor, batch: Decisions) -> Tensor:
    """How far the sound moves' chance falls short. It is in logs, so that it has a slope where the policy is sure.

    A small restraint gets a very small weight. Logits are not exact, so a firm floor would be overshot several times.
    """
    log_chance = masked(logits, batch.sound).logsumexp(dim=1) - masked(logits, batch.legal).logsumexp(dim=1)
    weights = torch.where(batch.restraint == 1, BLUNDER_WEIGHT, batch.restraint.square())
    return weights * (batch.restraint.log() - log_chance).clamp(min=0)


def _minibatches(decisions: Decisions, size: int) -> Iterator[Decisions]:
    """Neighbouring rows are from different games, so it is enough to shuffle whole runs, which copies nothing."""
    columns = [column.flatten(0, 1) for column in decisions]
    count = max(1, len(columns[0]) // size)
    pieces = [column.tensor_split(count) for column in columns]
    return map(Decisions._make, zip(*pieces, strict=True))


def _loss_weights(values: Tensor) -> Tensor:
    count = values.shape[1]
    return values.new_tensor([1, MARGIN_LOSS, *[FORECAST_LOSS] * (count - 2)][:count])


def _move_average(averages: Tensors, weights: Tensors, steps_so_far: Tensor | int) -> None:
    share = max(1 / AVERAGED_STEPS, 20 / (20 + int(steps_so_far)))  # Early on, the past is not worth keeping.
    get_ema_multi_avg_fn(1 - share)(averages, weights, steps_so_far)
