"""The compiled half of the contract: the six functions of `Engine`."""

from ...engine.loops import Engine
from .greedy import greedy
from .observation.observe import observe
from .observation.rebuild import rebuild
from .rules.turn import deal, play, write_mask

ENGINE = Engine(deal, write_mask, play, observe, rebuild, greedy)
