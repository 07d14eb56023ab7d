"""Where a network runs, and in which precision."""

import functools
import warnings

import torch
from torch import nn


def choose_device(name: str) -> torch.device:
    if name != "auto":
        return _working(name)
    try:
        return _working("cuda" if torch.cuda.is_available() else "cpu")
    except ValueError as error:  # A GPU counts as available even if this build of torch has no code for it.
        warnings.warn(f"{error}; training on the CPU", stacklevel=4)
        return torch.device("cpu")


def _working(name: str) -> torch.device:
    try:
        device = torch.device(name)
        torch.ones(1, device=device).exp().item()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise ValueError(f"the device {name!r} cannot be used: {str(error).splitlines()[0]}") from None
    return device


def device_of(module: nn.Module) -> torch.device:
    return next(module.parameters()).device


@functools.cache
def fastest_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it. Elsewhere it is emulated, and far slower than float32."""
    if device.type == "cuda":
        with torch.cuda.device(device):  # Torch answers for the current GPU.
            has_it = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        has_it = device.type == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    return torch.bfloat16 if has_it else torch.float32
