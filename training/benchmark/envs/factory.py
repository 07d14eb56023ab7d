"""The env factory that an algorithm is given. It counts every step of every env that it makes."""

import json
import weakref
from collections.abc import Sequence
from typing import overload

import gymnasium
from gymnasium.vector import AutoresetMode
from numpy.typing import ArrayLike
from stable_baselines3.common.vec_env import VecEnv
from torch import nn

from fridgefeast_env.bots.binding import bind
from fridgefeast_env.bots.policy import Source
from fridgefeast_env.bots.user_bot import Player
from fridgefeast_env.core import observations, seeds, simulator
from fridgefeast_env.core.card_sets import as_sets
from fridgefeast_env.core.contract import Json, Ruleset
from fridgefeast_env.core.game import Game
from fridgefeast_env.core.seeds import Stream
from fridgefeast_env.core.simulator import Seed, Simulator
from fridgefeast_env.core.states import Observation
from fridgefeast_env.engine.arrays import Floats
from fridgefeast_env.envs.aec import AECGameEnv
from fridgefeast_env.envs.batch import Batch
from fridgefeast_env.envs.single import SingleEnv
from fridgefeast_env.envs.spaces import observation_box
from fridgefeast_env.envs.vector import NativeVectorEnv
from fridgefeast_env.io.checks import Names, fold

from ...networks.any_cards import AnyCardsNetwork
from ...networks.bot import TorchBot
from ...networks.many_sets import ManySetsNetwork, NumberedSets
from ...networks.mlp import MlpNetwork
from ...networks.network import Network
from ...vec_env import NativeVecEnv
from ..tasks import SELF, Task
from .card_sets import TrainingSets
from .networks import GRAPH, MLP, NETWORKS, check_graph_fits
from .privileged_observation import ShownSecrets
from .usage import FIXED_OPPONENTS, Ledger

OwnBots = Player | list[Player] | None


class Latest:
    """The last bot without memory that the algorithm yielded, or else `random`. A new one takes over in mid-game."""

    name = SELF
    batched = True

    def __init__(self, rules: Ruleset, seed: int) -> None:
        self.bot = bind("random", rules, seed=seed)

    def act(self, observation: Observation) -> object:
        return self.bot.act(observation)


