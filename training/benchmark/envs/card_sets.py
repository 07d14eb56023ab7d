"""The random card sets of the unseen-cards tasks. Training's seeds and the test's never meet."""

from collections.abc import Callable

from fridgefeast_env.core.abilities import HasRandomCards, ability_of
from fridgefeast_env.core.contract import Json, Ruleset
from fridgefeast_env.core.stable_random import FIRST_TRAINING_SEED

from ..tasks import Task

JUDGED_SETS = 40  # at most, of the test sets and of the training sets


def held_out_sets(task: Task, rules: Ruleset) -> list[Json]:
    """The test sets, which are the same for every run."""
    first = task.seed * JUDGED_SETS % (FIRST_TRAINING_SEED - JUDGED_SETS)
    return [_random_set(rules, first + number) for number in range(JUDGED_SETS)]


class TrainingSets:
    """One run's sets. Each seed has its own, so that no result rests on one lucky draw."""

    def __init__(self, task: Task, rules: Ruleset, seed: int) -> None:
        self._rules = rules
        self._first = FIRST_TRAINING_SEED * (1 + seed)
        self._count = task.card_sets if isinstance(task.card_sets, int) else None
        self._dealt: dict[int, None] = {}  # the numbers of the first unlimited sets, in order

    def cards_of(self, number: int) -> Json:
        return _random_set(self._rules, self._first + number)

    def for_envs(self) -> list[Json] | Callable[[int], Json]:
        """What an env takes as `cards`."""
        return self._deal if self._count is None else list(map(self.cards_of, range(self._count)))

    def judged(self) -> list[Json]:
        """Some of those that training dealt from."""
        numbers = list(self._dealt or [0]) if self._count is None else range(min(self._count, JUDGED_SETS))
        return list(map(self.cards_of, numbers))

    def _deal(self, number: int) -> Json:
        if number > 1 and len(self._dealt) < JUDGED_SETS:  # An env reads sets 0 and 1 as it is made.
            self._dealt[number] = None
        return self.cards_of(number)


def _random_set(rules: Ruleset, seed: int) -> Json:
    return ability_of(type(rules), HasRandomCards).random_cards(seed, same_layout=True)
