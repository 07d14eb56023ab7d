"""Finding what is legal in a file, but was probably meant otherwise. Such a file still loads, with a warning."""

import difflib
import functools
import re
import unicodedata
import warnings
from collections.abc import Iterable, Mapping, Sequence

from .checks import Names, fold

ALIKE = 0.75  # difflib's ratio for a word of four letters with one of them wrong
_SEPARATORS = re.compile(r"[,;/|+&、]| and ")
_PLURAL = re.compile(r"(ie|e|y)?s?$")


class CardLintWarning(UserWarning):
    """A likely mistake in a card set."""


class UnusedCellsWarning(UserWarning):
    """A spreadsheet has columns or sheets that are no part of its cards."""


def warn_of(findings: Iterable[str]) -> None:
    for finding in findings:
        warnings.warn(finding, CardLintWarning, stacklevel=1)


def lookalikes(*kinds: Names) -> list[str]:
    """Names of one kind that differ only in accents, punctuation, spaces or a plural."""
    findings = []
    for names in kinds:
        firsts: dict[str, str] = {}
        for name in names:
            if (first := firsts.setdefault(_stem(name), name)) != name:
                findings.append(f"{first!r} and {name!r} look alike, but are two {names.what}s")
    return findings


def mistyped_tags(tags: Mapping[str, Sequence[str]], counted: Mapping[str, str]) -> list[str]:
    """Tags that come close to one that counts for something, on cards that lack that one.

    Args:
        tags: Each card's tags, by what to call the card.
        counted: For each tag that counts, what counts it.
    """
    known = frozenset(_stem(tag) for own in tags.values() for tag in own)
    counted_folds = set(map(fold, counted))
    findings = []
    for card, own in tags.items():
        own_folds = set(map(fold, own))
        lacking = [meant for meant in counted if fold(meant) not in own_folds]
        for tag in own:
            parts = _parts(tag, known)
            is_counted = fold(tag) in counted_folds
            for meant in lacking:
                if _stem(tag) == _stem(meant) or (not is_counted and _is_near(tag, meant)):
                    advice = f"did you mean {meant!r}?"
                elif len(parts) > 1 and any(_is_near(part, meant) for part in parts):
                    advice = f"give each tag quotes of its own, as in {parts}"
                else:
                    continue
                findings.append(f"{card} has the tag {tag!r}, which {counted[meant]} does not count; {advice}")
    return findings


def _parts(tag: str, known: frozenset[str]) -> list[str]:
    """The tags that were perhaps run together in this one. Spaces part them only if every word is a tag elsewhere."""
    parts = [part.strip(" '\"") for part in _SEPARATORS.split(tag) if part.strip()]
    return tag.split() if len(parts) == 1 and all(_stem(word) in known for word in tag.split()) else parts


@functools.lru_cache(maxsize=4096)
def _is_near(one: str, other: str) -> bool:
    """Numbered tags, such as "tier 1" and "tier 2", are meant to differ."""
    if re.findall(r"\d+", one) != re.findall(r"\d+", other):
        return False
    return _stem(one) == _stem(other) or bool(difflib.get_close_matches(fold(one), [fold(other)], cutoff=ALIKE))


@functools.lru_cache(maxsize=4096)
def _stem(name: str) -> str:
    letters = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", fold(name))))
    return (_PLURAL.sub("", letters) if len(letters) > 2 else letters) or name
