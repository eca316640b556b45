"""Reading a record as a job: its tools, whether it is open, and the words that say what was at fault."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, product
from typing import NamedTuple

from passdown.memories.jobs.rules import Rules, any_of
from passdown.records import Memory
from passdown.text import clauses
from passdown.text.folding import fold, key, narrow
from passdown.text.vocabulary import Concept, Vocabulary

_MOST_READ = 2000
"""Characters read from each end of a long record."""
_LABEL = re.compile(r"\s*([^:：\n]{1,30})[:：]\s*")
_NUMBER = re.compile(r"[\d.,]+")
# Which list a word is in, if it is in several: the first.
_ROLES = {
    "fault": ("faults",),
    "side": ("sides",),
    "routine": ("routine",),
    "repair": ("repairs",),
    "filler": ("filler", "open", "closed"),
}


class Word(NamedTuple):
    name: str
    """The same for all its synonyms."""
    role: str
    """`thing`, or one of _ROLES."""
    start: int
    end: int


class Phrase(NamedTuple):
    """A clause, without what it denies."""

    text: str
    words: tuple[Word, ...]

    def names(self, *roles: str) -> frozenset[str]:
        return frozenset(word.name for word in self.words if word.role in roles)


class Wording(NamedTuple):
    problem: tuple[Phrase, ...]
    """The clauses in which faults are counted."""
    action: tuple[Phrase, ...]
    labelled: bool
    """Whether the record calls a part of itself the problem."""
    routine: bool
    state: str | None


@dataclass(frozen=True, slots=True)
class Job:
    memory: Memory
    tools: tuple[str, ...]
    wording: Wording
    status: str | None
    """`open` or `closed`, by the record's status column."""
    rows: int = 1

    @property
    def state(self) -> str | None:
        return self.status or self.wording.state

    @property
    def is_work(self) -> bool:
        """In talk, "waiting for the bus" is no open order."""
        return bool(self.status or self.tools or self.has_fault)

    @property
    def has_fault(self) -> bool:
        return any(phrase.names("fault") for phrase in self.wording.problem)


