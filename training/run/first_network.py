"""A run's first network: new, read from one of our policy files, or taught to play like any other bot."""

import copy
import json
from collections.abc import Mapping

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from fridgefeast_env.bots.base import Bot
from fridgefeast_env.bots.batch_driver import BatchDriver
from fridgefeast_env.bots.network import NetworkBot
from fridgefeast_env.bots.policy_format import ANY_CARDS_KEY
from fridgefeast_env.bots.seats import BotSeats
from fridgefeast_env.core import states
from fridgefeast_env.core.contract import Json, Ruleset
from fridgefeast_env.engine.record import PLAYING
from fridgefeast_env.envs.dealing import deal_streams
from fridgefeast_env.io.checks import within

from ..export import NETWORK_KEY
from ..networks.any_cards import AnyCardsNetwork
from ..networks.built_in import new_network
from ..networks.checks import outputs, some_positions
from ..networks.graph import GraphNetwork
from ..networks.network import Network, as_network, masked
from .settings import Settings
from .user_code import announce, bot_called

IMITATION_UPDATES = 600
IMITATION_GAMES = 512
IMITATION_RATE = 2e-3
SMOOTHING = 0.05  # This leaves every legal move some chance, so that the learner can still find better ones.


def first_network(
    settings: Settings, rules: Ruleset, seed: int, own: nn.Module | None, objects: Mapping[str, object]
) -> tuple[nn.Module, bool]:
    """The user's `own` network, or else a built-in one, once it has begun as `start_from`; and whether by imitation."""
    if settings.start_from is None:
        return new_network(rules, **settings.sizes()) if own is None else own, False
    announce(settings.start_from, "start_from")
    if settings.start_players not in (None, rules.seats):
        if own is not None:
            raise ValueError("start_players: only a built-in network can move to another player count")
        return _for_other_seats(settings, rules, objects), False
    with within("start_from"):
        teacher = bot_called(settings.start_from, rules, objects)
    if own is None and (stored := _built_in_network(teacher, rules)) is not None:
        return _as_wide_as_asked(stored, settings), False
    if own is not None and _take_weights(own, teacher, rules):
        return own, False
    network = new_network(rules, **settings.sizes()) if own is None else own
    _imitate(as_network(network, rules), teacher, rules, seed)
    return network, True


def _as_wide_as_asked(network: Network, settings: Settings) -> Network:
    """A network for any cards can grow wider. Every other keeps its sizes."""
    if not isinstance(network, AnyCardsNetwork):
        return network
    own = {name: network.sizes[name] for name in ("width", "head_width", "card_width")}
    asked = {name: max(own[name], getattr(settings, name)) for name in own.keys() & settings.model_fields_set}
    return network if own | asked == own else network.widened(**own | asked)


def _for_other_seats(settings: Settings, rules: Ruleset, objects: Mapping[str, object]) -> Network:
    """A network for another number of players. Inputs keep their weights, and those of a new seat start at 0."""
    keywords: Json = rules.keywords() | {"num_players": settings.start_players, "first_player": 0}
    other = type(rules).create(**keywords)
    old = _built_in_network(bot_called(str(settings.start_from), other, objects), other)
    if isinstance(old, AnyCardsNetwork):
        return old.for_rules(rules)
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


def _built_in_network(bot: Bot, rules: Ruleset) -> Network | None:
    """The built-in network in a bot's policy file; None for any other bot."""
    if not isinstance(bot, NetworkBot):
        return None
    proto = onnx.load_from_string(bot.model)
    metadata = {entry.key: entry.value for entry in proto.metadata_props}
    try:
        is_for_any_cards = ANY_CARDS_KEY in metadata
        sizes = json.loads(metadata[ANY_CARDS_KEY if is_for_any_cards else NETWORK_KEY]) | {
            "any_cards": is_for_any_cards
        }
        network = new_network(rules, **Settings.parse(sizes).sizes())
        network.load_state_dict(_weights_for(network, proto))
    except (KeyError, ValueError, RuntimeError):
        return None
    return network


def _take_weights(network: nn.Module, bot: Bot, rules: Ruleset) -> bool:
    """Give a user's network the weights in a bot's policy file, if that makes it the same policy."""
    if not isinstance(bot, NetworkBot) or bot.has_memory:
        return False
    trial = copy.deepcopy(network)
    try:
        # A file leaves out what its outputs do not need, such as a batch norm's count.
        trial.load_state_dict(_weights_for(trial, onnx.load_from_string(bot.model)), strict=False)
    except RuntimeError:
        return False
    seen = some_positions(rules)
    logits = masked(outputs(trial, rules)[0].cpu(), torch.from_numpy(seen["action_mask"]))
    if not np.allclose(logits.numpy(), bot.logits(seen), rtol=1e-3, atol=1e-3):
        return False
    network.load_state_dict(trial.state_dict())
    return True


def _weights_for(network: nn.Module, proto: onnx.ModelProto) -> dict[str, Tensor]:
    stored = {tensor.name.removeprefix("module."): tensor for tensor in proto.graph.initializer}
    names = [name for name in network.state_dict() if name in stored]
    return {name: torch.tensor(onnx.numpy_helper.to_array(stored[name])) for name in names}


def _imitate(network: Network, teacher: Bot, rules: Ruleset, seed: int) -> None:
    """Teach the network the moves of a bot that plays every seat."""
    teacher.reset(seed)
    rows = np.arange(IMITATION_GAMES)
    games = states.empty(rules, len(rows))
    streams = deal_streams(seed, len(rows))
    seated = BotSeats(teacher, len(rows))
    driver = BatchDriver(rules, games, [seated])
    optimizer = torch.optim.Adam(network.parameters(), IMITATION_RATE)
    to_deal = rows
    for _ in range(IMITATION_UPDATES):
        rules.loops.deal_next(games, rules.tables, to_deal, streams)
        driver.begin(to_deal, np.zeros((len(to_deal), rules.seats), np.int64))
        seats = games["player"].astype(np.int64)
        seen = driver.observe(rows, seats, teacher.observes)
        logits = network(network.take_in(seen["observation"].copy()))[0]  # The teacher may write to its own.
        masks = torch.tensor(seen["action_mask"], device=logits.device)
        actions = seated.act(seen, rows, seats)

        chosen = nn.functional.one_hot(torch.as_tensor(actions, device=logits.device), rules.num_actions)
        targets = (1 - SMOOTHING) * chosen + SMOOTHING * masks / masks.sum(dim=1, keepdim=True)
        optimizer.zero_grad()
        nn.functional.cross_entropy(masked(logits, masks), targets).backward()
        optimizer.step()
        driver.step(rows, actions)
        to_deal = np.flatnonzero(games["ending"] != PLAYING)
    optimizer.zero_grad()
