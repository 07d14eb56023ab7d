"""A network in training as a player."""

from typing import Self

import numpy as np
import torch
from torch import nn

from fridgefeast_env.bots.base import Bot
from fridgefeast_env.bots.policy_format import MASKED_LOGIT
from fridgefeast_env.bots.sampling import sample
from fridgefeast_env.core.contract import Ruleset
from fridgefeast_env.engine.arrays import Floats, Ints, Masks

from .network import as_network


def is_deterministic(network: nn.Module) -> bool:
    """Whether a network's best move is to be played, as a Q-network's is."""
    return bool(getattr(network, "deterministic", False))


class TorchBot(Bot):
    """Plays by a network's present weights, but for a random move in the share `mistakes` of its decisions."""

    def __init__(self, rules: Ruleset, name: str, network: nn.Module, mistakes: float = 0.0) -> None:
        super().__init__(rules, name, None)
        self.network = as_network(network, rules)
        self.deterministic = is_deterministic(network)
        self._mistakes = mistakes

    def refit(self, rules: Ruleset) -> Self:
        network = self.network.for_rules(rules)
        if network is self.network:
            return self
        other = self.fork(rules, None)
        other.network = network
        return other

    @torch.no_grad()
    def choose(self, observations: Floats, masks: Masks) -> Ints:
        logits = self.network(self.network.take_in_padded(observations))[0][: len(masks)].cpu().numpy()
        logits = np.where(masks, logits, np.float32(MASKED_LOGIT))
        errs = np.zeros(len(masks), np.bool_)
        if self._mistakes:
            errs = self.generator.random(len(masks)) < self._mistakes
            logits[errs] = np.where(masks[errs], 0, MASKED_LOGIT)
        if not self.deterministic:
            return sample(logits, self.generator)
        actions = logits.argmax(axis=1)
        actions[errs] = sample(logits[errs], self.generator)
        return actions
