"""The contract tests, for any registered game."""

import json
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import TypeVar

import numba
import numpy as np
from numpy.typing import NDArray

from .core import abilities, registry, states
from .core import game as games
from .core.contract import Ruleset
from .core.game import Game
from .engine.arrays import Floats, Masks, Records
from .engine.fields import record_dtype
from .engine.record import FORFEIT, NONE, State
from .io.checks import whole_number

__all__ = ["ContractError", "check_game"]

MAX_MOVES = 10_000
WORLDS = 4  # rebuilt from each observation
GUARD = 256  # values on each side of an observation or a mask, in which a stray write shows
UNWRITTEN = -77  # as a mask's value; an observation starts as NaN
MOVES_APART = 7  # After a game's first moves, the slower checks look at only one position in so many.
SAMPLES = 8  # of each game's positions, beside its last, for the abilities' checks

Scalar = TypeVar("Scalar", bound=np.generic)


class ContractError(AssertionError):
    """A game breaks the contract. The message says where, and how."""


def check_game(game: str, deals: int = 20, seed: int = 0, **options: object) -> list[str]:
    """Play a game, and check that it keeps the contract and each ability that it has.

    It cannot know whether the rules are the ones that were meant. Run it once with `NUMBA_BOUNDSCHECK=1` in the
    environment too: it then finds indices that are out of range, and tries `rebuild` on damaged observations.

    Args:
        game: A registered game's id or name.
        deals: How many games to play with each number of players.
        seed: Fixes the deals and the moves.
        **options: The game's options. Without `num_players`, every count that the game allows is checked.

    Returns:
        The names of the abilities that were checked. Those that the game lacks are skipped.

    Raises:
        ContractError: At the first fault, with its cause and the position in which it showed.
        ValueError: If the game is not registered, or refuses the options.
    """
    kind = registry.ruleset_type(game)
    deals = whole_number(deals, "deals", 1)
    seed = whole_number(seed, "seed", 0)
    for seats in [options["num_players"]] if "num_players" in options else kind.player_counts:
        rules = registry.ruleset(game, **{"first_player": "random", **options, "num_players": seats})
        with _within(f"{rules.id} for {rules.seats} players"):
            _check_ruleset(rules, range(seed, seed + deals))
    return [ability.__name__ for ability in _ABILITY_CHECKS if issubclass(kind, ability)]


def _require(condition: object, cause: str) -> None:
    if not condition:
        raise ContractError(cause)


@contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except ContractError as error:
        raise ContractError(f"{place}: {error}") from error.__cause__
    except Exception as error:
        raise ContractError(f"{place}: {type(error).__name__}: {error}") from error


def _check_ruleset(rules: Ruleset, seeds: range) -> None:
    _check_declarations(rules)
    _check_first_player(rules)
    samples: list[Game] = []
    for seed in seeds:
        with _within(f"seed {seed}"):
            samples += _play(rules, seed)
    for ability, check in _ABILITY_CHECKS.items():
        if isinstance(rules, ability):
            with _within(ability.__name__):
                check(rules, samples)


def _check_declarations(rules: Ruleset) -> None:
    shared_fields = set(record_dtype(State).names or ())
    _require(shared_fields <= set(rules.state_dtype.names or ()), "state_dtype must come from a subclass of State")
    _require(rules.endings[:1] == ("forfeit",), "the first of the endings must be 'forfeit'")
    _require(len(set(rules.action_names())) == rules.num_actions > 0, "each action needs a name of its own")
    actions = set(range(rules.num_actions))
    _require(rules.secret_actions <= actions, "secret_actions names an action that does not exist")
    for part in rules.layout.parts:
        if part.actions is not None:
            fits = set(part.actions) <= actions and part.shape[-1:] == (len(part.actions),)
            _require(fits, f"the part {part.name!r} needs one column for each of its actions, and they must exist")


def _check_first_player(rules: Ruleset) -> None:
    for seat in range(rules.seats):
        game = games.new_game(registry.ruleset(rules.id, **{**rules.keywords(), "first_player": seat}), 0)
        _require(game.record["first_player"][0] == seat, "deal ignores the option first_player; call start_game in it")


