"""A bot's games as a Minari dataset, for imitation and offline RL. This needs the extra `datasets`."""

import dataclasses
import os
import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from tqdm import tqdm

from .bots.base import Bot
from .bots.batch_driver import BatchDriver
from .bots.binding import bind, rules_for
from .bots.policy import Source
from .bots.seats import BotSeats
from .bots.shipped import shipped_policies
from .bots.simple import SIMPLE_POLICIES
from .bots.url_bot import is_url
from .core import seeds, states
from .core.contract import Json, Ruleset
from .core.seeds import Stream
from .core.simulator import Simulator
from .core.states import MAX_GAMES, Observation
from .engine.arrays import Ints, Records
from .engine.outcome import SCORE
from .envs.rewards import reward_number
from .envs.single import NO_RANK
from .extras import require
from .io.checks import whole_number

if TYPE_CHECKING:
    from minari import MinariDataset
    from minari.data_collector import EpisodeBuffer

__all__ = ["record"]

GAMES_AT_ONCE = 250


def record(
    policy: Source,
    dataset_id: str,
    games: int = 1000,
    opponents: Source = "greedy",
    seed: int | None = None,
    *,
    reward: str = "win",
    progress: bool = True,
    game: str | None = None,
    **options: Any,
) -> "MinariDataset":
    """Play `policy` against `opponents`, from each seat in turn, and store its side of every game.

    An episode is what the Gymnasium env would give with `compact=True`, and its `infos` has the masks. The games are
    written as they finish, so a stop keeps those that are done.

    Args:
        policy: Any bot that `evaluate` takes.
        dataset_id: Minari's name for it, such as `"fridgefeast/strong-v0"`. One that exists is refused.
        games: How many episodes.
        opponents: A bot or a mixture, for every other seat.
        seed: Fixes the deals and the bots' random choices.
        reward: `"win"`, `"rank"`, `"margin"` or `"score"`.
        progress: Whether to show a progress bar.
        game: The game's name or id. It and its options default to those that `policy` was loaded for.
        **options: The game's options, such as `num_players` and `cards`.
    """
    require("datasets")
    count = whole_number(games, "games", 1, MAX_GAMES)
    reward_number(reward)
    rules = rules_for(policy, game, options)
    bots = [bind(source, rules, urls=True) for source in (policy, opponents)]
    _check_is_free(dataset_id)
    seed = seeds.child_seed(None, Stream.DEALS) if seed is None else seed
    keys = seeds.keys(seed, Stream.DEALS, count)
    dataset = None
    with tqdm(total=count, unit=" games", disable=not progress) as bar:
        for start in range(0, count, GAMES_AT_ONCE):
            for side, bot in enumerate(bots):
                bot.reset(seeds.child_seed(seed, Stream.BOTS, start, side))
            dealt = states.dealt(rules, keys[start : start + GAMES_AT_ONCE])
            episodes = _play(rules, dealt, (start + np.arange(len(dealt))) % rules.seats, bots, reward)
            if dataset is None:
                about = f"{bots[0].name} against {bots[1].name} in {rules.title}, with seed {seed}"
                dataset = _create(dataset_id, _env_spec(rules, opponents, reward), bots[0].name, about)
            dataset.update_dataset_from_buffer(episodes)
            bar.update(len(dealt))
    assert dataset is not None
    return dataset


class _Recorder(BotSeats):
    """A bot's seats, which note what it sees and does."""

    def __init__(self, bot: Bot, games: Records) -> None:
        super().__init__(bot, len(games))
        self._games = Simulator(bot.rules, games)
        self.steps: list[list[tuple[Any, ...]]] = [[] for _ in games]  # each has an observation, mask, score and action

    def act(self, seen: Observation, rows: Ints, seats: Ints) -> Ints:
        actions = super().act(seen, rows, seats)
        self.note(rows, seats, actions)
        return actions

    def note(self, rows: Ints, seats: Ints, actions: Ints) -> None:
        games = self._games.select(rows)
        seen = games.observe(seats, compact=True)
        scores = games.scores()[np.arange(len(rows)), seats]
        for row, *step in zip(rows.tolist(), seen["observation"], seen["action_mask"], scores, actions, strict=True):
            self.steps[row].append(tuple(step))


