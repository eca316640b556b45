"""A query read for what it is about: its entities, its period and its topic."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from passdown import checks
from passdown.context.topic import Topic
from passdown.parts import Parts
from passdown.records import FilterArguments, Memory
from passdown.sessions.focus import Attention
from passdown.sessions.turns import is_turn
from passdown.text import periods
from passdown.text.folding import CJK, fold, key, narrow
from passdown.text.periods import Period

MAX_ENTITIES = 20
# The B of "excavator B", but not the article in "A leak" nor half of "A/C".
_LETTER = re.compile(r"(?<![A-Za-z0-9/°'’.-])(?:[B-HJ-Z]|(?<=[a-z] )A|A(?! [A-Za-z]))(?![A-Za-z0-9/-]|\.\w)")
_CHINESE = re.compile(f"[{CJK}]")


@dataclass(frozen=True, slots=True)
class Request:
    query: str
    filters: FilterArguments
    topic: Topic
    named: tuple[str, ...]
    """The entities of the query and of the `about` filter."""
    implied: tuple[str, ...]
    """Those in focus, for the slots that the query leaves open."""
    slots: Mapping[str, Sequence[str]]
    """The named and implied entities that are a tool, a lot or the like."""
    follows_up: bool
    """It has no subject of its own, and points back: "how was it fixed last time?"."""
    period: Period | None
    then: datetime | None
    """The last moment of the period, if that is past and the caller gave no `at`."""
    unread: tuple[str, ...]
    """Entities past the limit."""

    @property
    def user(self) -> str | None:
        return self.filters.get("user")

    def is_itself(self, memory: Memory) -> bool:
        """A chat loop adds a message before it asks for its context, and a query is no evidence for itself."""
        return is_turn(memory) and key(memory.text) == key(self.query)


def read(parts: Parts, query: str, filters: FilterArguments, focus: Mapping[str, str], asked: Sequence[str]) -> Request:
    """`asked` are the user's recent messages, newest first."""
    language, attention = parts.glossary.current(), Attention(parts, filters.get("user"))
    vocabulary, now = language.vocabulary, language.calendar.now()
    plain = _plain_names(parts, narrow(query), filters.get("user"))
    about = map(vocabulary.entity, checks.names(filters.get("about"), "about"))
    found = _distinct([*about, *(mention.name for mention in vocabulary.mentions(query)), *plain])
    named = found[:MAX_ENTITIES]
    slots = attention.candidates(query, named)
    implied = {slot: name for slot, name in focus.items() if slot not in slots}

    topic, period = _topic(parts, query, plain)
    points_back = bool(topic.words or attention.wording.pronouns.search(fold(query)))
    follows_up = topic.is_vague and points_back and not attention.wording.is_chatter(query)
    if follows_up and not (named or period):
        earlier = (
            _topic(parts, text[: checks.MAX_QUERY], ())[0] for text in asked if not attention.wording.is_chatter(text)
        )
        topic = next((each for each in earlier if not each.is_vague), topic)
    is_past = period and period.end and period.end <= now and filters.get("at") is None
    return Request(
        query,
        filters,
        topic,
        tuple(named),
        tuple(implied.values()),
        slots | {slot: [name] for slot, name in implied.items()},
        follows_up,
        period,
        period.end - timedelta(microseconds=1) if is_past and period and period.end else None,
        tuple(found[MAX_ENTITIES:]),
    )


def _topic(parts: Parts, text: str, plain: Iterable[str]) -> tuple[Topic, Period | None]:
    language, text = parts.glossary.current(), narrow(text)
    text = _without(text, [(mention.start, mention.end) for mention in language.vocabulary.mentions(text)])
    found = periods.find(text, language.calendar.now())
    text = _without(text, [period.span for period in found])
    for name in plain:
        text = _name(name).sub(" ", text)
    return Topic.of(text, language.vocabulary, language.pack), found[0] if found else None


def _plain_names(parts: Parts, query: str, user: str | None) -> list[str]:
    """Entities that no ID pattern finds: subjects of facts, such as "Boiler", and assets known by one letter."""
    vocabulary, folded = parts.glossary.current().vocabulary, key(query)
    query = _without(query, [(mention.start, mention.end) for mention in vocabulary.mentions(query)])
    letters = _distinct(_LETTER.findall(query))
    subjects = [
        subject
        for subject in parts.facts.subjects()
        if key(subject) in folded
        and (subject.upper() in letters if len(subject) == 1 and subject.isascii() else _name(subject).search(query))
    ]
    # "Pump 1" is not also "Pump".
    subjects = [one for one in subjects if not any(key(one) in key(other) != key(one) for other in subjects)]
    return _distinct([*subjects, *filter(None, (parts.recall.entity(letter, user) for letter in letters))])


def _name(name: str) -> re.Pattern[str]:
    """A pattern for a name that does not fire inside a longer one."""
    spaced = r"\s+".join(map(re.escape, narrow(name).split()))
    before = "" if _CHINESE.match(name) else "(?<![A-Za-z0-9])"
    return re.compile(before + spaced + ("" if _CHINESE.match(name[-1]) else r"(?![A-Za-z0-9]|[-_.]\d)"), re.IGNORECASE)


def _without(text: str, spans: Iterable[tuple[int, int]]) -> str:
    chars = list(text)
    for start, end in spans:
        chars[start:end] = " " * (end - start)
    return "".join(chars)


def _distinct(names: Iterable[str]) -> list[str]:
    spelt: dict[str, str] = {}
    for name in names:
        spelt.setdefault(key(name), name)
    return list(spelt.values())
