"""Write `reference.md` from the public names' signatures and docstrings. Run `make docs`.

Each name is imported, to find where it is defined, and griffe then reads that source. So the page shows types as they
were written, whatever the versions of Python and NumPy.
"""

import functools
import importlib
import inspect
import pkgutil
import sys
from collections.abc import Iterator
from pathlib import Path

import griffe

PAGE = Path(__file__).with_name("reference.md")
PACKAGES = ("fridgefeast_env", "fridgefeast_training")
LINE_LENGTH = 110
INDENT = " " * 4

# The public modules, whose `__all__` lists their names.
MODULES = {
    "fridgefeast_env": "Games, bots and their evaluation.",
    "fridgefeast_env.fridge_feast_v0": "A game's functions. `local_foods_v0` and the result of `load_game` have the "
    "same. In each, `options` are `num_players`, `cards`, `first_player` and the game's own.",
    "fridgefeast_training": "Training and export. It needs the extra `train`.",
    "fridgefeast_env.server": "The HTTP server. It needs the extra `serve`.",
    "fridgefeast_env.open_spiel": "Both games in OpenSpiel. It needs the extra `openspiel`.",
    "fridgefeast_env.gamekit": "What the author of a game needs. [Adding a game](adding-a-game.md) is the guide.",
    "fridgefeast_env.testing": "The contract tests, for a game of your own.",
}

# Classes that the public functions return, and that are not imported by name.
RETURNED = [
    "envs.aec:AECGameEnv",
    "envs.single:SingleEnv",
    "envs.vector:NativeVectorEnv",
    "envs.batch:Batch",
    "envs.batch:BatchStep",
    "core.simulator:Simulator",
    "engine.layout:Layout",
    "bots.base:Bot",
    "bots.network:NetworkBot",
    "bots.network:RecurrentBot",
]

# The public members of the classes that users never make. Any other class is shown whole: its constructor, its
# fields, and each method that is abstract or has a docstring.
MEMBERS = {
    "Game": "num_players player is_over end_reason legal_actions step scores ranks observe view events describe "
    "clone to_dict resample",
    "AnyCardsNetwork": "for_rules",
    "League": "games",
    "LeagueGames": "reset step simulator",
    "Settings": "learning_rate_at entropy_at",
    "AECGameEnv": "game reset step observe last state render",
    "SingleEnv": "game reset step action_masks set_opponents render",
    "NativeVectorEnv": "envs reset step action_masks set_opponents render call get_attr set_attr",
    "Batch": "reset step observe state",
    "Simulator": "num_players player is_over step observe state scores rewards select game resample",
    "Layout": "split expand compress part_at to_json",
    "Bot": "act reset with_skill",
    "NetworkBot": "logits value logits_and_value",
    "RecurrentBot": "initial_memory act",
}

HEADINGS = {"parameters": "argument", "other parameters": "argument", "attributes": "attribute"}


@functools.cache
def source_of(module: str) -> griffe.Module:
    path = Path(sys.modules[module].__file__)
    package, _, name = module.rpartition(".")
    return griffe.visit(name, path, path.read_text(encoding="utf-8"), parent=source_of(package) if package else None)


def definition(value: object) -> griffe.Object | None:
    """The source of a function, method or class of ours."""
    if not (inspect.isroutine(value) or inspect.isclass(value)) or not value.__module__.startswith(PACKAGES):
        return None
    return source_of(value.__module__)[value.__qualname__]


def assignment(module: str, name: str) -> griffe.Object:
    """The source of a constant or a type alias, followed through each import of it."""
    found = source_of(module).members[name]
    if not found.is_alias:
        return found
    parent, _, original = found.target_path.rpartition(".")
    return assignment(parent, original)


def code(*lines: str) -> str:
    """A block that is marked `py`, since the tests run those marked `python`."""
    return "\n".join(["```py", *lines, "```"])


def signature(name: str, function: griffe.Function, returns: bool = True) -> str:
    kinds = griffe.ParameterKind
    words = []
    for parameter in function.parameters:
        if parameter.name in ("self", "cls"):
            continue
        if parameter.kind is kinds.keyword_only and not any(word.startswith("*") for word in words):
            words.append("*")
        stars = {kinds.var_positional: "*", kinds.var_keyword: "**"}.get(parameter.kind, "")
        word = stars + parameter.name
        if parameter.annotation is not None:
            word += f": {parameter.annotation}"
        if parameter.default is not None and not stars:
            word += f" = {parameter.default}"
        words.append(word)
    result = f" -> {function.returns}" if returns and function.returns else ""
    line = f"{name}({', '.join(words)}){result}"
    if len(line) > LINE_LENGTH:
        line = f"{name}(\n" + "".join(f"    {word},\n" for word in words) + f"){result}"
    return code(line)


def cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


def prose(source: griffe.Object) -> Iterator[str]:
    """A Google-style docstring, as paragraphs of Markdown."""
    if source.docstring is None:
        return
    for section in source.docstring.parse(
        "google", warnings=False, returns_multiple_items=False, returns_named_value=False
    ):
        kind = section.kind.value
        if kind == "text":
            yield section.value
        elif kind in HEADINGS:
            rows = (f"\n| `{item.name}` | {cell(item.description)} |" for item in section.value)
            yield f"| {HEADINGS[kind]} | meaning |\n| --- | --- |" + "".join(rows)
        elif kind == "raises":
            yield from (f"**Raises** `{item.annotation}`: {item.description}" for item in section.value)
        elif kind in ("returns", "yields"):
            yield from (f"**{kind.capitalize()}:** {item.description}" for item in section.value)
        elif kind == "admonition":
            yield f"**{section.title}:**\n\n{section.value.description}"
        else:
            raise ValueError(f"{source.path}: the reference has no layout for a section of {kind}")


def fields(source: griffe.Class) -> Iterator[str]:
    """The declarations, with their comments, of the fields that a class's docstring leaves out."""
    described = source.docstring.value if source.docstring else ""
    lines = source.filepath.read_text(encoding="utf-8").splitlines()
    declared = [
        line.removeprefix(INDENT)
        for name, field in source.attributes.items()
        if not name.startswith("_") and f"\n{INDENT}{name}:" not in described
        if lines[field.lineno - 1].startswith(f"{INDENT}{name}:")
        for line in lines[field.lineno - 1 : field.endlineno]
    ]
    if declared:
        yield code(*declared)


def member_entry(value: type, name: str) -> Iterator[str]:
    owner = next(parent for parent in value.__mro__ if name in vars(parent))
    source = definition(owner)[name]
    yield f"#### `{value.__name__}.{name}`"
    yield signature(name, source) if source.is_function else code(f"{name}: {source.annotation}")
    yield from prose(source)


def entry(name: str, value: object) -> Iterator[str]:
    source = definition(value)
    yield f"### `{name}`"
    if source.is_function:
        yield signature(name, source)
        yield from prose(source)
        return
    if name in MEMBERS:
        yield from prose(source)
        members = MEMBERS[name].split()
    else:
        if "__init__" in source.functions:
            yield signature(name, source["__init__"], returns=False)
        yield from prose(source)
        yield from fields(source)
        members = [
            member.name
            for member in source.members.values()
            if (member.docstring or "abstractmethod" in member.labels) and not member.name.startswith("_")
        ]
    for member in members:
        yield from member_entry(value, member)


def module_entries(module: str, seen: dict[object, str]) -> Iterator[str]:
    """`seen` has the first name of each function and class so far."""
    imported = importlib.import_module(module)
    constants = []
    for name in imported.__all__:
        value = getattr(imported, name)
        if definition(value) is None:
            constants.append(f"{name} = {assignment(module, name).value}")
        elif value in seen:
            yield f"### `{name}`\n\nThe same as `{seen[value]}`."
        else:
            seen[value] = f"{module}.{name}"
            yield from entry(name, value)
    if constants:
        yield "### Constants and type aliases"
        yield code(*constants)


def paragraphs() -> Iterator[str]:
    yield "# API reference"
    yield (
        "Every public Python name, with its signature. `make docs` writes this page from the docstrings, so edit\n"
        "those. [API](api.md) is the guide. In the types, `Floats`, `Ints`, `Masks` and `Flags` are NumPy arrays of\n"
        "float32, int64, int8 and bool. `Json` is a dict, and a `Source` is a file's path or its parsed contents."
    )
    links = [f"- [`{module}`](#{module.replace('.', '')})" for module in MODULES]
    yield "\n".join([*links, "- [Objects that you are given](#objects-that-you-are-given)"])
    seen = {}
    for module, summary in MODULES.items():
        yield f"## `{module}`\n\n{summary}"
        yield from module_entries(module, seen)
    yield "## Objects that you are given\n\nThe functions above return these. Their classes are not imported by name."
    for path in RETURNED:
        value = pkgutil.resolve_name(f"fridgefeast_env.{path}")
        yield from entry(value.__name__, value)


def reference() -> str:
    return "\n\n".join(paragraphs()) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
