"""The games, by versioned id. Importing this compiles and loads nothing."""

import pkgutil
import re
import warnings
from importlib import metadata
from typing import TYPE_CHECKING, Any

import gymnasium
import pettingzoo

if TYPE_CHECKING:
    from .contract import Ruleset

ENTRY_POINT_GROUP = "fridgefeast.games"
DEFAULT_GAME = "fridge_feast"
# The shipped games' own Gymnasium ids, which they have beside those of `register_game`.
GYMNASIUM_IDS = {"fridge_feast": "FridgeFeast-v0", "local_foods": "LocalFoods-v0"}

_ID = re.compile(r"([a-z][a-z0-9_]*)-v(0|[1-9][0-9]*)")
_sources: "dict[str, str | type[Ruleset]]" = {}
_loaded: "dict[str, type[Ruleset]]" = {}


def register_game(id: str, ruleset: "str | type[Ruleset]") -> None:
    """Add a game, which `game=` and `--game` then take. Gymnasium and PettingZoo get it as `fridgefeast/ID`.

    Args:
        id: The game's name and version, such as `"my_game-v0"`. The name alone stands for its oldest version.
        ruleset: Its `Ruleset` class, or `"module:Class"`, which is imported when the game is first used.
    """
    if not isinstance(id, str) or not _ID.fullmatch(id):
        raise ValueError(f"a game's id is a lower-case name and a version, such as 'my_game-v0', not {id!r}")
    if id in _sources:
        if _where(_sources[id]) != _where(ruleset):
            raise ValueError(f"{id} is registered already, as {_where(_sources[id])}; a changed game needs a new id")
        _loaded.pop(id, None)  # A notebook's cell that runs again makes a new class of the same name.
    if not isinstance(ruleset, str):
        _loaded[id] = _checked(id, ruleset)
    if id not in _sources:
        register_gymnasium_id(f"fridgefeast/{id}", _PortableId(id))
        if hasattr(pettingzoo, "register"):  # since PettingZoo 1.27
            pettingzoo.register("aec", f"fridgefeast/{id}", "fridgefeast_env.envs.entry:aec_env", kwargs={"game": id})
    _sources[id] = ruleset


class _PortableId(str):
    """An id that registers its game wherever it is unpickled. An async vector env sends its workers only a spec."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _registered, (str(self), _sources[self])


def _registered(id: str, ruleset: "str | type[Ruleset]") -> str:
    if id not in _sources:
        register_game(id, ruleset)
    return _PortableId(id)


def register_gymnasium_id(gymnasium_id: str, game: str, **defaults: Any) -> None:
    gymnasium.register(
        gymnasium_id,
        entry_point="fridgefeast_env.envs.single:SingleEnv",
        vector_entry_point="fridgefeast_env.envs.vector:NativeVectorEnv",
        kwargs={"game": game, **defaults},
    )


def register_installed_games() -> None:
    """Register the games that other packages declare. A faulty one must not keep this package from importing."""
    for entry in metadata.entry_points(group=ENTRY_POINT_GROUP):
        try:
            register_game(entry.name, entry.value)
        except ValueError as error:
            warnings.warn(f"an entry point in {ENTRY_POINT_GROUP} is left out: {error}", stacklevel=1)


def game_ids() -> list[str]:
    """Every registered id, in the order of registration."""
    return list(_sources)


def ruleset_type(game: str) -> type["Ruleset"]:
    """The class behind an id or a bare name, however it is typed."""
    id = game if isinstance(game, str) and game in _loaded else _find(game)
    if id not in _loaded:
        try:
            found = pkgutil.resolve_name(str(_sources[id]))
        except (ImportError, AttributeError, ValueError) as error:
            raise ValueError(f"the game {id} cannot be imported from {_sources[id]!r}: {error}") from error
        _loaded[id] = _checked(id, found)
    return _loaded[id]


def ruleset(game: str = DEFAULT_GAME, **options: Any) -> "Ruleset":
    return ruleset_type(game).create(**options)


def _find(game: object) -> str:
    from ..io.checks import fold_key, unknown

    # A bare name never moves to a newer version, since programs and stored files rely on it.
    newest_first = sorted(_sources, key=lambda id: -int(id.rpartition("-v")[2]))
    known = {id.rpartition("-v")[0]: id for id in newest_first} | {id: id for id in _sources}
    for name, id in known.items():
        if name.replace("-", "_") == fold_key(game):
            return id
    raise unknown("game", game, known)


def _checked(id: str, found: object) -> type["Ruleset"]:
    from .contract import Ruleset

    if not (isinstance(found, type) and issubclass(found, Ruleset)):
        raise ValueError(f"the game {id} must be a subclass of Ruleset, not {found!r}")
    needed = ("name", "title", "engine", "state_dtype", "tables_dtype")
    missing = [member for member in needed if not hasattr(found, member)] + sorted(found.__abstractmethods__)
    if missing:
        raise ValueError(f"the game {id} lacks {', '.join(missing)}")
    if found.id != id:
        raise ValueError(f"{found.__name__} is registered as {id}, but its name and version say {found.id}")
    return found


def _where(source: object) -> str:
    return f"{source.__module__}:{source.__qualname__}" if isinstance(source, type) else str(source)
