"""A run's first network: new, read from one of our policy files, or taught to play like any other bot."""

import json
from typing import Any

import numpy as np
import onnx
import torch

from fridgefeast_env.bots.loading import from_command_line
from fridgefeast_env.bots.network import NetworkBot
from fridgefeast_env.bots.seated import Seated
from fridgefeast_env.core.contract import Json, Ruleset
from fridgefeast_env.envs.batch import Batch

from .export import NETWORK_KEY
from .networks.graph import GraphNetwork, new_network
from .networks.network import Network, masked
from .settings import Settings

IMITATION_UPDATES = 600
IMITATION_GAMES = 512


def first_network(settings: Settings, rules: Ruleset, seed: int) -> Network:
    if settings.start_from is not None and settings.start_players not in (None, rules.seats):
        return _for_other_seats(settings, rules)
    teacher = None if settings.start_from is None else from_command_line(settings.start_from, rules)
    if isinstance(teacher, NetworkBot) and (network := _read(teacher.model, rules)) is not None:
        return network
    network = new_network(rules, **settings.sizes())
    if teacher is not None:
        _imitate(network, teacher, rules, seed)
    return network


def _for_other_seats(settings: Settings, rules: Ruleset) -> Network:
    """A network for another number of players. Inputs keep their weights, and those of a new seat start at 0."""
    keywords: Json = rules.keywords() | {"num_players": settings.start_players, "first_player": 0}
    other = type(rules).create(**keywords)
    bot = from_command_line(str(settings.start_from), other)
    old = _read(bot.model, other) if isinstance(bot, NetworkBot) else None
    if not isinstance(old, GraphNetwork):
        raise ValueError(f"start_players: {settings.start_from} was not trained with a card_width above 0")
    new = GraphNetwork(rules, **old.sizes)
    for (name, target), source in zip(new.state_dict().items(), old.state_dict().values(), strict=True):
        if name in new.labels:
            known = dict(zip(old.labels[name], source.T, strict=False))
            columns = [known.get(label, torch.zeros(len(source))) for label in new.labels[name]]
            source = torch.cat([torch.stack(columns, dim=1), source[:, len(known) :]], dim=1)
        target[: len(source)] = source[: len(target)]  # The values end with each seat's forecasts.
    return new


def _read(model: bytes, rules: Ruleset) -> Network | None:
    """The network in a file that this package trained; None for any other."""
    proto = onnx.load_from_string(model)
    weights = {tensor.name.removeprefix("module."): tensor for tensor in proto.graph.initializer}
    try:
        sizes = Settings.parse(json.loads({entry.key: entry.value for entry in proto.metadata_props}[NETWORK_KEY]))
        network = new_network(rules, **sizes.sizes())
        network.load_state_dict(
            {name: torch.tensor(onnx.numpy_helper.to_array(weights[name])) for name in network.state_dict()}
        )
    except (KeyError, ValueError, RuntimeError):
        return None
    return network


def _imitate(network: Network, teacher: Any, rules: Ruleset, seed: int) -> None:
    batch = Batch(rules, IMITATION_GAMES, seed, "win", "raise", 1)
    optimizer, out = torch.optim.Adam(network.parameters(), 2e-3), batch.reset()
    seated, rows = Seated(teacher, IMITATION_GAMES, rules.seats), np.arange(IMITATION_GAMES)
    for _ in range(IMITATION_UPDATES):
        actions = seated.act({"observation": out.observation, "action_mask": out.action_mask}, rows, out.player)
        logits = masked(network(network.take_in(out.observation))[0], torch.from_numpy(out.action_mask))
        # Smoothing leaves every legal move some chance, so that the learner can still find better ones.
        legal = out.action_mask / out.action_mask.sum(axis=1, keepdims=True)
        targets = torch.from_numpy(0.95 * np.eye(rules.num_actions)[actions] + 0.05 * legal)
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(logits, targets).backward()
        optimizer.step()
        out = batch.step(actions)