class EnvFactory:
    """`make_env()` is a Gymnasium env, `make_env(n)` a native vector env, and `make_env.sb3(n)` an SB3 `VecEnv`.

    Each takes `reward`, which is the algorithm's to choose, and in self-play only, `opponents` of its own making.

    Attributes:
        game: What the envs play, as `load_policy` and `export_policy` take it.
        options: The game's options, likewise.
        rules: What a built-in network takes. Its `layout` is that of the learner's observations.
    """

    def __init__(self, task: Task, rules: Ruleset, budget: int, seed: int) -> None:
        self.game = rules.game
        self.options = rules.keywords()
        self.secrets = ShownSecrets(rules, task.shown) if task.shown else None
        self.ledger = Ledger(budget, budget * task.simulations_a_step, self.secrets)
        self.training_sets = TrainingSets(task, rules, seed) if task.card_sets else None
        self.rules = self.secrets.rules if self.secrets else rules
        self._task = task
        self._rules = rules
        self._seeds = seeds.generator(seed, Stream.TRAINING)
        self._is_self_play = task.opponents == SELF
        self._latest = Latest(rules, seed)
        self._opponent: Player | str = self._latest if self._is_self_play else task.opponents
        # the envs that play against `_opponent`
        self._followers = weakref.WeakValueDictionary[int, SingleEnv | NativeVectorEnv]()

    @property
    def steps(self) -> int:
        """The decisions made so far, in all the envs."""
        return self.ledger.steps.spent

    @property
    def simulated_steps(self) -> int:
        """The moves made so far in all the simulators, which are not among `steps`."""
        return self.ledger.simulated_steps.spent

    @property
    def forfeits(self) -> int:
        """How many of the decisions were illegal."""
        return self.ledger.forfeits

    @overload
    def __call__(self, *, reward: str = ..., opponents: OwnBots = ...) -> SingleEnv: ...

    @overload
    def __call__(
        self, num_envs: int, *, autoreset_mode: AutoresetMode | str = ..., reward: str = ..., opponents: OwnBots = ...
    ) -> NativeVectorEnv: ...

    def __call__(
        self,
        num_envs: int | None = None,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        reward: str = "win",
        opponents: OwnBots = None,
    ) -> SingleEnv | NativeVectorEnv:
        keywords = self._keywords(reward, opponents)
        env = (
            SingleEnv(**keywords)
            if num_envs is None
            else NativeVectorEnv(num_envs, autoreset_mode=autoreset_mode, **keywords)
        )
        self._enrol(env, "single" if num_envs is None else "vector", reward, opponents)
        env.reset(seed=self._next_seed())  # so that a run is repeatable even if the algorithm seeds nothing
        return env

    def sb3(self, num_envs: int, *, reward: str = "win", opponents: OwnBots = None) -> VecEnv:
        """An SB3 `VecEnv`."""
        keywords = self._keywords(reward, opponents)
        vector = NativeVectorEnv(num_envs, autoreset_mode="SameStep", **keywords)
        vector.spec = gymnasium.spec(f"fridgefeast/{self._rules.id}")
        self._enrol(vector, "sb3", reward, opponents)
        return NativeVecEnv(vector, self._next_seed())

    def batch(self, num_games: int, *, reward: str = "win", compact: bool = False) -> Batch:
        """A batch in which the algorithm plays every seat, and each decision counts. Only for self-play."""
        self._require_self_play()
        batch = Batch(self._rules, num_games, self._next_seed(), reward, "forfeit", threads=1, compact=compact)
        batch.hook = self.ledger
        self._note("batch", reward, SELF)
        return batch

    def aec(self, *, reward: str = "win") -> AECGameEnv:
        """A PettingZoo AEC env, already reset, in which each agent's decisions count. Only for self-play."""
        self._require_self_play()
        env = AECGameEnv(as_sets(self._rules), None, reward, "forfeit")
        env.hook = self.ledger
        env.reset(seed=self._next_seed())
        self._note("aec", reward, SELF)
        return env

    def simulator(self, games: Batch | Game | Sequence[Game]) -> Simulator:
        """Copies of a batch's games, or of any others, secrets included. Only where the task allows a simulator."""
        self._require_simulator()
        if isinstance(games, Batch):
            if games.hook is not self.ledger:
                raise ValueError("a simulator's batch must come from make_env.batch")
            return self._counted(games.simulator())
        self.ledger.full_state.add("simulator")
        return self._counted(simulator.of_games(type(self._rules), games))

    def worlds(
        self,
        observation: Observation | ArrayLike,
        count: int = 1,
        seed: Seed = None,
        *,
        weights: ArrayLike | None = None,
    ) -> Simulator:
        """Games that fit what a seat sees, as a game module's `worlds` gives. Only where a simulator is allowed."""
        self._require_simulator()
        seen = observations.read(type(self._rules), observation, self.options)[1].reshape(-1, self._rules.layout.size)
        seed = self._next_seed() if seed is None else seed
        return self._counted(simulator.worlds(self._rules, seen, count, seed, weights))

    def network(self, kind: str = "mlp") -> Network:
        """A new network, as the built-in algorithms have it: `"mlp"` or `"graph"`. Call this before making envs.

        Where the cards are unseen, the graph reads each game's own set. Each observation then begins with a further
        value, which tells the network that set, and `rules` has the wider layout.
        """
        if Names(NETWORKS, "network").match(kind) == MLP:
            return MlpNetwork(self.rules, **NETWORKS[MLP])
        check_graph_fits(self._task, self._rules)
        if not self.training_sets:
            return AnyCardsNetwork(self.rules, **NETWORKS[GRAPH])
        if self.ledger.numbered_sets is None:
            if self.ledger.envs:
                raise ValueError(
                    'with unseen cards, call make_env.network("graph") first, since it widens what envs show'
                )
            self.ledger.numbered_sets = NumberedSets(self._rules)
            self.rules = self.ledger.numbered_sets.rules
        return ManySetsNetwork(self.ledger.numbered_sets, **NETWORKS[GRAPH])

    def bot(self, network: nn.Module) -> TorchBot:
        """A bot that plays by a network's weights as they change, to be returned or yielded."""
        return TorchBot(self.rules, "the learner", network)

    def point_units(self, observations: Floats) -> Floats | float:
        """The typical margin in each env's game, by which to divide its rewards in points.

        It is the standard set's, unless the observations tell their sets.
        """
        sets = self.ledger.numbered_sets
        return self.rules.typical_margin if sets is None else sets.typical_margins(observations)

    def record(self, **settings: object) -> None:
        """Keep settings in the run's record. A value that JSON cannot hold is kept as text."""
        self.ledger.settings |= json.loads(json.dumps(settings, default=str, skipkeys=True), parse_constant=str)

    def face(self, learned: Source) -> None:
        """Make a bot the self-play opponent, as the harness does with each that the algorithm yields.

        One with memory must see its games from their start, so it joins each env at the next deal.
        """
        bot = bind(learned, self._rules, warn=False)
        opponent: Player = bot
        if not bot.has_memory:
            self._latest.bot = bot
            opponent = self._latest
        if opponent is not self._opponent:
            self._opponent = opponent
            self.ledger.takes_opponents = True
            for env in list(self._followers.values()):
                env.set_opponents(opponent)
            self.ledger.takes_opponents = False
        if self._followers:
            self.ledger.note_opponent(bot)
        bot.reset(self._next_seed())

    def _keywords(self, reward: str, opponents: OwnBots) -> Json:
        if opponents is not None and not (self._is_self_play and all(hasattr(bot, "act") for bot in _each(opponents))):
            raise ValueError(FIXED_OPPONENTS)
        cards = {"cards": self.training_sets.for_envs()} if self.training_sets else {}
        seated = self._opponent if opponents is None else opponents
        return self.options | cards | {"game": self.game, "reward": reward, "opponents": seated}

    def _enrol(self, env: SingleEnv | NativeVectorEnv, kind: str, reward: str, own_opponents: OwnBots) -> None:
        env.hook = self.ledger
        if isinstance(env, SingleEnv):  # A task may show more than the seat's own observation.
            env.observation_space = observation_box(self.rules)
        else:
            env.single_observation_space = observation_box(self.rules)
        if own_opponents is None:
            self._followers[id(env)] = env
            self._note(kind, reward, self._task.opponents)
            return
        self._note(kind, reward)
        for bot in _each(own_opponents):
            self.ledger.note_opponent(bot)

    def _note(self, kind: str, reward: str, *opponents: str) -> None:
        self.ledger.envs.add(kind)
        self.ledger.rewards.add(fold(reward))
        self.ledger.opponents.update(opponents)

    def _counted(self, games: Simulator) -> Simulator:
        self.ledger.envs.add("simulator")
        return Simulator(games.rules, games.records, self.ledger)

    def _require_self_play(self) -> None:
        if not self._is_self_play:
            raise ValueError("a task fixes its opponents; only in self-play may an algorithm play every seat")

    def _require_simulator(self) -> None:
        if not self._task.simulations_a_step:
            raise ValueError(f"the task {self._task.id} allows no simulator")

    def _next_seed(self) -> int:
        return int(self._seeds.integers(1 << 32))


def _each(bots: Player | list[Player]) -> list[Player]:
    return bots if isinstance(bots, list) else [bots]
