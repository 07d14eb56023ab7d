"""The `Dense` Gymnasium ids, whose defaults stock algorithms learn from. Importing this loads no game."""

from ..core import registry

# Each scale is one over the game's typical margin, so that a value network's targets are near 1.
DENSE_IDS = {
    "FridgeFeastDense-v0": ("fridge_feast", 1 / 10),
    "LocalFoodsDense-v0": ("local_foods", 1 / 80),
}


def register_dense_ids() -> None:
    for gymnasium_id, (game, scale) in DENSE_IDS.items():
        registry.register_gymnasium_id(gymnasium_id, game, opponents="random", reward="score", reward_scale=scale)
