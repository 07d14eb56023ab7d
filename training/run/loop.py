"""`train`, and the loop of updates, evaluations and checkpoints that it runs."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from torch import nn
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from fridgefeast_env.io.checks import within
from fridgefeast_env.io.files import PathLike, Source
from fridgefeast_env.io.locks import locked_folder
from fridgefeast_env.io.outputs import check_folder
from fridgefeast_env.io.stop_signals import StopSignals

from .. import process
from ..learners.learner import Learner
from . import user_code
from .folder import LOGS, POLICY, new_settings, resumed_settings
from .state import Run


@dataclass
class Update:
    """What a callback is given after each update.

    Attributes:
        steps: The decisions learned from so far, over the whole run.
        seconds: The time spent learning so far.
        progress: The share of the run that is done, from 0 to 1.
        figures: The learner's figures for this update, by name.
        win_shares: Against `random` and `greedy` if this update was evaluated, and else empty.
        network: The network in training.
        is_stopped: Whether `stop` has been called.
    """

    steps: int
    seconds: float
    progress: float
    figures: dict[str, float]
    win_shares: dict[str, float]
    network: nn.Module = field(repr=False)
    is_stopped: bool = False

    def log(self, name: str, value: float) -> None:
        """Add a figure, which TensorBoard shows as `train/NAME` beside the learner's."""
        self.figures |= user_code.checked_figures({name: value})

    def stop(self) -> None:
        """End the run after this update, with an evaluation and a checkpoint. It can be resumed."""
        self.is_stopped = True


Callback = Callable[[Update], object]


def train(
    config: Source | None = None,
    *,
    out: PathLike,
    resume: bool = False,
    progress: bool = True,
    network: str | nn.Module | Callable[..., nn.Module] | None = None,
    backend: str | Callable[..., Learner] | None = None,
    callback: str | Callback | None = None,
    **settings: object,
) -> Path:
    """Train a policy, and keep it with its checkpoint in a folder.

    Args:
        config: A TOML file of settings, the name of a shipped one, or a mapping. Any `module:object` in it is imported.
        out: The run's folder.
        resume: Go on from the checkpoint in `out`.
        progress: Show a progress bar.
        network: Your own network: a class or function that takes the game's rules, `module:object` for one, or a torch
            module, which is then trained in place.
        backend: `"sb3"`, `"lookahead"`, `"rllib"`, or your own `Learner`: a class, or `module:object` for one.
        callback: A function, or `module:object` for one, that is given an `Update` after each update.
        **settings: Any other settings. They take precedence over the config's. `opponents` and `start_from` may have
            bots themselves, which a resumed run must be given again.

    Returns:
        The path of the policy file.

    Raises:
        KeyboardInterrupt: After Ctrl-C or SIGTERM, once the update has ended and a checkpoint is saved.
    """
    check_folder("--out", out)
    folder = Path(out)
    code = {key: value for key, value in {"network": network, "backend": backend}.items() if value is not None}
    objects = {key: value for key, value in code.items() if not isinstance(value, str)}
    named, bots = user_code.with_bots_named(settings)
    changes = named | code | {key: user_code.name_of(value) for key, value in objects.items()}
    on_update = None if callback is None else _checked_callback(callback)
    with process.borrowed_torch(), StopSignals().handled() as signals, locked_folder(folder):
        chosen = resumed_settings(folder, config, changes) if resume else new_settings(folder, config, changes)
        with closing(Run(chosen, folder, objects | bots)) as run:
            if run.progress() >= 1:
                warnings.warn(f"{folder} has reached its limit; raise --steps or --minutes to go on", stacklevel=2)
            run.begin()
            signals.is_deferred = True
            with _saved_however_it_ends(run, signals):
                _learn(run, on_update, signals, progress)
    if signals.received is not None:
        raise KeyboardInterrupt(f"stopped after {run.steps:,} decisions, with a checkpoint; go on with --resume")
    return folder / POLICY


def _checked_callback(callback: str | Callback) -> Callback:
    found = user_code.find(callback, "callback")
    with within("callback"):
        user_code.check_arguments(found, ("update",), {})
    return found


def _learn(run: Run, callback: Callback | None, signals: StopSignals, show_progress: bool) -> None:
    total = run.settings.steps if run.settings.minutes is None else None
    bar = tqdm(
        total=total, initial=run.steps, unit=" decisions", unit_scale=True, disable=not show_progress, mininterval=1
    )
    with bar, SummaryWriter(str(run.folder / LOGS), purge_step=run.steps + 1) as log:
        is_over = run.progress() >= 1
        while not is_over and signals.received is None:
            before = run.steps
            try:
                figures = run.improve()
            except Exception:
                if signals.received is None:
                    raise
                break  # The signal went to the whole process group, and ended the learner's workers too.
            is_due = run.is_checkpoint_due(before)
            shares = run.evaluate() if is_due else {}
            update = Update(run.steps, run.seconds, min(run.progress(), 1.0), figures, shares, run.network)
            if callback is not None:
                _call_back(callback, update)
            if update.is_stopped and not is_due:
                shares = run.evaluate()
            (run.folder / LOGS).mkdir(parents=True, exist_ok=True)  # People clear their logs while a run goes on.
            _log(log, "train", update.figures, run.steps)
            _log(log, "win_share", shares, run.steps)
            log.flush()
            if shares:
                bar.set_postfix({f"vs {name}": f"{share:.0%}" for name, share in shares.items()}, refresh=False)
            bar.update(run.steps - before)
            is_over = update.is_stopped or run.progress() >= 1
            if is_due and not is_over:
                run.save()
        run.save()


@contextmanager
def _saved_however_it_ends(run: Run, signals: StopSignals) -> Iterator[None]:
    """No error costs the training so far. Only a second signal, which asks to stop at once, skips the checkpoint."""
    try:
        yield
    except BaseException as error:
        is_second_signal = isinstance(error, KeyboardInterrupt) and signals.received is not None
        if run.steps > run.saved_steps and not is_second_signal:
            with suppress(Exception):  # The first error is the one to report.
                run.save()
        raise


def _call_back(callback: Callback, update: Update) -> None:
    if callback(update) is not None:
        warnings.warn("what a callback returns has no effect; to end the run, call update.stop()", stacklevel=4)


def _log(log: SummaryWriter, group: str, figures: Mapping[str, float], steps: int) -> None:
    for name, value in figures.items():
        log.add_scalar(f"{group}/{name}", value, steps)
