"""Drawing the other seats' secrets by weights, rather than evenly."""

import numpy as np
from numpy.typing import ArrayLike

from ..engine.arrays import Doubles, Ints, Records
from .abilities import HasSecrets, require_ability
from .contract import Ruleset


def shape(rules: Ruleset) -> tuple[int, ...]:
    """The shape of one observer's weights: the other seats, and then an axis for each kind of secret."""
    if not isinstance(rules, HasSecrets):
        raise ValueError(f"weights: no seat of {rules.title} holds a secret that can be weighted")
    return rules.seats - 1, *map(len, rules.secret_names().values())


def checked_weights(rules: Ruleset, weights: ArrayLike, observers: int) -> Doubles:
    """Weights with a batch axis: of one, if they are for every observer."""
    one = shape(rules)
    try:
        array = np.array(weights, np.float64, order="C")
    except (TypeError, ValueError):
        raise ValueError(f"weights must be an array of numbers with the shape {one}") from None
    if array.shape not in (one, (observers, *one)):
        axes = ", ".join(["other seats", *require_ability(rules, HasSecrets).secret_names()])
        raise ValueError(f"weights must have the shape {one} ({axes}) or {(observers, *one)}, not {array.shape}")
    if not (np.isfinite(array) & (array >= 0)).all():
        raise ValueError("weights must be finite, and 0 or more")
    array = array.reshape(-1, *one)
    # Only each seat's ratios matter. A power of two scales them exactly, so that no sum or product overflows.
    _, exponents = np.frexp(array.max(axis=tuple(range(2, array.ndim)), keepdims=True))
    scaled: Doubles = np.ldexp(array, -exponents)
    return scaled


def redraw(rules: Ruleset, records: Records, seats: Ints, weights: Doubles) -> None:
    """Give the other seats of each world new secrets. Each observer in `seats` has an equal run of `records`."""
    if not len(records):
        return
    failed = require_ability(rules, HasSecrets).redraw_secrets(records, seats, weights)
    if failed >= 0:
        observer = failed // (len(records) // len(seats))
        raise ValueError(f"weights: they leave the other seats no secrets that fit observation {observer}")