def _play(rules: Ruleset, seed: int) -> list[Game]:
    """Play one game, with a mix of greedy and random moves. Return copies of some of its positions."""
    chance = np.random.default_rng(seed)
    greed = chance.random()
    game = games.new_game(rules, seed)
    _require(not game.is_over, "deal leaves the game over")
    samples = []
    for move in range(MAX_MOVES):
        with _within(f"move {move}"):
            _check_state(rules, game.record)
            observation, mask = _observe(game, game.player)
            if move < MOVES_APART or move % MOVES_APART == 0 or game.is_over:
                samples += _check_sample(game, chance)
            if game.is_over:
                kept = chance.permutation(len(samples) - 1)[:SAMPLES]
                return [samples[index] for index in kept] + [game]
            action = _greedy(rules, observation, mask)
            game.step(action if chance.random() < greed else chance.choice(np.flatnonzero(mask)))
    raise ContractError(f"the game has not ended after {MAX_MOVES:,} moves")


def _check_sample(game: Game, chance: np.random.Generator) -> list[Game]:
    """Check a position from every seat, and what a forfeit would make of it."""
    samples = [game.clone()]
    if not game.is_over:
        samples.append(game.clone())
        samples[-1].forfeit()
    for sample in samples:
        with _within("after a forfeit") if sample.end_reason == "forfeit" else nullcontext():
            _check_next_deal(sample)
            for seat in range(game.num_players):
                _check_rebuild(sample, seat, chance)
    return samples


def _check_state(rules: Ruleset, record: Records) -> None:
    state = record[0]
    _require(0 <= state["player"] < rules.seats, f"state.player is {state['player']}, which is not a seat")
    _require(0 <= state["ending"] <= len(rules.endings), f"state.ending is {state['ending']}, which endings lacks")
    _require(state["ending"] != FORFEIT, "play ended the game with 1, which is a forfeit; its own endings start at 2")
    _require(state["forfeiter"] == NONE, "state.forfeiter must be NONE until a forfeit; call start_game in deal")
    is_turn_right = not state["ending"] or state["player"] == state["first_player"]
    _require(is_turn_right, "once the game is over, state.player must be the first player; end it with end_game")
    scores = state["score"][: rules.seats].tolist()
    lowest = rules.tables["lowest_score"][0]
    highest = rules.tables["highest_score"][0]
    _require(
        lowest <= min(scores) and max(scores) <= highest,
        f"the scores {scores} are not within the tables' lowest_score and highest_score, {lowest} and {highest}",
    )


def _guarded(size: int, fill: float, dtype: type[Scalar]) -> tuple[NDArray[Scalar], NDArray[Scalar]]:
    """An array, and the wider one in whose middle it lies."""
    wider = np.full(size + 2 * GUARD, fill, dtype)
    return wider[GUARD:-GUARD], wider


def _observe(game: Game, seat: int) -> tuple[Floats, Masks]:
    """A seat's observation and mask, checked."""
    rules = game.rules
    layout = rules.layout
    observation, around_observation = _guarded(layout.size, np.nan, np.float32)
    mask, around_mask = _guarded(rules.num_actions, UNWRITTEN, np.int8)
    rules.loops.observe_one(game.record, rules.tables, seat, observation, mask)

    outside = np.r_[:GUARD, -GUARD:0]
    _require(np.isnan(around_observation[outside]).all(), "observe writes outside the observation")
    _require((around_mask[outside] == UNWRITTEN).all(), "write_mask writes outside the mask")
    _require(((mask == 0) | (mask == 1)).all(), "write_mask must write 0 or 1 for every action; begin it with clear")
    _require(mask.any() or seat != game.mover, "write_mask allows no action, though the game is not over")
    _refuse(rules, np.isnan(observation), "observe leaves some of {} unwritten; begin it with clear")
    _refuse(rules, (observation < layout.low) | (observation > layout.high), "{} is not within its low and high")
    scales = np.repeat([part.scale for part in layout.parts], [part.size for part in layout.parts])
    _refuse(rules, observation % scales != 0, "{} is not a whole number times its scale; write it with put")
    return observation, mask


