"""New arrays in old memory. A large block that goes back to the system costs more to get again than to fill."""

import math
import weakref
from collections import deque

import numpy as np

from .arrays import Floats

KEPT = 2


class Spares:
    """Hands out float32 arrays of one shape, and takes back the memory of each that nothing refers to any more."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._shape = shape
        self._free: deque[bytearray] = deque(maxlen=KEPT)

    def take(self) -> Floats:
        memory = self._free.pop() if self._free else bytearray(4 * math.prod(self._shape))
        array: Floats = np.ndarray(self._shape, np.float32, memory)
        # The memory is no array, so NumPy makes every view refer to `array`, which lives as long as any of them.
        weakref.finalize(array, self._free.append, memory)
        return array

    def __reduce__(self) -> tuple[object, ...]:
        return Spares, (self._shape,)
