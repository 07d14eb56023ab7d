"""Muon, the optimiser that makes each matrix's update orthogonal.

Torch's own always does that in bfloat16, which is nine times slower than float32 on a processor that lacks it.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

from ..networks.devices import fastest_dtype

MOMENTUM = 0.95
WEIGHT_DECAY = 0.04
ITERATIONS = 4  # of Newton and Schulz's method
COEFFICIENTS = 3.4445, -4.775, 2.0315  # of each iteration, as Jordan et al. tuned them
ADAM_SIZE = 0.2  # the size of Adam's usual update, which this matches so that both take one learning rate


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor]) -> None:
        super().__init__(matrices, {"lr": 0.0})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for matrix in group["params"]:
                average = self.state[matrix].setdefault("momentum_buffer", torch.zeros_like(matrix))
                average.lerp_(matrix.grad, 1 - MOMENTUM)
                update = orthogonal(matrix.grad.lerp(average, MOMENTUM))
                matrix.mul_(1 - group["lr"] * WEIGHT_DECAY)
                matrix.sub_(update, alpha=group["lr"] * ADAM_SIZE * max(matrix.shape) ** 0.5)


def orthogonal(matrix: Tensor) -> Tensor:
    """The matrix with every singular value moved to about 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonal(matrix.T).T
    first, second, third = COEFFICIENTS
    matrix = (matrix / matrix.norm().clamp(min=1e-7)).to(fastest_dtype(matrix.device))
    for _ in range(ITERATIONS):
        square = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(square, square, square, beta=second, alpha=third), matrix, beta=first)
    return matrix
