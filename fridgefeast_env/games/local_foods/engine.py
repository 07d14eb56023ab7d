"""The compiled half of the contract: see `loops.Engine`."""

from .greedy import greedy
from .observation import observe
from .rebuild import rebuild
from .rules import deal, play, write_mask

__all__ = ["deal", "greedy", "observe", "play", "rebuild", "write_mask"]
