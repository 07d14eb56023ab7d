"""Which of a run's settings have no effect on it."""

import warnings
from collections.abc import Collection

from fridgefeast_env.io.checks import fold

from .settings import BACKENDS, SIZES, Settings

# The run and the league apply the other settings. One of these has an effect only if it is in the learner's `uses`.
LEARNER_SETTINGS = (
    *("envs", "rollout", "minibatch", "epochs", "learning_rate", "entropy", "gamma", "gae_lambda"),
    *("clip_range", "clip_range_vf", "vf_coef", "max_grad_norm", "target_kl", "normalize_advantage"),
    *("candidates", "turns_ahead", "card_sets", "own_cards", "avoid_absurd_moves", "runners", "ray"),
)


def unused_settings(settings: Settings, uses: Collection[str]) -> dict[str, str]:
    """Each setting without effect, with the reason. `uses` has the ones that the learner applies."""
    if settings.backend in BACKENDS:
        reason = f"the backend {settings.backend} does not use it"
        unused = {"backend_options": f"the backend {settings.backend} is built in"}
    else:
        reason = f"the backend {settings.backend} does not list it in its `uses`"
        unused = {}
    unused |= {name: reason for name in LEARNER_SETTINGS if name not in uses}
    if settings.network is None:
        unused["network_options"] = "the network is built in"
    else:
        unused |= dict.fromkeys(SIZES, f"the network {settings.network} takes its sizes from network_options")
    if not settings.card_sets:
        unused.setdefault("own_cards", "there are no card_sets")
    if settings.start_from is None:
        unused["start_players"] = "there is no start_from"
    if not any(share and fold(name) in ("past", "erratic") for name, share in settings.opponents.items()):
        unused["snapshot_every"] = "neither past nor erratic is among the opponents"
    return unused


def warn_of_unused(settings: Settings, unused: dict[str, str]) -> None:
    for name, reason in unused.items():
        if name in settings.model_fields_set:
            warnings.warn(f"the setting {name} has no effect: {reason}", stacklevel=5)
