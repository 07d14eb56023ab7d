"""What a frontend needs to run a policy file by itself."""

import itertools
from collections.abc import Iterator

import numpy as np

from ..core.abilities import HasPositions, require_ability
from ..core.contract import Json, Ruleset
from ..core.game import Game, new_game
from ..io.checks import whole_number
from .binding import bind
from .network import NetworkBot

LAYOUT_FORMAT = 1
MAX_SAMPLES = 10_000
SAMPLES = 32
SAMPLED_GAMES = 24


def describe_layout(rules: Ruleset) -> Json:
    return {
        "format": LAYOUT_FORMAT,
        "game": rules.game,
        "game_version": rules.version,
        "options": rules.stored()["options"],
        "cards": rules.cards.model_dump(),
        "digests": {"cards": rules.cards.digest, "layout": rules.layout.digest},  # as a policy file has them
        "size": rules.layout.size,
        "parts": rules.layout.to_json(),
        "actions": rules.action_names(),
        "view_schema": require_ability(rules, HasPositions).view_model.model_json_schema(),
    }


def describe_policy(policy: NetworkBot) -> Json:
    """What a frontend needs to know of a file, and cannot read from it in every runtime."""
    shape = policy.file.memory_shape
    return {
        "deterministic": policy.file.is_deterministic,
        "memory": None if shape is None else list(shape),
        "options": dict(policy.file.trained_options),
    }


def samples(rules: Ruleset, policy: NetworkBot, count: int = SAMPLES) -> list[Json]:
    """Positions to check a port with, each as a view, an observation, a mask and the policy's logits.

    A handful are picked to show every phase, and each part of the observation both empty and not, as far as two dozen
    games reach them. The rest are drawn at random.
    """
    count = whole_number(count, "samples", 1, MAX_SAMPLES)
    positions: list[Game] = []
    for seed in itertools.count():
        positions += _positions(rules, seed)
        if seed + 1 >= SAMPLED_GAMES and len(positions) >= count:
            break
    covering = _covering([_features(game) for game in positions])
    shuffled = np.random.default_rng(0).permutation(len(positions)).tolist()
    chosen = list(dict.fromkeys(covering + shuffled))[:count]
    return [_sample(positions[number], policy) for number in sorted(chosen)]


def _positions(rules: Ruleset, seed: int) -> Iterator[Game]:
    """Those of one game. Sound play and careless play reach different ones, so the games take turns."""
    game, bot = new_game(rules, seed), bind("random" if seed % 2 else "greedy", rules, seed=seed)
    while not game.is_over:
        yield game.clone()
        game.step(bot.act(game.observe(game.player)))


def _features(game: Game) -> set[object]:
    parts = game.rules.layout.split(game.observe(game.player)["observation"])
    return {game.view(game.player)["phase"], *((name, bool(values.any())) for name, values in parts.items())}


def _covering(features: list[set[object]]) -> list[int]:
    """The numbers of a few sets that hold all the features between them: a greedy set cover."""
    missing: set[object] = set().union(*features)
    chosen = []
    while missing:
        chosen.append(max(range(len(features)), key=lambda number: len(features[number] & missing)))
        missing -= features[chosen[-1]]
    return chosen


def _sample(game: Game, policy: NetworkBot) -> Json:
    seen = game.observe(game.player)
    arrays = seen | {"logits": policy.logits(seen)}
    return {"view": game.view(game.player)} | {key: array.tolist() for key, array in arrays.items()}
