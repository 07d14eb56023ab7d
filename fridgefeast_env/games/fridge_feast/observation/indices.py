"""The names of the rows and columns inside the observation's parts. `layout.py` says what each one means."""

from enum import IntEnum


class Choice(IntEnum):
    FRESH = 0
    SPOILED = 1


class Secret(IntEnum):
    RECIPE = 0
    GOAL = 1


class Size(IntEnum):
    DECK = 0
    DISCARD = 1
    RECIPE_DECK = 2
    FRIDGE = 3


class ShortRow(IntEnum):
    TWO_CARDS = 0
    THREE_CARDS = 1


class Near(IntEnum):
    READY = 0
    ONE_OFF = 1
    TWO_OFF = 2


class GoalProgress(IntEnum):
    COUNT = 0
    SHORTFALL = 1
    ROOM = 2


class GoalPoints(IntEnum):
    OFFERED = 0
    EARNED = 1


class ProspectCards(IntEnum):
    LACKING = 0
    ABSENT = 1
    SCARCE = 2
    STALE = 3


class ProspectFlag(IntEnum):
    LACKS_NONE = 0
    LACKS_ONE = 1
    LACKS_TWO = 2
    LACKS_TOP_CARD = 3
    EXPOSED = 4


class CellCard(IntEnum):
    SPOILED = 0
    CONDIMENT = 1
    ONLY_ONE = 2
    HELD = 3
    IN_ROW_OF_TWO = 4
    IN_ROW_OF_THREE = 5
    BESIDE_ROTTING = 6
    EXPOSED = 7


class CellAdvances(IntEnum):
    OWN_FIRST = 0
    OWN_SECOND = 1
    OWN_PRIVATE = 2
    NEXT_FIRST = 3
    NEXT_SECOND = 4
    LATER = 5


class CellCompletes(IntEnum):
    OWN = 0
    NEXT = 1
    LATER = 2


class CellHarms(IntEnum):
    SPOILS_OWN = 0
    ROTS_OWN = 1
    SPOILS_RIVAL = 2
    ROTS_RIVAL = 3


# The widths that compiled code needs.
NEAR_COLUMNS = len(Near)
PROSPECT_CARDS = len(ProspectCards)
PROSPECT_FLAGS = len(ProspectFlag)
