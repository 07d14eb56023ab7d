"""Finding the move in a reply, from a person or a language model.

A *mention* is a move's number or its words. A *statement* is a mention that the reply gives as its choice: alone, after
a label such as "Move:", or after words such as "I choose". The last statement counts, unless the reply then wavers.
"""

import re
import reprlib
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from ..io.checks import fold

LETTERS_READ = 20_000  # from the end of a reply
SHORTEST_ABBREVIATION = 3

_KEY = r"(?:move|action|answer|choice)(?:[ _](?:id|number))?"
_JSON_OBJECT = re.compile(r"\{[^{}]*\}")
_JSON_VALUE = re.compile(
    rf"""["'](?:final_|best_|chosen_)?{_KEY}["']\s*:\s*("[^"]*"|'[^']*'|\[[^\]]*\]|[^,}}]*)""", re.I
)
_MARKUP = re.compile(r"```[a-z]*|</\w+>|\\text\b|[*_`#\"“”]")
_LABEL = re.compile(rf"\b(?:{_KEY} ?[:=>]|boxed\b)")
_MENTION = re.compile(r"\0(\d+)\0")
_NUMBER = re.compile(r"\0\d+\0|(?<![\w.$-])(\d{1,9})(?!\w|\.\d)")
_FILLER = r"(?:\W|\b(?:action|move|option|number|id|card|the|in|at|from)\b)"
_RUN = re.compile(rf"\0\d+\0(?:(?:(?!\0){_FILLER}){{0,12}}\0\d+\0)*")
_CLAUSE_END = re.compile(r"(?<=[.!?;]) |, but | but (?=i\b)|,? \b(?:so|therefore),? ")
_CHOOSING = re.compile(
    r"\b(?:choos(?:e|ing)|chose|pick(?:ing)?|play(?:ing)?|select(?:ing)?|take|go(?:ing)? (?:with|for)|"
    r"(?:move|action|answer|choice|option|play|best) (?:here )?(?:is|will be|would be))$"
)
_UNSURE = re.compile(
    r"n['\u2019]t\b|\b(?:not|no|never|cannot|avoid|if|could|might|may|or|than|instead|opponent|they)\b"
)
_REASON = re.compile(r"\W*$|[ ,)]*(?:because|since|as|to|for|which|and|now|next|please|here|is (?:the |my )?best)\b")
_UNIT = re.compile(r" (?!(?:is|would|could|might|may|looks|seems|works|instead|or|too)\b)[a-z]")
_RETRACTION = re.compile(r"\b(?:wait|actually|instead|second thoughts?)\b")
_ARTICLES = ("the", "a", "an", "my")


class Form(Enum):
    NUMBER = auto()  # 5
    WORDS = auto()  # take egg
    BRACKETS = auto()  # row 2, column 2


class Mention(NamedTuple):
    """The actions that some words could mean. A number need not be that of a legal move."""

    actions: frozenset[int]
    form: Form


class Statement(NamedTuple):
    """A choice, with its place among the clauses, and the text that follows it there."""

    actions: frozenset[int]
    clause: int
    line: int
    is_labelled: bool
    forms: set[Form]
    rest: str


def parse(reply: object, moves: Mapping[int, str], names: Sequence[str]) -> int:
    """The legal move that a reply chooses.

    Args:
        reply: The text to read.
        moves: Each legal move in words.
        names: What each action means whatever the position, which a reply may use too.
    """
    if not isinstance(reply, str):
        raise ValueError(f"A reply must be text, not {reprlib.repr(reply)}.")
    meant = Reply(reply, moves, names).meant()
    if len(meant) == 1 and meant <= moves.keys():
        return min(meant)
    if len(meant) > 1 and meant <= moves.keys():
        fitting = "; ".join(f"{action} {moves[action]}" for action in sorted(meant))
        raise ValueError(f"That could mean more than one move: {fitting}. Give one move's number.")
    illegal = sorted(meant - moves.keys())
    fault = f"{illegal[0]} is not a legal move" if illegal else "That is no legal move"
    raise ValueError(f"{fault}. Give one of these numbers: {', '.join(map(str, moves))}.")


