"""The `Dense` Gymnasium ids, whose defaults stock algorithms learn from. Importing this loads no game."""

from ..core import registry

DENSE_IDS = {"FridgeFeastDense-v0": "fridge_feast", "LocalFoodsDense-v0": "local_foods"}
# `reward_scale="auto"` divides points by these, so that a value network's targets are near 1.
TYPICAL_MARGINS = {"fridge_feast": 10, "local_foods": 80}
AUTO = "auto"


def register_dense_ids() -> None:
    for gymnasium_id, game in DENSE_IDS.items():
        registry.register_gymnasium_id(gymnasium_id, game, opponents="random", reward="score", reward_scale=AUTO)
