"""A training run, from its settings to its policy file."""

import ctypes
import importlib
import platform
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import torch
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from fridgefeast_env.arena.evaluation import evaluate
from fridgefeast_env.core import seeds
from fridgefeast_env.core.seeds import Stream
from fridgefeast_env.documents.files import PathLike, Source, remove_partials, write_atomically, write_json

from . import checkpoints
from .export import to_onnx
from .league import League
from .learners.learner import Learner
from .networks.graph import new_network
from .networks.network import TorchBot, choose_device
from .settings import Settings, read_settings
from .starting import first_network

SETTINGS, CHECKPOINT, POLICY, PROGRESS, LOGS = "settings.toml", "checkpoint.pt", "policy.onnx", "progress.json", "logs"
PROGRESS_FORMAT = 1
LEARNERS = {
    "sb3": ("learners.ppo", "PPOLearner"),
    "lookahead": ("learners.lookahead", "LookaheadLearner"),
    "rllib": ("rllib.learner", "RLlibLearner"),
}
# A checkpoint does not depend on these, so a resumed run may change them.
CHANGEABLE = {"steps", "minutes", "threads", "device", "runners", "ray", "checkpoint_every", "evaluation_games"}


def train(
    config: Source | None = None, *, out: PathLike, resume: bool = False, progress: bool = True, **settings: Any
) -> Path:
    """Train a policy in the folder `out`, and return the path of its policy file.

    `config` is a TOML file, the name of a shipped one, or a mapping. `settings` take precedence over it.
    """
    folder = Path(out)
    run = Run(_resumed(folder, config, settings) if resume else _new(folder, config, settings), folder)
    with closing(run.learner), _stop_requests() as stop:
        for name in (SETTINGS, CHECKPOINT, POLICY, PROGRESS):
            remove_partials(folder / name)
        write_atomically(folder / SETTINGS, run.settings.to_toml())
        run.go(stop, progress)
    if stop.is_set():
        raise KeyboardInterrupt(f"stopped after {run.steps:,} decisions, with a checkpoint; go on with --resume")
    return folder / POLICY


def _new(folder: Path, config: Source | None, changes: dict[str, Any]) -> Settings:
    if any((folder / name).exists() for name in (SETTINGS, CHECKPOINT, POLICY, PROGRESS)):
        raise ValueError(f"{folder} already holds a run; go on with --resume, or choose another --out")
    settings = read_settings(config, changes)
    seed = seeds.child_seed(None, Stream.TRAINING) if settings.seed is None else settings.seed
    return settings.model_copy(update={"seed": seed})


def _resumed(folder: Path, config: Source | None, changes: dict[str, Any]) -> Settings:
    if not (folder / SETTINGS).exists():
        raise ValueError(f"{folder} holds no run to resume: it has no {SETTINGS}")
    stored = read_settings(folder / SETTINGS, {})
    asked = read_settings(folder / SETTINGS if config is None else config, {"seed": stored.seed} | changes)
    for key, value in asked:
        if key not in CHANGEABLE and value != getattr(stored, key):
            raise ValueError(f"{folder}: a resumed run cannot change {key}; start a new one with --start-from")
    return asked


@contextmanager
def _stop_requests() -> Iterator[threading.Event]:
    """Turn the first Ctrl-C into a request to stop after this update. A second one stops at once."""
    stop = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield stop
        return

    def request(number: int, frame: Any) -> None:
        stop.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    before = signal.signal(signal.SIGINT, request)
    try:
        yield stop
    finally:
        signal.signal(signal.SIGINT, before)


