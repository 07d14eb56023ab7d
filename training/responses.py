"""Training a response to one bot, for `exploit`."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from fridgefeast_env.bots.players import Player
from fridgefeast_env.core.abilities import HasTasks
from fridgefeast_env.core.contract import Json, Ruleset
from fridgefeast_env.documents.files import PathLike, read_document

MINUTES = 15
NO_STEP_LIMIT = 10**12

# A run's settings can only name its opponents. An object waits here, under a name, for as long as a run needs it.
LENT = SimpleNamespace()


def response_settings(rules: Ruleset, target: str, seed: int, changes: Mapping[str, object]) -> Json:
    """The config of a new run against the target alone. Unless `changes` limit its steps, it is limited in time."""
    recipe = read_document(rules.exploit_file, "a config")[0] if isinstance(rules, HasTasks) else {}
    limit = {} if "steps" in changes else {"steps": NO_STEP_LIMIT, "minutes": MINUTES}
    return {**recipe, **limit, "game": rules.game, "options": rules.keywords(), "seed": seed, "opponents": [target]}


@contextmanager
def named(bot: PathLike | Player) -> Iterator[str]:
    """What a run's settings can call a bot."""
    if isinstance(bot, str | os.PathLike):
        yield os.fspath(bot)
        return
    key = f"bot_{len(vars(LENT))}_{id(bot)}"
    setattr(LENT, key, bot)
    try:
        yield f"{__name__}:LENT.{key}"
    finally:
        delattr(LENT, key)


@contextmanager
def run_folder(out: PathLike | None) -> Iterator[Path]:
    """The folder that was asked for, or else a temporary one."""
    if out is not None:
        yield Path(out)
        return
    with tempfile.TemporaryDirectory(prefix="fridgefeast-") as folder:
        yield Path(folder)
