"""RLlib's PPO with action masks. Importing `cluster` first checks for Ray, and turns its usage statistics off."""

from .. import cluster  # noqa: F401