def _refuse(rules: Ruleset, wrong: NDArray[np.bool_], cause: str) -> None:
    if wrong.any():
        raise ContractError(cause.format(f"the part {rules.layout.part_at(int(wrong.argmax())).name!r}"))


def _greedy(rules: Ruleset, observation: Floats, mask: Masks) -> int:
    actions = np.empty(1, np.int64)
    rules.loops.greedy(rules.tables, observation[None], mask[None], actions)
    action = int(actions[0])
    _require(0 <= action < len(mask) and mask[action], f"greedy picks the action {action}, which is illegal")
    return action


def _check_next_deal(game: Game) -> None:
    """A batch deals into the record of the game before, which must leave no trace."""
    rules = game.rules
    keys = games.deal_keys(0, 1)
    fresh = states.dealt(rules, keys)
    reused = states.select(game.record, [0])
    rules.loops.deal(reused, rules.tables, np.zeros(1, np.int64), keys)
    for field in rules.state_dtype.names or ():
        _require(
            np.array_equal(fresh[field], reused[field]),
            f"deal must set state.{field} from state.generator alone, whatever the record held",
        )


def _check_rebuild(game: Game, seat: int, chance: np.random.Generator) -> None:
    rules = game.rules
    observation, mask = _observe(game, seat)
    worlds = states.empty(rules, WORLDS)
    worlds["generator"] = chance.integers(2**64, size=WORLDS, dtype=np.uint64)
    made = np.empty(WORLDS, np.bool_)
    rules.loops.rebuild(worlds, rules.tables, np.array([seat]), observation[None], made)
    _require(made.all(), f"rebuild refuses seat {seat}'s real observation")
    for field in ("player", "first_player", "ending", "forfeiter", "score", "out"):
        _require((worlds[field] == game.record[field]).all(), f"rebuild does not restore state.{field}")
    seen = states.observe(rules, worlds, np.arange(WORLDS), np.full(WORLDS, seat))
    _refuse(
        rules,
        (seen["observation"] != observation).any(axis=0),
        "{} changes when the game is rebuilt: either observe shows a secret, or rebuild does not restore it",
    )
    _require((seen["action_mask"] == mask).all(), "the legal actions depend on something that the mover cannot see")
    if numba.config.BOUNDSCHECK:  # type: ignore[attr-defined]
        _try_damaged(rules, observation, seat, chance)


def _try_damaged(rules: Ruleset, observation: Floats, seat: int, chance: np.random.Generator) -> None:
    """`rebuild` may refuse an observation with a few values changed, but must not index out of range."""
    damaged = observation.copy()
    for index in chance.integers(len(damaged), size=chance.integers(1, 4)):
        damaged[index] = chance.choice([rules.layout.low[index], rules.layout.high[index]])
    with _within("rebuild, given a damaged observation"), suppress(ValueError):
        states.worlds(rules, damaged[None], np.array([seat]), games.deal_keys(0, 1))


def _check_cards(rules: abilities.HasCards, samples: list[Game]) -> None:
    again = rules.read_cards(json.loads(json.dumps(rules.cards.model_dump(exclude_defaults=True))))
    _require(again.digest == rules.cards.digest, "the cards change when they are stored as JSON and read again")


def _check_random_cards(rules: abilities.HasRandomCards, samples: list[Game]) -> None:
    _require(rules.random_cards(0, False) == rules.random_cards(0, False), "random_cards must depend on its seed alone")
    options = rules.options.model_dump()
    rules.create(rules.random_cards(0, False), **options)
    same_sizes = rules.create(rules.random_cards(0, True), **options)
    is_same = same_sizes.layout.digest == rules.create(**options).layout.digest
    _require(is_same, "random_cards with same_layout must keep the standard set's layout")


def _check_positions(rules: abilities.HasPositions, samples: list[Game]) -> None:
    kind = type(rules)
    for number, game in enumerate(samples):
        seat = number % rules.seats
        position = game.to_dict()
        read = games.from_dict(kind, json.loads(json.dumps(position)), {})
        _require(read.to_dict() == position, "read_position does not restore what write_position wrote")
        _require(_look_alike(read, game, seat), "a game read from its position gives another observation or score")

        view = game.view(seat)
        other_view = Game(rules, game.record).resample(seat, number).view(seat)  # With no past to retell.
        for key in view:
            _require(view[key] == other_view.get(key), f"the view's {key!r} shows something that the observation hides")
        read = games.from_view(kind, json.loads(json.dumps(view)), number, {})
        _require(_look_alike(read, game, seat), "a game read from a view gives its seat another observation or score")


