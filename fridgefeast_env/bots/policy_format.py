"""The metadata of a policy file, which says what it may play."""

import json
from collections.abc import Mapping

from ..core.card_inputs import HasCardInputs
from ..core.contract import Ruleset
from ..io.checks import check_format

POLICY_FORMAT = 2  # Format 1 is the same without memory and `deterministic`.
MAX_POLICY_BYTES = 256 << 20
MASKED_LOGIT = -1e9
_PREFIX = "fridgefeast."
CARDS_KEY = f"{_PREFIX}cards"
DIAL_KEY = f"{_PREFIX}skill_dial"
ANY_CARDS_KEY = f"{_PREFIX}any_cards"  # marks a network that can be bound to any card set, and gives its sizes


def metadata_for(rules: Ruleset, deterministic: bool = False) -> dict[str, str]:
    facts = {
        "format": str(POLICY_FORMAT),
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


def misfits(metadata: Mapping[str, str], rules: Ruleset, label: str) -> tuple[str, ...]:
    """Refuse a policy that cannot play these rules. Return a warning for each way in which it learned others."""
    check_game(metadata, rules)
    facts, trained = stated(metadata)
    if trained.get("num_players") != rules.seats:
        raise ValueError(f"this policy is for {trained.get('num_players')} players, not num_players={rules.seats}")
    if facts["layout"] != rules.layout.digest:
        cause = "this policy is for another observation layout: it was trained on cards of other sizes"
        raise ValueError(f"{cause}. {_advice(rules)}")
    found = []
    if facts["cards"] != rules.cards.digest:
        found.append(
            f"{label} was trained with other cards. It knows each card only by its place in the list, so if the "
            "cards are different or in another order, it takes them for the wrong ones and can play very badly. "
            f"{_advice(rules)}"
        )
    # Observations are relative to the seat, so it makes no difference who starts.
    others = [
        f"{key}={trained[key]!r}, not {value!r}"
        for key, value in rules.options.model_dump(exclude={"first_player"}).items()
        if trained.get(key, value) != value
    ]
    if others:
        found.append(f"{label} was trained with {'; '.join(others)}, so it may play worse")
    return tuple(found)


def _advice(rules: Ruleset) -> str:
    if isinstance(rules, HasCardInputs):
        return "strong plays any card set"
    command = f"fridgefeast train --game {rules.game} --cards FILE --players {rules.seats} --start-from greedy"
    return f"greedy plays any card set; to train a network for this one, run: {command}"
