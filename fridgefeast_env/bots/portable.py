"""What a frontend needs to run a policy file by itself."""

from ..core.abilities import HasPositions, require_ability
from ..core.contract import Json, Ruleset
from ..core.game import new_game
from ..io.checks import whole_number
from .network import NetworkBot

LAYOUT_FORMAT = 1
MAX_SAMPLES = 10_000
MOVES_BETWEEN_SAMPLES = 7


def describe_layout(rules: Ruleset) -> Json:
    return {
        "format": LAYOUT_FORMAT,
        "game": rules.game,
        "game_version": rules.version,
        "options": rules.stored()["options"],
        "cards": rules.cards.model_dump(),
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


def samples(rules: Ruleset, policy: NetworkBot, count: int) -> list[Json]:
    """Positions from the policy's own games, each as a view, an observation, a mask and logits."""
    found: list[Json] = []
    game = new_game(rules, 0)
    for move in range(1, whole_number(count, "samples", 1, MAX_SAMPLES) * MOVES_BETWEEN_SAMPLES + 1):
        game = new_game(rules, move) if game.is_over else game
        seen = game.observe(game.player)
        if move % MOVES_BETWEEN_SAMPLES == 0:
            arrays = seen | {"logits": policy.logits(seen)}
            found.append({"view": game.view(game.player)} | {key: array.tolist() for key, array in arrays.items()})
        game.step(policy.act(seen))
    return found