def _look_alike(one: Game, other: Game, seat: int) -> bool:
    is_same = np.array_equal(one.observe(seat)["observation"], other.observe(seat)["observation"])
    return is_same and one.scores() == other.scores()


def _check_words(rules: abilities.HasWords, samples: list[Game]) -> None:
    for game in samples:
        words = game.describe_all(game.legal_actions())
        _require(len(set(words.values())) == len(words), "describe gives two legal moves the same words")
        _require(isinstance(rules.draw_text(game.view(game.player)), str), "draw_text must return a string")
    for game in _finished(samples):
        for seat in range(rules.seats):
            for event in game.events(seat):
                _require({"type", "seat", "text"} <= event.keys(), f"the event {event} needs a type, a seat and a text")


def _check_pictures(rules: abilities.HasPictures, samples: list[Game]) -> None:
    sizes = {rules.draw_picture(game.view(0)).size for game in (samples[0], samples[len(samples) // 2], samples[-1])}
    _require(len(sizes) == 1, f"draw_picture must keep one size throughout a game, not {sorted(sizes)}")


def _check_page(rules: abilities.HasPage, samples: list[Game]) -> None:
    for name in ("board.js", "board.css"):
        _require((rules.page_folder / name).is_file(), f"page_folder has no {name}")


def _check_secrets(rules: abilities.HasSecrets, samples: list[Game]) -> None:
    weights = np.ones((1, rules.seats - 1, *map(len, rules.secret_names().values())))
    for game in samples:
        world = game.clone()
        refused = rules.redraw_secrets(world.record, np.array([game.player]), weights)
        _require(refused == NONE, "redraw_secrets finds nothing to draw, though every weight is 1")
        _require(_look_alike(world, game, game.player), "redraw_secrets changes what the observer sees")


def _check_balance_tables(rules: abilities.HasBalanceTables, samples: list[Game]) -> None:
    records = np.frombuffer(bytearray().join(game.record.tobytes() for game in _finished(samples)), rules.state_dtype)
    for title, rows in rules.tally(records, states.results(rules, records).shares).items():
        for name, ratio in rows.items():
            is_by_game = [np.shape(counts) for counts in ratio] == [records.shape] * 2
            _require(is_by_game, f"{title}: the row {name!r} needs a numerator and a denominator for each game")


def _check_tasks(rules: abilities.HasTasks, samples: list[Game]) -> None:
    for path in (rules.tasks_file, rules.exploit_file):
        tomllib.loads(path.read_text(encoding="utf-8"))


def _check_search_plan(rules: abilities.HasSearchPlan, samples: list[Game]) -> None:
    _require(np.hstack(rules.search).min() > 0, f"every number in {rules.search} must be above 0")


def _check_card_graph(rules: abilities.HasCardGraph, samples: list[Game]) -> None:
    graph = rules.card_graph()
    for name in (*graph.ingredients, *graph.places, graph.used_up, graph.cells, *graph.ignored):
        _require(name in rules.layout.offsets, f"card_graph names the part {name!r}, which the observation lacks")


def _finished(samples: list[Game]) -> list[Game]:
    return [game for game in samples if game.end_reason not in (None, "forfeit")]


_ABILITY_CHECKS: dict[type[Ruleset], Callable[..., None]] = {
    abilities.HasCards: _check_cards,
    abilities.HasRandomCards: _check_random_cards,
    abilities.HasPositions: _check_positions,
    abilities.HasWords: _check_words,
    abilities.HasPictures: _check_pictures,
    abilities.HasPage: _check_page,
    abilities.HasSecrets: _check_secrets,
    abilities.HasBalanceTables: _check_balance_tables,
    abilities.HasTasks: _check_tasks,
    abilities.HasSearchPlan: _check_search_plan,
    abilities.HasCardGraph: _check_card_graph,
}
