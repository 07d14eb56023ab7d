"""The settings of a training run. A config file is any of them, as TOML."""

import os
import tomllib
from collections.abc import Mapping
from typing import Annotated, Any, Self, TypeVar, cast

import tomli_w
from pydantic import AfterValidator, Field, field_validator, model_validator

from fridgefeast_env.bots.policy import names_code
from fridgefeast_env.core import registry
from fridgefeast_env.core.card_sets import CardSets, read_sets
from fridgefeast_env.core.contract import Json, Ruleset
from fridgefeast_env.engine.record import MAX_SEATS
from fridgefeast_env.io.checks import (
    AnyCase,
    LooseOptions,
    Model,
    Names,
    Whole,
    between,
    check_format,
    fold_key,
    plain,
    within,
)
from fridgefeast_env.io.configs import beside, read_config
from fridgefeast_env.io.files import Source

SETTINGS_FORMAT = 2
DEFAULT_STEPS = 5_000_000
NO_STEP_LIMIT = 10**12
DEFAULT_CHECKPOINT_EVERY = 1_000_000

BACKENDS = {
    "sb3": "fridgefeast_training.learners.ppo:PPOLearner",
    "lookahead": "fridgefeast_training.learners.lookahead:LookaheadLearner",
    "rllib": "fridgefeast_training.rllib.learner:RLlibLearner",
}
SIZES = "width", "depth", "head_width", "card_width", "any_cards"  # These choose and build the built-in network.
# A checkpoint does not depend on these, so a resumed run may change them.
CHANGEABLE = {"steps", "minutes", "threads", "device", "runners", "ray", "checkpoint_every", "evaluation_games"}
FOR_GAME = "for_game"
OLD_NAMES = {"trace": "gae_lambda"}
# A run's folder of format 1 lists these at their defaults, even where they had no use.
_ALWAYS_IN_FORMAT_1 = "candidates", "runners", "snapshot_every"

T = TypeVar("T")


def _as_toml_keeps_it(options: Json) -> Json:
    """A resumed run reads these back from its settings file, and must get the same."""
    try:
        return tomllib.loads(tomli_w.dumps(options))
    except TypeError as error:
        raise ValueError(f"must hold only numbers, text, lists and tables ({error})") from None


def is_code(name: str) -> bool:
    """Whether a name is `module:object`, or stands for an object that was passed from Python."""
    return names_code(name) or (name.startswith("<") and name.endswith(">"))


Count = Annotated[int, between(1, NO_STEP_LIMIT), Whole]
Size = Annotated[int, between(1, 1 << 16), Whole]
Amount = Annotated[float, Field(ge=0), Whole]
Positive = Annotated[float, Field(gt=0), Whole]
Share = Annotated[float, Field(ge=0, le=1), Whole]
Schedule = tuple[Amount, Amount]
Keywords = Annotated[dict[str, Any], AfterValidator(_as_toml_keeps_it)]


def setting(default: T, meaning: str) -> T:
    return cast(T, Field(default, description=meaning))


