"""A network in training as a player."""

import copy

import numpy as np
import torch
from torch import nn

from fridgefeast_env.bots.base import Bot, Policy, Settings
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
        super().__init__(_Weights(self, name), rules, Settings())
        self.module = as_network(network, rules)
        self.deterministic = is_deterministic(network)
        self.reads_cards = self.module.reads_cards
        self._mistakes = mistakes

    @torch.no_grad()
    def choose(self, observations: Floats, masks: Masks) -> Ints:
        logits = self.module(self.module.take_in_padded(observations))[0][: len(masks)].cpu().numpy()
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


class _Weights(Policy):
    """The bots that it binds share the first one's weights, and so go on learning with it."""

    def __init__(self, first: TorchBot, name: str) -> None:
        self.name = name
        self._first = first

    def bind(self, rules: Ruleset, settings: Settings) -> Bot:
        first = self._first
        if not first.reads_cards and rules.layout.digest != first.rules.layout.digest:
            raise ValueError(f"{first!r} cannot play {rules.seats}-player {rules.title} with these cards")
        bot = copy.copy(first)
        bot.rules = rules
        bot.module = first.module if rules == first.rules else first.module.for_rules(rules)
        bot.reset(settings.seed)
        return bot
