"""The settings of a training run. A config file is any of them, as TOML."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import tomli_w
from pydantic import Field, field_validator, model_validator

from fridgefeast_env.core import registry
from fridgefeast_env.core.contract import Ruleset
from fridgefeast_env.documents.checks import AnyCase, LooseOptions, Model, Whole, between, check_format, within
from fridgefeast_env.documents.configs import beside, read_config
from fridgefeast_env.documents.files import Source
from fridgefeast_env.engine.record import MAX_SEATS

SETTINGS_FORMAT = 1

Count = Annotated[int, between(1, 10**12), Whole]
Size = Annotated[int, between(1, 1 << 16), Whole]
Amount = Annotated[float, Field(ge=0), Whole]
Schedule = tuple[Amount, Amount]


def setting(default: Any, meaning: str) -> Any:
    return Field(default, description=meaning)


class Settings(Model):
    format: int = setting(SETTINGS_FORMAT, "The version of this format.")
    game: str = setting(registry.DEFAULT_GAME, "The game.")
    options: LooseOptions = setting({}, "Its options, such as `num_players` and `cards`.")
    backend: Annotated[Literal["sb3", "lookahead", "rllib"], AnyCase] = setting("sb3", "The learner.")
    seed: Annotated[int, between(0, 2**63 - 1), Whole] | None = setting(None, "Drawn, and recorded, if it is left out.")
    steps: Count = setting(5_000_000, "How many of its own decisions the learner learns from.")
    minutes: Annotated[float, Field(gt=0)] | None = setting(
        None, "A limit on time; the schedules follow the nearer limit."
    )
    opponents: dict[str, Amount] = setting(
        {"self": 0.75, "past": 0.1, "greedy": 0.1, "random": 0.05},
        "Shares of the games, by bot name or policy file. `self` is the learner in every seat, `past` its earlier "
        "versions, and `erratic` those with a random move one time in four.",
    )
    random_openings: Annotated[float, Field(ge=0, le=1)] = setting(
        0.0, "The share of games in which each seat's first move, such as its house, is drawn."
    )
    start_from: str | None = setting(None, "A bot or policy file that the network begins as.")
    start_players: Annotated[int, between(2, MAX_SEATS), Whole] | None = setting(
        None, "The player count that `start_from` is for, if it is a graph of cards for another."
    )

    width: Annotated[int, between(8, 2048), Whole] = setting(192, "Units in each layer of the network's trunk.")
    depth: Annotated[int, between(1, 16), Whole] = setting(2, "Layers in the trunk.")
    head_width: Annotated[int, between(1, 512), Whole] = setting(24, "Units in the layer that scores each card.")
    card_width: Annotated[int, between(0, 512), Whole] = setting(
        0, "Above 0, the network is a graph of the cards, with this many units for each. Fridge Feast only."
    )

    envs: Size = setting(512, "Games played at once.")
    rollout: Annotated[int, between(2, 4096), Whole] = setting(32, "Decisions in each game between updates.")
    minibatch: Annotated[int, between(2, 1 << 20), Whole] = setting(1024, "Decisions in each gradient step.")
    epochs: Annotated[int, between(1, 100), Whole] = setting(1, "Passes over each rollout.")
    learning_rate: Schedule = setting((1.5e-3, 1e-4), "From the first value to the second, in a straight line.")
    entropy: Schedule = setting((0.03, 0.005), "The weight of the entropy bonus, likewise.")
    trace: Annotated[float, Field(ge=0, le=1)] = setting(0.8, "Lambda, which mixes later rewards into a target.")
    margin_weight: Amount = setting(0.3, "What winning by a typical margin adds to the reward for the win.")
    candidates: Annotated[int, between(2, 64), Whole] = setting(4, "Moves tried in each position, by `lookahead`.")
    runners: Annotated[int, between(0, 1024), Whole] = setting(2, "Remote env runners, for `rllib`.")
    ray: str | None = setting(None, "The address of the cluster that they run on; by default, a local one.")

    threads: Annotated[int, between(1, 256), Whole] | None = setting(
        None, "Torch's threads; by default all cores. Use 1 on a busy machine."
    )
    device: Annotated[str, AnyCase] = setting(
        "auto", "`cpu`, `cuda`, `cuda:1` and so on; `auto` takes a GPU if it can."
    )
    snapshot_every: Count = setting(500_000, "Decisions between the versions that join `past`.")
    checkpoint_every: Count = setting(1_000_000, "Decisions between checkpoints, each with an evaluation.")
    evaluation_games: Annotated[int, between(0, 1_000_000), Whole] = setting(
        400, "Games against `random` and `greedy`."
    )

    @field_validator("opponents", mode="before")
    @classmethod
    def _equal_shares(cls, value: Any) -> Any:
        names = [value] if isinstance(value, str | Path) else value
        return {str(name): 1.0 for name in names} if isinstance(names, list | tuple) else value

    @field_validator("learning_rate", "entropy", mode="before")
    @classmethod
    def _constant(cls, value: Any) -> Any:
        return (value, value) if isinstance(value, int | float) else value

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not sum(self.opponents.values()):
            raise ValueError("opponents: at least one needs a share above 0")
        if self.card_width == 1:
            raise ValueError("card_width must be 0, or else 2 or more")
        if self.envs * self.rollout > 1 << 22:
            raise ValueError(f"envs times rollout is over the limit of {1 << 22:,} decisions")
        return self

    def rules(self) -> Ruleset:
        return registry.ruleset(self.game, **self.options)

    def sizes(self) -> dict[str, int]:
        return self.model_dump(include={"width", "depth", "head_width", "card_width"})

    def to_toml(self) -> str:
        return tomli_w.dumps(self.model_dump(exclude_none=True))


def read_settings(config: Source | None, changes: Mapping[str, Any]) -> Settings:
    """A config's settings with some changed, and with the options and cards written out in full."""
    document, label = ({}, "settings") if config is None else read_config(config)
    with within(label):
        check_format(document.get("format", SETTINGS_FORMAT), SETTINGS_FORMAT)
        stored = Settings.parse(document)
        options = dict(stored.options)
        if "cards" in options:
            options["cards"] = beside(label, options["cards"])
        opponents = {beside(label, name): share for name, share in stored.opponents.items()}
        fields = stored.model_dump() | {"opponents": opponents, "start_from": beside(label, stored.start_from)}
        if "opponents" not in stored.model_fields_set:
            del fields["opponents"]
        settings = Settings.parse(fields | dict(changes) | {"options": options | changes.get("options", {})})
        rules = settings.rules()
        resolved: dict[str, Any] = {"game": rules.game, "options": rules.keywords()}
        if settings.backend == "rllib":
            if "opponents" in settings.model_fields_set and list(settings.opponents) != ["self"]:
                raise ValueError("opponents: the backend rllib does self-play only")
            if settings.random_openings:
                raise ValueError("random_openings: the backend rllib has none")
            resolved["opponents"] = {"self": 1.0}
    return settings.model_copy(update=resolved)


def along(schedule: tuple[float, float], progress: float) -> float:
    return schedule[0] + (schedule[1] - schedule[0]) * min(progress, 1.0)