class Settings(Model):
    """A run's settings, checked and read-only, with an attribute for each key of a config."""

    format: int = setting(SETTINGS_FORMAT, "The version of this format.")
    game: str = setting(registry.DEFAULT_GAME, "The game.")
    options: LooseOptions = setting({}, "Its options, such as `num_players` and `cards`, which may be a list.")
    backend: str = setting("sb3", "The learner: `sb3`, `lookahead`, `rllib`, or your own as `module:object`.")
    backend_options: Keywords = setting({}, "Keyword arguments for your own learner.")
    seed: Annotated[int, between(0, 2**63 - 1), Whole] | None = setting(None, "Drawn, and recorded, if it is left out.")
    steps: Count = setting(
        DEFAULT_STEPS, "How many of its own decisions the learner learns from. With `minutes` alone, there is no limit."
    )
    minutes: Positive | None = setting(None, "A limit on time; the schedules follow the nearer limit.")
    opponents: dict[str, Amount] = setting(
        {"self": 0.75, "past": 0.1, "greedy": 0.1, "random": 0.05},
        "Shares of the games, by bot name, policy file or `module:object`. `self` is the learner in every seat, "
        "`past` its earlier versions, and `erratic` those with a random move one time in four.",
    )
    random_openings: Share = setting(
        0.0, "The share of games in which each seat's first move, such as its house, is drawn."
    )
    start_from: str | None = setting(None, "A bot or policy file that the network begins as.")
    start_players: Annotated[int, between(2, MAX_SEATS), Whole] | None = setting(
        None, "The player count that `start_from` is for, if it is a graph of cards for another."
    )

    network: str | None = setting(None, "Your own network, as `module:object`. By default it is a built-in one.")
    network_options: Keywords = setting({}, "Keyword arguments for your own network.")
    width: Annotated[int, between(8, 2048), Whole] = setting(192, "Units in each layer of the network's trunk.")
    depth: Annotated[int, between(1, 16), Whole] = setting(2, "Layers in the trunk.")
    head_width: Annotated[int, between(1, 512), Whole] = setting(24, "Units in the layer that scores each card.")
    card_width: Annotated[int, between(0, 512), Whole] = setting(
        0, "Above 0, the network is a graph of the cards, with this many units for each. Local Foods needs `any_cards`."
    )
    any_cards: bool = setting(False, "Whether that graph is the one that plays any card set and player count.")

    envs: Size = setting(512, "Games played at once.")
    rollout: Annotated[int, between(2, 4096), Whole] = setting(
        32, "Decisions in each game between updates (`n_steps`)."
    )
    minibatch: Annotated[int, between(2, 1 << 20), Whole] = setting(
        1024, "Decisions in each gradient step (`batch_size`)."
    )
    epochs: Annotated[int, between(1, 100), Whole] = setting(1, "Passes over each rollout (`n_epochs`).")
    learning_rate: Schedule = setting((1.5e-3, 1e-4), "One number, or a first and a last with a straight line between.")
    entropy: Schedule = setting((0.03, 0.005), "The weight of the entropy bonus (`ent_coef`), in the same form.")
    gamma: Share = setting(1.0, "The discount, for each of a seat's own decisions.")
    gae_lambda: Share = setting(
        0.8, "How much of later rewards is mixed into a target. `trace` is another name for it."
    )
    clip_range: Positive = setting(0.2, "How far PPO lets the ratio of a move's probabilities go from 1.")
    clip_range_vf: Positive | None = setting(None, "How far PPO lets a value move; by default, without limit.")
    vf_coef: Amount = setting(0.5, "The weight of the value loss in PPO.")
    max_grad_norm: Positive = setting(0.5, "The norm to which PPO clips a gradient.")
    target_kl: Positive | None = setting(None, "PPO ends an update early if the KL divergence passes 1.5 times this.")
    normalize_advantage: bool = setting(True, "Whether PPO standardises the advantages of each minibatch.")
    margin_weight: Amount = setting(0.3, "What winning by a typical margin adds to the reward for the win.")
    candidates: Annotated[int, between(2, 64), Whole] = setting(4, "Moves tried in each position, by `lookahead`.")
    turns_ahead: Annotated[int, between(0, 16), Whole] = setting(
        0, "Above 0, `lookahead` learns from a search: it plays on from each likely move for this many turns."
    )
    card_sets: Annotated[int, between(0, 256), Whole] = setting(
        0,
        "Above 0, `lookahead` splits its games among this many tables, with 2 to 4 players. Some have the run's "
        "cards, and the rest random sets that keep changing. It needs `any_cards`.",
    )
    own_cards: Share = setting(1 / 3, "The share of those tables that have the run's cards.")
    avoid_absurd_moves: bool = setting(
        False, "Whether `lookahead` learns to hold back from [absurd moves](bots.md#absurd-moves)."
    )
    runners: Annotated[int, between(0, 1024), Whole] = setting(2, "Remote env runners, for `rllib`.")
    ray: str | None = setting(None, "The address of the cluster that they run on; by default, a local one.")

    threads: Annotated[int, between(1, 256), Whole] | None = setting(
        None, "Torch's threads; by default all cores. Use 1 on a busy machine."
    )
    device: Annotated[str, AnyCase] = setting(
        "auto", "`cpu`, `cuda`, `cuda:1` and so on; `auto` takes a GPU if it can."
    )
    snapshot_every: Count = setting(500_000, "Decisions between the versions that join `past`.")
    checkpoint_every: Count = setting(
        DEFAULT_CHECKPOINT_EVERY,
        "Decisions between checkpoints, each with an evaluation. By default each tenth of a run has one too.",
    )
    evaluation_games: Annotated[int, between(0, 1_000_000), Whole] = setting(
        400, "Games against `random` and `greedy`."
    )

    @model_validator(mode="before")
    @classmethod
    def _accept_old_names(cls, data: object) -> object:
        return _with_present_names(data) if isinstance(data, Mapping) else data

    @field_validator("backend")
    @classmethod
    def _built_in_or_code(cls, name: str) -> str:
        return name if is_code(name) else Names(BACKENDS, "backend").match(name)

    @field_validator("network")
    @classmethod
    def _code(cls, name: str | None) -> str | None:
        if name is not None and not is_code(name):
            raise ValueError(f"must have the form module:object, not {name!r}; card_width chooses a built-in network")
        return name

    @field_validator("opponents", mode="before")
    @classmethod
    def _equal_shares(cls, value: object) -> object:
        names = [value] if isinstance(value, str) else value
        if isinstance(names, Mapping):
            return {plain(name): share for name, share in names.items()}
        if not isinstance(names, list | tuple):
            return value
        for name in names:
            if not isinstance(name, str):
                raise ValueError(f"each must be a name, a path or module:object, not {type(name).__name__}")
        return dict.fromkeys(names, 1.0)

    @field_validator("learning_rate", "entropy", mode="before")
    @classmethod
    def _constant(cls, value: object) -> object:
        return (value, value) if isinstance(value, int | float) else value

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not any(self.opponents.values()):
            raise ValueError("opponents: at least one needs a share above 0")
        if self.card_width == 1:
            raise ValueError("card_width must be 0, or else 2 or more")
        if self.any_cards and not self.card_width and self.start_from is None:
            raise ValueError("any_cards needs a card_width above 0")
        if self.envs * self.rollout > 1 << 22:
            raise ValueError(f"envs times rollout is over the limit of {1 << 22:,} decisions")
        return self

    def rules(self) -> Ruleset:
        """The game, with its options and cards; the first set, if the cards are a list."""
        return self.sets().rules

    def sets(self) -> CardSets:
        if callable(self.options.get("cards")):
            raise ValueError("cards: a run cannot store a function; give a list of sets, or set card_sets")
        return read_sets(registry.ruleset_type(self.game), self.options)

    def sizes(self) -> Json:
        """The sizes of the built-in network."""
        return {name: getattr(self, name) for name in SIZES}

    def learning_rate_at(self, progress: float) -> float:
        """The learning rate when the share `progress` of the run is done."""
        return _along(self.learning_rate, progress)

    def entropy_at(self, progress: float) -> float:
        """The weight of the entropy bonus when the share `progress` of the run is done."""
        return _along(self.entropy, progress)


