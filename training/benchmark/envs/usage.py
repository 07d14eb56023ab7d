"""What a run has spent, and what it has used. Every env of the run writes here."""

from collections.abc import Callable, Sequence
from typing import Self

from fridgefeast_env.bots.user_bot import Player
from fridgefeast_env.core.contract import Json, Ruleset
from fridgefeast_env.core.states import Observation
from fridgefeast_env.engine.arrays import Floats, Ints

from ...networks.many_sets import NumberedSets
from ...run.user_code import name_of
from .privileged_observation import ShownSecrets

FIXED_OPPONENTS = "a task fixes its opponents; only in self-play may an algorithm pass bot objects of its own"

# Libraries round a budget up to whole rollouts, so a run may go this far over. Its real count is reported.
OVERRUN_SHARE = 0.05
OVERRUN_STEPS = 4096
KEPT_OPPONENTS = 16  # A league may have thousands. So many are kept, to be compared with the judges.


class BudgetSpent(BaseException):
    """Not an `Exception`, so that a library which retries failed envs does not swallow it."""


class Budget:
    def __init__(self, limit: int, what: str) -> None:
        self.limit = limit
        self.spent = 0
        self._what = what

    def spend(self, steps: int) -> None:
        self.spent += int(steps)
        if self.spent > self.limit + max(OVERRUN_STEPS, OVERRUN_SHARE * self.limit):
            raise BudgetSpent(f"it took {self.spent:,} {self._what}, and its budget is {self.limit:,}")


class Ledger:
    """The `Hook` of every env of a run."""

    def __init__(self, steps: int, simulated_steps: int, secrets: ShownSecrets | None) -> None:
        self._secrets = secrets
        self.numbered_sets: NumberedSets | None = None
        self.takes_opponents = False  # True only while the harness seats a self-play opponent.
        self.steps = Budget(steps, "steps")
        self.simulated_steps = Budget(simulated_steps, "simulated steps")
        self.forfeits = 0
        self.envs: set[str] = set()
        self.rewards: set[str] = set()
        self.opponents: set[str] = set()
        self.full_state: set[str] = set()  # the ways in which it reached what its seat cannot see
        self.settings: Json = {}
        self.own_opponents: dict[int, Player] = {}

    def on_steps(self, decisions: int, forfeits: int) -> None:
        self.forfeits += int(forfeits)
        self.steps.spend(decisions)

    def on_simulated_steps(self, moves: int) -> None:
        self.simulated_steps.spend(moves)

    def on_secrets(self, how: str) -> None:
        self.full_state.add(how)

    def on_new_opponents(self) -> None:
        if not self.takes_opponents:
            raise ValueError(f"{FIXED_OPPONENTS}, as it makes an env")

    def shown(
        self, own: Floats, seats: Ints, observe: Callable[[Ints], Observation] | None, rules: Sequence[Ruleset]
    ) -> Floats:
        if self.numbered_sets is not None:
            return self.numbered_sets.widen(own, rules)
        if self._secrets is None:
            return own
        return self._secrets.pad(own) if observe is None else self._secrets.widen(own, seats, observe)

    def note_opponent(self, bot: Player) -> None:
        """Note a bot that the algorithm chose to play against."""
        self.opponents.add(label_of(bot))
        if len(self.own_opponents) < KEPT_OPPONENTS:
            self.own_opponents[id(bot)] = bot

    def to_json(self) -> Json:
        used = {key: sorted(getattr(self, key)) for key in ("envs", "rewards", "opponents", "full_state")}
        return used | {"settings": self.settings}

    def __deepcopy__(self, memo: object) -> Self:
        """A copy of an env spends from the same budget."""
        return self


def label_of(bot: Player) -> str:
    """Its name, or else its class's."""
    name = getattr(bot, "name", None)
    return name if isinstance(name, str) else name_of(type(bot))
