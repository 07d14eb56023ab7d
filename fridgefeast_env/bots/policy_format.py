"""The metadata of a policy file, which says what it may play."""

import json
import warnings
from collections.abc import Mapping

from ..core.card_inputs import HasCardInputs
from ..core.contract import Ruleset
from ..io.checks import check_format

# Format 2 adds memory and `deterministic`. A file with neither is written as format 1, which every release reads.
POLICY_FORMAT = 2
MAX_POLICY_BYTES = 256 << 20
MASKED_LOGIT = -1e9
_PREFIX = "fridgefeast."
CARDS_KEY = f"{_PREFIX}cards"
ANY_CARDS_KEY = f"{_PREFIX}any_cards"  # marks a network that can be refitted to any card set, and gives its sizes


def metadata_for(rules: Ruleset, deterministic: bool = False, memory: bool = False) -> dict[str, str]:
    facts = {
        "format": "2" if deterministic or memory else "1",
        "game": rules.name,
        "game_version": str(rules.version),
        "options": json.dumps(rules.stored()["options"]),
        "cards": rules.cards.digest,
        "layout": rules.layout.digest,
    }
    if deterministic:
        facts["deterministic"] = "true"
    return {_PREFIX + key: value for key, value in facts.items()}


def takes_best_move(metadata: Mapping[str, str]) -> bool:
    """Whether a file's logits are only to be compared, as Q-values are, and not sampled from."""
    return metadata.get(f"{_PREFIX}deterministic") == "true"


def stated(metadata: Mapping[str, str]) -> tuple[dict[str, str], dict[str, object]]:
    """A file's facts, and the options that it was trained with."""
    facts = {key.removeprefix(_PREFIX): value for key, value in metadata.items() if key.startswith(_PREFIX)}
    if not facts.get("format", "").isdecimal():
        raise ValueError("an ONNX file, but not a Fridge Feast policy: it has no metadata; make one with `export`")
    check_format(int(facts["format"]), POLICY_FORMAT)
    for key in ("game", "game_version", "options", "cards", "layout"):
        if key not in facts:
            raise ValueError(f"the metadata lacks {_PREFIX}{key}")
    try:
        return facts, dict(json.loads(facts["options"]))
    except (TypeError, ValueError, RecursionError):
        raise ValueError(f"the metadata {_PREFIX}options is not a JSON object") from None


def check_game(metadata: Mapping[str, str], rules: Ruleset) -> None:
    facts, _ = stated(metadata)
    game = f"{facts['game']}_v{facts['game_version']}"
    if game != f"{rules.name}_v{rules.version}":
        raise ValueError(f"this policy is for the game {game}, not {rules.name}_v{rules.version}")


def check_metadata(metadata: Mapping[str, str], rules: Ruleset, label: str) -> None:
    """Refuse a policy that cannot play these rules, and warn of one that was trained for others."""
    check_game(metadata, rules)
    facts, trained = stated(metadata)
    if trained.get("num_players") != rules.seats:
        raise ValueError(f"this policy is for {trained.get('num_players')} players, not num_players={rules.seats}")
    if facts["layout"] != rules.layout.digest:
        cause = "this policy is for another observation layout: it was trained on cards of other sizes"
        raise ValueError(f"{cause}. {_advice(rules)}")
    if facts["cards"] != rules.cards.digest:
        cause = (
            f"{label} was trained with other cards. It knows each card only by its place in the list, so if the "
            "cards are different or in another order, it takes them for the wrong ones and can play very badly"
        )
        warnings.warn(f"{cause}. {_advice(rules)}", stacklevel=2)
    # Observations are relative to the seat, so it makes no difference who starts.
    others = [
        f"{key}={trained[key]!r}, not {value!r}"
        for key, value in rules.options.model_dump(exclude={"first_player"}).items()
        if trained.get(key, value) != value
    ]
    if others:
        warnings.warn(f"{label} was trained with {'; '.join(others)}, so it may play worse", stacklevel=2)


def _advice(rules: Ruleset) -> str:
    if isinstance(rules, HasCardInputs):
        return "strong-v2 plays any card set"
    command = f"fridgefeast train --game {rules.game} --cards FILE --players {rules.seats} --start-from greedy"
    return f"greedy plays any card set; to train a network for this one, run: {command}"
