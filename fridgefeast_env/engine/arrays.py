"""Names for the kinds of array that the project passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]  # observations, logits, values and rewards
Bytes = NDArray[np.uint8]  # compact observations
Values = Floats | Bytes  # observations of either kind
Doubles = NDArray[np.float64]  # statistics
Masks = NDArray[np.int8]  # 1 for each legal action
Ints = NDArray[np.int64]  # rows, seats and actions
Counts = NDArray[np.integer[Any]]  # whole numbers of any width, such as a record's fields
Flags = NDArray[np.bool_]
Keys = NDArray[np.uint64]  # starting values of the engine's generators
Records = NDArray[np.void]  # the states of games, or a ruleset's tables
Record = np.void  # one of those, as Python code reads it: `state["player"]`