def _keep_freed_memory() -> None:
    """Ask glibc not to hand large blocks back after each step, only to fault them in again at the next."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        ctypes.CDLL(None).mallopt(mmap_threshold, 32 << 20)
        ctypes.CDLL(None).mallopt(trim_threshold, 1 << 30)


class Run:
    def __init__(self, settings: Settings, folder: Path) -> None:
        self.settings, self.folder, self.rules = settings, folder, settings.rules()
        saved = checkpoints.load(folder / CHECKPOINT) if (folder / CHECKPOINT).exists() else {}
        self.steps: int = saved.get("steps", 0)
        self.seconds: float = saved.get("seconds", 0.0)
        self.curve: list[dict[str, float]] = saved.get("curve", [])

        seed = seeds.child_seed(settings.seed, Stream.TRAINING, self.steps)  # A resumed run plays new deals.
        _keep_freed_memory()
        torch.manual_seed(seed)
        torch.set_num_threads(settings.threads or torch.get_num_threads())
        network = new_network(self.rules, **saved["sizes"]) if saved else first_network(settings, self.rules, seed)
        self.network = network.to(choose_device(settings.device))
        self.league = League(self.rules, settings.opponents, self.network)
        if saved:
            self.network.load_state_dict(saved["network"])
            self.league.load_state_dict(saved["league"])
        module, name = LEARNERS[settings.backend]
        kind = getattr(importlib.import_module(f".{module}", __package__), name)
        self.learner: Learner = kind(settings, self.rules, self.network, self.league, seed)
        if saved:
            self.learner.load_state_dict(saved["learner"])

    def progress(self) -> float:
        by_time = 0.0 if self.settings.minutes is None else self.seconds / 60 / self.settings.minutes
        return max(self.steps / self.settings.steps, by_time)

    def go(self, stop: threading.Event, show_progress: bool) -> None:
        settings = self.settings
        total = settings.steps if settings.minutes is None else None
        bar = tqdm(
            total=total,
            initial=self.steps,
            unit=" decisions",
            unit_scale=True,
            disable=not show_progress,
            mininterval=1,
        )
        with bar, SummaryWriter(str(self.folder / LOGS), purge_step=self.steps + 1) as log:
            while self.progress() < 1 and not stop.is_set():
                started, before = time.monotonic(), self.steps
                steps, figures = self.learner.improve(self.progress())
                self.steps += steps
                self.seconds += time.monotonic() - started
                figures["decisions_per_second"] = steps / (time.monotonic() - started)
                for name, value in figures.items():
                    log.add_scalar(f"train/{name}", value, self.steps)
                if self.steps // settings.snapshot_every > before // settings.snapshot_every:
                    self.league.remember(self.network)
                if (
                    self.steps // settings.checkpoint_every > before // settings.checkpoint_every
                    or self.progress() >= 1
                ):
                    shares = self._evaluate()
                    self.curve.append({"steps": self.steps, "seconds": round(self.seconds, 1), **shares})
                    for name, share in shares.items():
                        log.add_scalar(f"win_share/{name}", share, self.steps)
                    bar.set_postfix({f"vs {name}": f"{share:.0%}" for name, share in shares.items()}, refresh=False)
                    if self.progress() < 1:
                        self._save()
                bar.update(steps)
            self._save()

    def _evaluate(self) -> dict[str, float]:
        bot, games = TorchBot(self.rules, "the learner", self.network), self.settings.evaluation_games
        seed = seeds.child_seed(self.settings.seed, Stream.EVALUATION)
        return {name: evaluate(bot, name, games, seed).win_share for name in ("random", "greedy") if games}

    def _save(self) -> None:
        # The export comes first: it refuses a network that has diverged, which must not replace a good checkpoint.
        policy = to_onnx(self.network, self.rules)
        contents = {"steps": self.steps, "seconds": self.seconds, "curve": self.curve, "sizes": self.network.sizes}
        parts = {"network": self.network, "league": self.league, "learner": self.learner}
        checkpoints.save(self.folder / CHECKPOINT, contents | {key: part.state_dict() for key, part in parts.items()})  # type: ignore[attr-defined]
        write_atomically(self.folder / POLICY, policy)
        write_json(self.folder / PROGRESS, {"format": PROGRESS_FORMAT, "curve": self.curve})
