"""What a seat knows of a state, in the form of OpenSpiel's observers: a string, and perhaps a tensor."""

import json

import numpy as np

from ..engine.arrays import Floats
from ..engine.layout import Layout
from . import recall
from .state import DEALING, SpielState


class ObservationObserver:
    """The tensor is the envs' observation, `dict` has its named parts, and the string is the seat's view as JSON."""

    def __init__(self, layout: Layout) -> None:
        self.tensor = np.zeros(layout.size, np.float32)
        self.dict = layout.split(self.tensor)

    def set_from(self, state: SpielState, player: int) -> None:
        self.tensor[:] = 0 if state.play is None else state.play.game.observe(player)["observation"]

    def string_from(self, state: SpielState, player: int) -> str:
        return DEALING if state.play is None else json.dumps(state.play.game.view(player), ensure_ascii=False)


class InformationStateObserver:
    """A string with perfect recall. There is no tensor, which would need room for every move of the longest game."""

    def __init__(self) -> None:
        self.tensor = None
        self.dict: dict[str, Floats] = {}

    def set_from(self, state: SpielState, player: int) -> None:
        """There is no tensor to fill."""

    def string_from(self, state: SpielState, player: int) -> str:
        if state.play is None:
            return DEALING
        return recall.information_state(player, state.play.pasts[player], state.play.game.observe(player))