def _play(rules: Ruleset, games: Records, seats: Ints, bots: list[Bot], reward: str) -> list["EpisodeBuffer"]:
    from minari.data_collector import EpisodeBuffer

    rows = np.arange(len(games))
    recorder = _Recorder(bots[0], games)
    driver = BatchDriver(rules, games, [recorder, BotSeats(bots[1], len(games))])
    driver.begin(rows, (np.arange(rules.seats) != seats[:, None]).astype(np.int64))
    driver.let_bots_move(rows)
    recorder.note(rows, seats, np.zeros_like(rows))
    final_rewards = Simulator(rules, games).rewards(reward)[rows, seats]
    ranks = states.results(rules, games).ranks[rows, seats]

    episodes = []
    for row, steps in enumerate(recorder.steps):
        observations, masks, scores, actions = map(np.array, zip(*steps, strict=True))
        is_last = np.arange(len(steps)) == len(steps) - 1
        rewards = np.diff(scores) if reward_number(reward) == SCORE else final_rewards[row] * is_last[1:]
        infos = {  # Minari cannot read back an array with one number for each step, so those are lists.
            "action_mask": masks,
            "seat": [int(seats[row])] * len(steps),
            "score": scores.tolist(),
            "rank": np.where(is_last, ranks[row], NO_RANK).tolist(),
            "forfeit": [False] * len(steps),
        }
        episode: Json = {
            "observations": observations,
            "actions": actions[:-1],
            "rewards": rewards.astype(np.float64).tolist(),
            "terminations": is_last[1:].tolist(),
            "truncations": [False] * (len(steps) - 1),
        }
        if len(steps) > 1:  # In an outside game, a seat may get no move.
            episodes.append(EpisodeBuffer(**episode, infos=infos))
    return episodes


def _check_is_free(dataset_id: str) -> None:
    from minari.dataset.minari_dataset import parse_dataset_id
    from minari.storage.datasets_root_dir import get_dataset_path

    if folder := os.environ.get("MINARI_DATASETS_PATH"):  # Minari 0.6 fails on a relative one.
        os.environ["MINARI_DATASETS_PATH"] = os.path.abspath(folder)
    try:
        parse_dataset_id(dataset_id)
    except (ValueError, TypeError):
        raise ValueError(f"a dataset's id is like fridgefeast/strong-v0, not {dataset_id!r}") from None
    if (path := get_dataset_path(dataset_id)).exists():
        raise ValueError(f"the dataset {dataset_id} exists already, in {path}; give this one another name or version")


def _create(dataset_id: str, spec: gymnasium.envs.registration.EnvSpec, bot: str, about: str) -> "MinariDataset":
    import minari

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="minari")  # It asks for an author, an e-mail address and a link.
        return minari.create_dataset_from_buffers(
            dataset_id, [], spec, algorithm_name=bot, description=about, data_format="parquet", jpeg_encoding=False
        )


def _env_spec(rules: Ruleset, opponents: Source, reward: str) -> gymnasium.envs.registration.EnvSpec:
    """What `recover_environment` makes. It is stored as JSON, so it holds the cards themselves, and bots by name."""
    spec = gymnasium.spec(f"fridgefeast/{rules.id}")
    keywords = rules.options.model_dump(mode="json") | {"reward": reward, "compact": True}
    if cards := rules.stored().get("cards"):
        keywords["cards"] = cards
    parts = list(opponents.items()) if isinstance(opponents, Mapping) else [(opponents, 1)]
    if all(_has_name(part) for part, _ in parts):
        named = {_lasting_name(part, rules): float(weight) for part, weight in parts}
        keywords["opponents"] = named if len(named) > 1 else next(iter(named))
    else:
        advice = "pass opponents= to recover_environment, which otherwise seats greedy"
        warnings.warn(f"a dataset cannot store an object or a URL as its opponents; {advice}", stacklevel=3)
    return dataclasses.replace(spec, kwargs=spec.kwargs | keywords)


def _has_name(source: object) -> bool:
    return isinstance(source, str | os.PathLike) and not is_url(source)


def _lasting_name(source: Any, rules: Ruleset) -> str:
    """A shipped bot's name with its version, or a file's whole path."""
    name = bind(source, rules, warn=False).name
    return (
        name if name in SIMPLE_POLICIES | shipped_policies(rules) or not os.path.isfile(name) else os.path.abspath(name)
    )