def _along(schedule: tuple[float, float], progress: float) -> float:
    return schedule[0] + (schedule[1] - schedule[0]) * min(progress, 1.0)


def _with_present_names(document: Mapping[str, object]) -> Json:
    renamed: Json = {}
    for key, value in document.items():
        folded = fold_key(key)
        name = OLD_NAMES.get(folded, folded if folded in Settings.model_fields else key)
        if name in renamed:
            raise ValueError(f"the key {name!r} appears twice, the second time as {key!r}")
        renamed[name] = value
    return renamed


def read_settings(config: Source | None, changes: Mapping[str, object], is_runs_own: bool = False) -> Settings:
    """A config's settings with some changed, and with the options and cards written out in full.

    The result's `model_fields_set` holds those that were asked for. This imports nothing that they name. Files are
    looked for beside the config, unless it `is_runs_own`: those were found when the run began.
    """
    document, label = ({}, "settings") if config is None else read_config(config)
    with within(label):
        changed = _with_present_names(plain(changes))
        fields = _read_fields(_for_its_game(document, changed), None if is_runs_own else label)
        check_format(changed.get("format", SETTINGS_FORMAT), SETTINGS_FORMAT)
        options = fields.get("options", {}) | Settings.parse({"options": changed.get("options", {})}).options
        settings = Settings.parse(fields | changed | {"options": options})
        sets = settings.sets()
        resolved: Json = {"format": SETTINGS_FORMAT, "game": sets.rules.game, "options": _written_out(sets)}
        if _is_limited_by_time_alone(fields, changed, is_runs_own):
            resolved["steps"] = NO_STEP_LIMIT
        if settings.backend == "rllib":
            if "opponents" in settings.model_fields_set and list(settings.opponents) != ["self"]:
                raise ValueError("opponents: the backend rllib does self-play only")
            if settings.random_openings:
                raise ValueError("random_openings: the backend rllib has none")
            resolved["opponents"] = {"self": 1.0}
    return settings.model_copy(update=resolved)