class Reader:
    def __init__(self, rules: Rules, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._tool_kinds, self._other_kinds = rules.words("tool_kinds"), rules.words("other_kinds")
        self._other_id = re.compile(any_of(rules.words("other_prefixes")) + r"[-_]?[a-z]?\d")
        self._statuses = {
            (_bare(column), _bare(word)): state
            for state in ("open", "closed")
            for columns, words in rules.statuses(state)
            for column, word in product(columns, words)
        }
        self._columns = frozenset(column for column, _ in self._statuses)
        self._labels = {word: part for part in ("problem", "action") for word in rules.words(f"{part}_labels")}
        opened, closed, undone = (any_of(rules.words(name)) for name in ("open", "closed", "undone"))
        self._signal = re.compile(rf"(?P<undone>{undone}\s*{closed})|(?P<open>{opened})|(?P<closed>{closed})")
        self._by_concept: dict[str, tuple[str, str]] = {}
        self._by_spelling = {word: (word, "fault") for word in rules.words("faults_as_spelt")}
        for role, lists in _ROLES.items():
            for group in rules.words(*lists):
                self._learn([word.strip() for word in group.split("|") if word.strip()], role)
        self._spelt = re.compile(any_of(self._by_spelling))
        # Plants repeat themselves: most clauses of a long period have been read before.
        self._phrase = lru_cache(maxsize=20_000)(self._read_phrase)
        self._wording = lru_cache(maxsize=20_000)(self._read_wording)

    def job(self, memory: Memory) -> Job:
        tools = self._tools(memory)
        return Job(memory, tools, self._wording(self._without(tools, memory.text)), self._status(memory))

    def forget(self) -> None:
        """Drop the texts that it has read."""
        self._phrase.cache_clear()
        self._wording.cache_clear()

    def may_be(self, memory: Memory, state: str) -> bool:
        """A quick test, which every job that is `open`, or `closed`, passes."""
        if status := self._status(memory):
            return status == state
        said = {match.lastgroup for match in self._signal.finditer(fold(_ends(memory.text)))}
        return bool(said - {"closed"}) if state == "open" else "closed" in said

    def _status(self, memory: Memory) -> str | None:
        told = ((_bare(name), value) for name, value in memory.meta.items() if _bare(name) in self._columns)
        return next(filter(None, (self._statuses.get((name, _bare(str(value)))) for name, value in told)), None)

    def _tools(self, memory: Memory) -> tuple[str, ...]:
        """The tools that the pack or the writer names as such; failing those, the first ID that may be one."""
        vocabulary, text = self._vocabulary, _ends(memory.text)
        in_text = set(map(key, vocabulary.ids(memory.text)))
        # After its asset, an imported row names what else it concerns: the asset's own name, its place, a recipe.
        cells = memory.meta.values() if memory.origin == "import" else ()
        asides = {name for name in memory.about[1:] if name in cells}
        sure: list[str] = []
        possible: list[str] = []
        for name in [*memory.about, *(mention.name for mention in vocabulary.mentions(text))]:
            entity = vocabulary.entity(name)
            kind = vocabulary.kind_of(entity)
            if kind in self._tool_kinds:
                sure.append(entity)
            elif name in asides or name == memory.ref:
                continue
            elif not (kind in self._other_kinds or self._other_id.match(key(entity))):
                (possible if key(name) in in_text else sure).append(entity)
        return tuple({key(name): name for name in sure or possible[:1]}.values())

    def line(self, memory: Memory) -> str:
        """The record on one line, as problem -> action."""
        said = ""
        for part, text in self._parts(_ends(memory.text)):
            said += (" -> " if part == "action" else "; ") * bool(said) + " ".join(text.split())
        return said

    def _without(self, tools: tuple[str, ...], text: str) -> str:
        """The text without the names of tools, orders, lots and people, which are no part of a fault."""
        text, keys = narrow(_ends(text)), set(map(key, tools))
        for mention in reversed(self._vocabulary.mentions(text)):
            name = key(mention.name)
            if name in keys or mention.kind in self._other_kinds or self._other_id.match(name):
                text = f"{text[: mention.start]} {text[mention.end :]}"
        return text

    def _learn(self, words: list[str], role: str) -> None:
        """Words that mean the same. One that the vocabulary reads as a whole is known in all its forms."""
        name = None
        for word in words:
            concepts = self._vocabulary.concepts(word)
            whole = len(concepts) == 1 and concepts[0].kind != "char" and concepts[0].written == word
            name = name or (concepts[0].name if whole else word)
            if whole:
                self._by_concept.setdefault(concepts[0].name, (name, role))
            if not (whole and word.isascii()):
                self._by_spelling.setdefault(word, (name, role))

    def _parts(self, text: str) -> Iterator[tuple[str | None, str]]:
        """Each line, and whether its label calls it the problem or the action."""
        for line in filter(str.strip, text.splitlines()):
            label = _LABEL.match(line)
            part = self._labels.get(key(label[1])) if label else None
            yield part, line[label.end() :] if label and part else line

    def _read_wording(self, text: str) -> Wording:
        problem: list[Phrase] = []
        action: list[Phrase] = []
        state, labelled = None, False
        for part, line in self._parts(text):
            labelled |= part == "problem"
            for clause in clauses.split(line):
                (action if part == "action" else problem).append(self._phrase(clause.affirmed))
                state = self._state(clause) or state
        planned = any(phrase.names("routine") for phrase in problem)
        if planned:  # what a check found is written as its action
            problem += [phrase for phrase in action if phrase.names("fault")]
        routine = planned and not any(phrase.names("fault") for phrase in problem)
        return Wording(tuple(problem), tuple(action), labelled, routine, state)

    def _state(self, clause: clauses.Clause) -> str | None:
        """What a clause says: in "waiting for the valve to be replaced" and "temporarily fixed", open wins."""
        said = {
            match.lastgroup
            for match in self._signal.finditer(clause.text)
            if match.lastgroup == "undone" or not clause.denies(match.start())
        }
        return "open" if said - {"closed"} else "closed" if said else None

    def _read_phrase(self, text: str) -> Phrase:
        concepts = self._vocabulary.concepts(text)
        listed = [(concept.start, concept.end) for concept in concepts if concept.kind == "phrase"]
        words = [
            Word(*self._by_spelling[key(match[0])], *match.span())
            for match in self._spelt.finditer(text)
            if not any(_is_inside(match.span(), span) for span in listed)
        ]
        taken = {at for word in words for at in range(word.start, word.end)}
        characters, unit_at = [], range(0)
        for concept in (concept for concept in concepts if concept.start not in taken):
            name, role = self._by_concept.get(concept.name) or (concept.name, self._role(concept))
            word = Word(name, role, concept.start, concept.end)
            if concept.kind == "char":
                characters.append(word)
            elif not _NUMBER.fullmatch(concept.written):
                is_unit = concept.start in unit_at and role == "thing" and concept.written.isascii()
                words += [] if is_unit else [word]
            elif len(concept.written) == 1:  # pump 1 is not pump 2
                words.append(word._replace(role="side"))
            else:
                unit_at = range(concept.end, concept.end + 3)
        return Phrase(text, tuple(sorted([*words, *_pairs(characters)], key=lambda word: word.start)))

    def _role(self, concept: Concept) -> str:
        """Of a word that the pack's lists lack. "Preventive maintenance" is one concept, and routine."""
        if any(self._by_concept.get(term, ("", ""))[1] == "routine" for term in concept.name.split()):
            return "routine"
        return "thing"


def _pairs(characters: list[Word]) -> Iterator[Word]:
    """Unlisted Chinese as overlapping pairs. A character on its own says too little."""
    for first, second in pairwise(characters):
        if first.end == second.start:
            yield Word(first.name + second.name, "thing", first.start, second.end)


def _is_inside(span: tuple[int, int], other: tuple[int, int]) -> bool:
    """Whether a span is only a piece of another, as 故障 is of 故障检测与分类."""
    return other[0] <= span[0] and span[1] <= other[1] and span != other


def _ends(text: str) -> str:
    return text if len(text) <= 2 * _MOST_READ else f"{text[:_MOST_READ]}\n{text[-_MOST_READ:]}"


def _bare(name: str) -> str:
    return re.sub(r"[\s_-]", "", key(name))
