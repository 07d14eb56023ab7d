"""What the tests of training share."""

import torch

SHORT = {"envs": 32, "rollout": 8, "threads": 1, "evaluation_games": 0, "seed": 1}
TINY = SHORT | {"minibatch": 128, "width": 16, "head_width": 4}
TINY_FLAGS = [f"--set={key}={value}" for key, value in TINY.items()]


def assert_same(one, other):
    """Compare two nested states in full, and return how many tensors they hold."""
    if isinstance(one, torch.Tensor):
        assert one.dtype == other.dtype and torch.equal(one.cpu(), other.cpu())
        return 1
    if isinstance(one, dict):
        assert one.keys() == other.keys()
        return sum(assert_same(one[key], other[key]) for key in one)
    if isinstance(one, list | tuple):
        return sum(assert_same(*pair) for pair in zip(one, other, strict=True))
    assert one == other
    return 0