def _is_limited_by_time_alone(written: Json, changed: Json, is_runs_own: bool) -> bool:
    """Whether `minutes` was asked for, and `steps` was not.

    A run's own file lists `steps` whether or not it was asked for, so there only a value other than the default counts.
    The file's `minutes` has had its effect on `steps` already.
    """
    asked = dict(written)
    if is_runs_own:
        asked.pop("minutes", None)
        if asked.get("steps") == DEFAULT_STEPS:
            del asked["steps"]
    asked |= changed
    return asked.get("minutes") is not None and "steps" not in asked


def with_whole_paths(settings: Settings) -> Settings:
    """A run's policy files must be found again from any working folder, and never taken for the run's own."""

    def whole(name: str) -> str:
        return os.path.realpath(name) if "." in name and os.path.isfile(name) else name

    found: Json = {
        "start_from": settings.start_from and whole(settings.start_from),
        "opponents": {whole(name): share for name, share in settings.opponents.items()},
    }
    return settings.model_copy(update={key: value for key, value in found.items() if value != getattr(settings, key)})


def _written_out(sets: CardSets) -> Json:
    options = sets.rules.keywords()
    if sets.is_many:
        options["cards"] = [sets[number].cards.model_dump(exclude_defaults=True) for number in range(sets.count)]
    return options


def _for_its_game(document: Mapping[str, object], changed: Json) -> Json:
    """A config's table `for_game` has further settings for some games. Those for the run's game take precedence."""
    common = _with_present_names({key: value for key, value in document.items() if fold_key(key) != FOR_GAME})
    tables = next((value for key, value in document.items() if fold_key(key) == FOR_GAME), {})
    if not isinstance(tables, Mapping) or not all(isinstance(table, Mapping) for table in tables.values()):
        raise ValueError(f"{FOR_GAME}: must have a table of settings for each game, such as [{FOR_GAME}.local_foods]")
    if not tables:
        return common
    game = Settings.parse({"game": (common | changed).get("game", registry.DEFAULT_GAME)}).game
    with within(FOR_GAME):
        by_game = {registry.ruleset_type(name): _with_present_names(table) for name, table in tables.items()}
    return common | by_game.get(registry.ruleset_type(game), {})


def _read_fields(document: Mapping[str, object], label: str | None) -> Json:
    """The settings that a config gives, with the files that it names looked for beside it."""
    check_format(document.get("format", SETTINGS_FORMAT), SETTINGS_FORMAT)
    fields = Settings.parse(document).model_dump(exclude_unset=True)
    if fields.get("format") == 1:
        for name in _ALWAYS_IN_FORMAT_1:
            if fields.get(name) == Settings.model_fields[name].default:
                del fields[name]
    if label is None:
        return fields
    if "cards" in fields.get("options", {}):
        cards = fields["options"]["cards"]
        is_list = isinstance(cards, list | tuple)
        fields["options"]["cards"] = [beside(label, one) for one in cards] if is_list else beside(label, cards)
    if "opponents" in fields:
        fields["opponents"] = {beside(label, name): share for name, share in fields["opponents"].items()}
    if "start_from" in fields:
        fields["start_from"] = beside(label, fields["start_from"])
    return fields