class Reply:
    """A reply in lower case and cut into clauses, in which each mention is a marker that holds its index."""

    def __init__(self, reply: str, moves: Mapping[int, str], names: Sequence[str]) -> None:
        self._moves = moves
        self._mentions: list[Mention] = []
        text = self._mark_words(_without_markup(reply), names)
        text = _NUMBER.sub(lambda found: self._marker({int(found[1])}, Form.NUMBER) if found[1] else found[0], text)
        lines = [line for line in text.split("\n") if re.search(r"\w", line)]
        self._clauses = [(row, clause) for row, line in enumerate(lines) for clause in _CLAUSE_END.split(line)]

    def meant(self) -> frozenset[int]:
        """Every action that could be the reply's choice."""
        statements = [each for number in range(len(self._clauses)) for each in self._statements(number)]
        while statements and self._is_mid_reasoning(statements[-1]):
            statements.pop()
        if not statements:
            return self._unstated()
        last = statements.pop()
        meant = last.actions
        while statements and _is_beside(statements[-1], last):
            other = statements.pop().actions
            meant = meant & other or meant | other
        later = ". ".join([last.rest, *(clause for _, clause in self._clauses[last.clause + 1 :])])
        rivals = {action for actions in self._mentioned(later) if not actions & meant for action in actions}
        return frozenset() if _RETRACTION.search(later) and not rivals else meant | rivals

    def _is_mid_reasoning(self, statement: Statement) -> bool:
        return not statement.is_labelled and statement.clause > 0 and statement.line < self._clauses[-1][0]

    def _mark_words(self, text: str, names: Sequence[str]) -> str:
        """A move goes by its words, by those outside its brackets, by those inside, and by its name."""
        phrases: dict[tuple[str, ...], set[int]] = {}
        for action, words in self._moves.items():
            outside, _, inside = words.rpartition(" (")
            for phrase in map(_words, (words, outside, inside, names[action])):
                if not all(map(str.isdigit, phrase)):
                    phrases.setdefault(phrase, set()).add(action)
        bracketed = {_words(words.rpartition(" (")[2]) for words in self._moves.values() if " (" in words}
        gap = rf"[^\w\n\0]+(?:(?:{'|'.join(_ARTICLES)}) )?"
        for phrase in sorted(phrases, key=len, reverse=True):
            marker = self._marker(phrases[phrase], Form.BRACKETS if phrase in bracketed else Form.WORDS)
            text = re.sub(rf"\b{gap.join(phrase)}\b", marker, text)
        return text

    def _marker(self, actions: set[int], form: Form) -> str:
        self._mentions.append(Mention(frozenset(actions), form))
        return f"\0{len(self._mentions) - 1}\0"

    def _statements(self, number: int) -> Iterator[Statement]:
        line, clause = self._clauses[number]
        labels = list(_LABEL.finditer(clause))
        is_labelled = bool(labels)
        if labels:
            clause = clause[labels[-1].end() :]
        if is_labelled and _words(clause) and not _MENTION.search(clause):
            yield Statement(self._abbreviated(clause), number, line, True, {Form.WORDS}, "")
        start = 0
        for run in _RUN.finditer(clause):
            mentions = [self._mentions[int(index)] for index in _MENTION.findall(run[0])]
            before, after = clause[start : run.start()], clause[run.end() :]
            lead = _without_fillers(before)
            is_first = not lead and start == 0
            is_chosen = (mentions[0].form is Form.WORDS or _CHOOSING.search(lead)) and not _UNSURE.search(before)
            is_whole = _REASON.match(after) or (is_labelled and re.match(r" ?[-\u2013\u2014,:(]", after))
            if (is_first or is_chosen) and is_whole:
                sets = [mention.actions for mention in mentions]
                forms = {mention.form for mention in mentions}
                actions = frozenset.intersection(*sets) or frozenset.union(*sets)
                yield Statement(actions, number, line, is_labelled, forms, after)
            start = run.end()

    def _unstated(self) -> frozenset[int]:
        """A reply with no statement may be an abbreviation, or name several moves."""
        text = " ".join(clause for _, clause in self._clauses)
        mentioned = list(self._mentioned(text))
        if len(set(mentioned)) > 1:
            return frozenset.union(*mentioned)
        return frozenset() if _MENTION.search(text) else self._abbreviated(text)

    def _mentioned(self, text: str) -> Iterator[frozenset[int]]:
        """The legal moves in each mention. A number with a unit, such as "3 points", is none."""
        for found in _MENTION.finditer(text):
            actions, form = self._mentions[int(found[1])]
            if actions <= self._moves.keys() and not (form is Form.NUMBER and _UNIT.match(text, found.end())):
                yield actions

    def _abbreviated(self, text: str) -> frozenset[int]:
        """The moves that have each of these words, or one that starts with it."""
        typed = _words(text)

        def fits(words: tuple[str, ...]) -> bool:
            starts = {word[:end] for word in words for end in range(SHORTEST_ABBREVIATION, len(word))}
            return bool(typed) and set(typed) <= starts | set(words)

        return frozenset(action for action, words in self._moves.items() if fits(_words(words)))


def _without_markup(reply: str) -> str:
    """A model's hidden thoughts go, and the answer in a JSON object becomes a line with a label."""
    text = reply.rpartition("</think>")[2].partition("<think>")[0].replace("\0", " ")
    if len(text) > LETTERS_READ:
        text = text[-LETTERS_READ:].partition(" ")[2]

    def labelled(found: re.Match[str]) -> str:
        return "".join(f"\nmove: {value.strip()}\n" for value in _JSON_VALUE.findall(found[0])) or found[0]

    text = _MARKUP.sub(" ", _JSON_OBJECT.sub(labelled, text))
    text = re.sub(r":\n+", ": ", "\n".join(map(fold, text.splitlines())))
    return re.sub(r"(?m)^(\d+)\. ", r"\1: ", text)  # That dot ends no sentence.


def _words(text: str) -> tuple[str, ...]:
    return tuple(word for word in re.findall(r"[^\W_]+", fold(text)) if word not in _ARTICLES)


def _without_fillers(text: str) -> str:
    words = list(_words(text))
    while words and re.fullmatch(_FILLER, words[-1]):
        words.pop()
    return " ".join(words)


def _is_beside(earlier: Statement, last: Statement) -> bool:
    """Whether two statements are one list or one answer, so that the later does not overrule the earlier."""
    is_alike = earlier.is_labelled == last.is_labelled and (last.is_labelled or earlier.forms == last.forms)
    return last.clause - earlier.clause <= 1 and (earlier.line == last.line or is_alike)
