"""A pool of observation buffers, reused because allocating large arrays is slow."""

import math
import weakref
from collections import deque
from typing import Any

import numpy as np
from numpy.typing import NDArray

KEPT = 2
SMALL = 100_000  # bytes. The allocator reuses so little memory by itself, and sooner.


class BufferPool:
    """Hands out arrays of one shape and dtype, and takes back the memory of each that nothing refers to any more."""

    def __init__(self, shape: tuple[int, ...], dtype: type[np.generic]) -> None:
        self._shape = shape
        self._dtype = np.dtype(dtype)
        self._free: deque[bytearray] = deque(maxlen=KEPT)
        self._is_small = self._dtype.itemsize * math.prod(shape) < SMALL

    def take(self) -> NDArray[Any]:
        if self._is_small:
            return np.empty(self._shape, self._dtype)
        memory = self._free.pop() if self._free else bytearray(self._dtype.itemsize * math.prod(self._shape))
        array: NDArray[Any] = np.ndarray(self._shape, self._dtype, memory)
        # The memory is no array, so NumPy makes every view refer to `array`, which lives as long as any of them.
        weakref.finalize(array, self._free.append, memory)
        return array

    def __reduce__(self) -> tuple[object, ...]:
        return BufferPool, (self._shape, self._dtype)
