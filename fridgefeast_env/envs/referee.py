"""What the envs do about illegal actions."""

import warnings

from numpy.typing import ArrayLike

from ..core.actions import action_array, illegal_rows, refusal
from ..engine.arrays import Flags, Ints, Masks
from ..engine.loops import FORFEIT_ACTION
from ..io.checks import Names

_ILLEGAL_ACTIONS = Names(("raise", "forfeit"), "illegal_action")


class Referee:
    """Deals with illegal actions as the `illegal_action` option says."""

    def __init__(self, illegal_action: str) -> None:
        self._raises = _ILLEGAL_ACTIONS.match(illegal_action) == "raise"
        self._has_warned = False

    def object_to(self, error: ValueError) -> None:
        """Raise the error, or else warn of the first forfeit."""
        if self._raises:
            raise error
        if not self._has_warned:
            self._has_warned = True
            advice = "That forfeits the game: use the action mask. Further forfeits are reported in `info` only."
            warnings.warn(f"{error}. {advice}", stacklevel=4)

    def check(self, actions: ArrayLike, masks: Masks, ignored: Flags | None = None) -> Ints:
        """A batch's actions as compiled code takes them, with each illegal one turned into a forfeit."""
        checked = action_array(actions, len(masks))
        illegal = illegal_rows(checked, masks)
        if ignored is not None and len(illegal):
            illegal = illegal[~ignored[illegal]]
        if len(illegal):
            self.object_to(refusal(checked, masks, illegal[0]))
            checked[illegal] = FORFEIT_ACTION
        return checked
