"""SOAP (Vyas et al., 2024): Adam, in the eigenvectors of the covariances of each layer's gradient.

A layer's bias is one more column of its matrix. Features of cards are mostly positive and much alike, so plain Adam
moves all of a unit's weights the same way, and most units end up never firing. Here that direction is only one of many.
"""

from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.95
SQUARES_KEPT = 0.99  # of the running mean of squared gradients, in each step
COVARIANCE_KEPT = 0.98  # likewise
COVARIANCE_EVERY = 4  # steps
EIGENVECTORS_EVERY = 40
WEIGHT_DECAY = 0.02
EPSILON = 1e-8


class Soap(torch.optim.Optimizer):
    """Each group of parameters is one layer's weight and bias. Its `pace`, if it has one, multiplies its `lr`."""

    def __init__(self, groups: list[dict[str, Any]]) -> None:
        super().__init__(groups, {"lr": 1e-3})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            weight, bias = group["params"]
            if weight.grad is None:
                continue
            rate = group["lr"] * group.get("pace", 1)
            gradient = torch.cat([weight.grad, bias.grad[:, None]], dim=1)
            update = _direction(gradient, self.state[weight])
            weight.mul_(1 - rate * WEIGHT_DECAY)
            weight.sub_(update[:, :-1], alpha=rate)
            bias.sub_(update[:, -1], alpha=rate)


def _direction(gradient: Tensor, state: dict[str, Tensor]) -> Tensor:
    if not state:
        outputs, inputs = gradient.shape
        state["step"] = torch.tensor(0.0)
        state["mean"] = torch.zeros_like(gradient)
        state["square"] = torch.zeros_like(gradient)
        state["left"] = torch.eye(outputs, device=gradient.device)
        state["right"] = torch.eye(inputs, device=gradient.device)
        state["left_covariance"] = torch.zeros_like(state["left"])
        state["right_covariance"] = torch.zeros_like(state["right"])
    steps = int(state["step"].add_(1))
    is_early = steps < EIGENVECTORS_EVERY
    if is_early or steps % COVARIANCE_EVERY == 0:
        state["left_covariance"].addmm_(gradient, gradient.T, beta=COVARIANCE_KEPT)
        state["right_covariance"].addmm_(gradient.T, gradient, beta=COVARIANCE_KEPT)
    if steps % EIGENVECTORS_EVERY == 0 or (is_early and steps.bit_count() == 1):
        _turn_to_eigenvectors(state)

    turned = state["left"].T @ gradient @ state["right"]
    mean = state["mean"].lerp_(turned, 1 - MOMENTUM)
    square = state["square"].lerp_(turned.square_(), 1 - SQUARES_KEPT)
    size = (square / (1 - SQUARES_KEPT**steps)).sqrt_().add_(EPSILON)
    return state["left"] @ (mean / size) @ state["right"].T


def _turn_to_eigenvectors(state: dict[str, Tensor]) -> None:
    """The running means move with the axes."""
    left = _eigenvectors(state["left_covariance"])
    right = _eigenvectors(state["right_covariance"])
    from_left = left.T @ state["left"]
    from_right = state["right"].T @ right
    state["mean"] = from_left @ state["mean"] @ from_right
    state["square"] = from_left.square() @ state["square"] @ from_right.square()
    state["left"] = left
    state["right"] = right


def _eigenvectors(covariance: Tensor) -> Tensor:
    """Inputs that are always 0, such as an empty seat's, would make it singular."""
    scaled = covariance / covariance.trace().clamp(min=1e-30)
    return torch.linalg.eigh(scaled + EPSILON * torch.eye(len(scaled), device=scaled.device)).eigenvectors.contiguous()
