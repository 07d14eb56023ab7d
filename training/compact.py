"""Compact observations in torch, so that they stay small in rollout buffers and on their way to a GPU."""

import torch
from torch import Tensor

from fridgefeast_env.engine.compact import INDEX, UPPER_BYTES, UPPER_START
from fridgefeast_env.engine.layout import Layout


class Expander:
    """`Layout.expand` for tensors, on whichever device they are."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._constants: dict[torch.device, tuple[Tensor, ...]] = {}

    def __call__(self, compact: Tensor) -> Tensor:
        """Float32 (N, size) from uint8 (N, compact_size)."""
        if compact.device.type == "cpu":  # Compiled code does it in one pass.
            return torch.from_numpy(self._layout.expand(compact.numpy()))
        return self.in_torch(compact)

    def in_torch(self, compact: Tensor) -> Tensor:
        if compact.device not in self._constants:
            self._constants[compact.device] = tuple(tensor.to(compact.device) for tensor in self._make_constants())
        lows, scales, masks, owners, weights = self._constants[compact.device]
        size = self._layout.size
        stored = compact[:, :size].int().index_add_(1, owners, compact[:, size:].int() * weights)
        return (((stored - lows) & masks) + lows) * scales

    def _make_constants(self) -> tuple[Tensor, ...]:
        """For each value: its low, scale and mask of stored bits. For each further byte: its value and its weight."""
        layout = self._layout
        lows, scales, large = layout.packing
        masks = torch.full((layout.size,), 255, dtype=torch.int32)
        owners = torch.zeros(layout.compact_size - layout.size, dtype=torch.int64)
        weights = torch.zeros(len(owners), dtype=torch.int32)
        for index, start, count in large[:, [INDEX, UPPER_START, UPPER_BYTES]].tolist():
            masks[index] = (256 << 8 * count) - 1 if count < 3 else -1
            for byte in range(count):
                owners[start - layout.size + byte] = index
                weights[start - layout.size + byte] = 256 << 8 * byte
        return torch.tensor(lows), torch.tensor(scales), masks, owners, weights
