"""The state of a run: its network, league and learner, made new or taken from a checkpoint."""

import math
import pkgutil
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import cast

from torch import nn

from fridgefeast_env.arena.evaluation import evaluate
from fridgefeast_env.core import seeds
from fridgefeast_env.core.seeds import Stream
from fridgefeast_env.io.checks import whole_number, within

from .. import process
from ..export import to_onnx
from ..league import League
from ..learners.learner import CONSTRUCTOR_ARGUMENTS, REQUIRED_METHODS, Learner
from ..networks.any_cards import AnyCardsNetwork
from ..networks.bot import TorchBot, is_deterministic
from ..networks.built_in import new_network
from ..networks.checks import check_contract, has_diverged, playing
from ..networks.devices import choose_device
from ..networks.graph import GraphNetwork
from ..networks.network import Network
from . import checkpoints, user_code
from .checkpoints import Checkpoint
from .first_network import first_network
from .folder import CHECKPOINT, fixed_settings, read_checkpoint, write_results, write_settings
from .settings import BACKENDS, DEFAULT_CHECKPOINT_EVERY, Settings
from .unused_settings import unused_settings, warn_of_unused

EVALUATED_AGAINST = "random", "greedy"
CURVE_POINTS = 10


class Run:
    """Making one writes nothing. `objects` has the network, backend and bots that were passed as themselves."""

    def __init__(self, settings: Settings, folder: Path, objects: Mapping[str, object] | None = None) -> None:
        self.settings = settings
        self.folder = folder
        sets = settings.sets()
        self.rules = sets.rules
        self._objects = objects or {}
        saved = read_checkpoint(folder, settings)
        self.steps = saved["steps"] if saved else 0
        self.saved_steps = self.steps
        self.seconds = saved["seconds"] if saved else 0.0
        self.curve = saved["curve"] if saved else []

        device = choose_device(settings.device)
        make_learner = self._learner_class()
        seed = seeds.child_seed(settings.seed, Stream.TRAINING, self.steps)  # A resumed run plays new deals.
        process.keep_freed_memory()
        process.set_up_torch(seed, settings.threads)
        network, is_imitation = self._first_network(saved, seed)
        self.network = network.to(device)
        self._take_real_sizes()
        if sets.is_many:
            self._check_for_many_sets()
        self.league = League(sets, self.settings, self.network, self._objects)
        self.league.has_new_values = is_imitation
        if saved:
            with self._loading():
                self.network.load_state_dict(saved["network"])
                self.league.load_state_dict(saved["league"])

        keywords = {} if settings.backend in BACKENDS else settings.backend_options
        with within(f"backend {settings.backend}"):
            user_code.check_arguments(make_learner, CONSTRUCTOR_ARGUMENTS, keywords)
        self.learner = cast(Learner, make_learner(self.network, self.league, self.settings, seed, **keywords))
        try:
            self._prepare_learner(saved)
        except BaseException:
            self.close()
            raise

    def _learner_class(self) -> Callable[..., object]:
        name = self.settings.backend
        if name in BACKENDS:
            return pkgutil.resolve_name(BACKENDS[name])
        return user_code.find(self._objects.get("backend", name), "backend")

    def _first_network(self, saved: Checkpoint | None, seed: int) -> tuple[nn.Module, bool]:
        own = None if self.settings.network is None else self._own_network()
        if saved is None:
            return first_network(self.settings, self.rules, seed, own, self._objects)
        with self._loading():
            return new_network(self.rules, **saved["sizes"]) if own is None else own, False

    def _own_network(self) -> nn.Module:
        settings = self.settings
        found = user_code.find(self._objects.get("network", settings.network), "network")
        place = f"network {settings.network}"
        if isinstance(found, nn.Module):
            if settings.network_options:
                raise ValueError(f"{place}: it is already made, so it can take no network_options")
            network: object = found
        else:
            with within(place):
                user_code.check_arguments(found, ("rules",), settings.network_options)
            network = found(self.rules, **settings.network_options)
        with within(place):
            return check_contract(network, self.rules, needs_values=settings.backend in BACKENDS)

    def _take_real_sizes(self) -> None:
        """A network that began as a policy file has that file's sizes, whatever the settings say."""
        if self.settings.network is not None:
            return
        asked = self.settings.sizes()
        real = {name: type(value)(0) for name, value in asked.items()} | self._sizes()
        overridden = [name for name in asked if name in self.settings.model_fields_set and asked[name] != real[name]]
        if overridden:
            sizes = ", ".join(f"{name} is {real[name]}, not {asked[name]}" for name in overridden)
            source = self.settings.start_from or CHECKPOINT
            warnings.warn(f"the network keeps the sizes of {source}: {sizes}", stacklevel=4)
        self.settings = self.settings.model_copy(update=real)

    def _check_for_many_sets(self) -> None:
        """A graph network has one set's recipes built in, and only `lookahead` fits it to each set in turn."""
        settings = self.settings
        if settings.backend == "rllib":
            raise ValueError("cards: the backend rllib takes one card set, not a list")
        has_recipes = any(isinstance(part, GraphNetwork | AnyCardsNetwork) for part in self.network.modules())
        if has_recipes and not (isinstance(self.network, AnyCardsNetwork) and settings.backend == "lookahead"):
            raise ValueError("cards: with a list of sets, a graph network needs any_cards and the backend lookahead")

    def _sizes(self) -> dict[str, int]:
        return self.network.sizes if isinstance(self.network, Network) else {}

    def _prepare_learner(self, saved: Checkpoint | None) -> None:
        for method in REQUIRED_METHODS:
            if not callable(getattr(self.learner, method, None)):
                raise ValueError(f"backend {self.settings.backend}: a learner needs the method {method}")
        self._unused = unused_settings(self.settings, getattr(self.learner, "uses", ()))
        warn_of_unused(self.settings, self._unused)
        if saved:
            with self._loading():
                self.learner.load_state_dict(saved["learner"])
        if self.settings.backend not in BACKENDS:
            checkpoints.to_bytes(self._checkpoint())  # A state that cannot be stored is refused before any work.

    @contextmanager
    def _loading(self) -> Iterator[None]:
        try:
            yield
        except (KeyError, TypeError, ValueError, RuntimeError) as error:
            cause = " ".join(f"{type(error).__name__}: {error}".split())[:300]
            raise ValueError(f"{self.folder / CHECKPOINT} does not fit this network and learner ({cause})") from error

    def progress(self) -> float:
        """The share that is done of the nearer limit."""
        return self._progress_at(self.steps, self.seconds)

    def _progress_at(self, steps: float, seconds: float) -> float:
        by_time = 0.0 if self.settings.minutes is None else seconds / 60 / self.settings.minutes
        return max(steps / self.settings.steps, by_time)

    def has_passed(self, interval: int, steps_before: int) -> bool:
        return self.steps // interval > steps_before // interval

    def is_checkpoint_due(self, steps_before: int) -> bool:
        """Unless the user has chosen how often, a curve has a point in each tenth of the run, however short that is."""
        if self.progress() >= 1 or self.has_passed(self.settings.checkpoint_every, steps_before):
            return True
        last = self._progress_at(self.curve[-1]["steps"], self.curve[-1]["seconds"]) if self.curve else 0.0
        is_new_tenth = int(CURVE_POINTS * self.progress()) > int(CURVE_POINTS * last)
        return is_new_tenth and self.settings.checkpoint_every == DEFAULT_CHECKPOINT_EVERY

    def improve(self) -> dict[str, float]:
        """Make one update, and return its figures."""
        started = time.perf_counter()
        before = self.steps
        reply = self.learner.improve(self.progress())
        with within(f"backend {self.settings.backend}"):
            if not isinstance(reply, tuple) or len(reply) != 2 or not isinstance(reply[1], Mapping):
                raise ValueError("improve must return (decisions, figures): a whole number and a dict")
            self.steps += whole_number(reply[0], "the count of decisions that improve returns", 1)
            figures = user_code.checked_figures(reply[1])
        seconds = time.perf_counter() - started
        self.seconds += seconds
        self._check_network()
        if self.has_passed(self.settings.snapshot_every, before):
            self.league.remember(self.network)
        return figures | {"decisions_per_second": (self.steps - before) / seconds}

    def _check_network(self) -> None:
        if has_diverged(self.network, self.rules):
            raise ValueError(
                f"the network diverged after {self.steps:,} decisions: its outputs are NaN or huge. Any earlier "
                "checkpoint is kept; try a lower learning_rate"
            )

    def evaluate(self) -> dict[str, float]:
        """Add a point to the curve, and return its win shares."""
        bot = TorchBot(self.rules, "the learner", self.network)
        games = self.settings.evaluation_games
        seed = seeds.child_seed(self.settings.seed, Stream.EVALUATION)
        with playing(self.network):
            shares = {name: evaluate(bot, name, games, seed).win_share for name in EVALUATED_AGAINST if games}
        self.curve.append({"steps": self.steps, "seconds": math.ceil(10 * self.seconds) / 10, **shares})
        return shares

    def begin(self) -> None:
        """Record the settings, once the network is known to export.

        A process's first export takes seconds, which a checkpoint after SIGTERM may not have.
        """
        with within(f"network {self.settings.network}") if self.settings.network else nullcontext():
            self._policy_file()
        write_settings(self.folder, self.settings, self._unused)

    def save(self) -> None:
        self._check_network()  # One that has diverged must not replace a good checkpoint.
        write_results(self.folder, self._checkpoint(), self._policy_file)
        self.saved_steps = self.steps

    def _policy_file(self) -> bytes:
        return to_onnx(self.network, self.rules, deterministic=is_deterministic(self.network))

    def _checkpoint(self) -> Checkpoint:
        return Checkpoint(
            steps=self.steps,
            seconds=self.seconds,
            curve=self.curve,
            sizes=self._sizes(),
            network=self.network.state_dict(),
            league=self.league.state_dict(),
            learner=self.learner.state_dict(),
            settings=fixed_settings(self.settings),
        )

    def close(self) -> None:
        if hasattr(self.learner, "close"):
            self.learner.close()
