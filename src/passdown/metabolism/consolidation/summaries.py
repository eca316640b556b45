"""Deciding by rule whether a topic has earned a summary, and wording it. It reads the series, and only a few texts."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import zip_longest
from typing import NamedTuple

from passdown.memories.jobs import attention
from passdown.memories.jobs.jobs import Phrase, Word
from passdown.metabolism.consolidation import series
from passdown.metabolism.consolidation.notes import Event, Notes, Trouble
from passdown.metabolism.consolidation.remedies import Remedy
from passdown.metabolism.consolidation.series import Entry, Member
from passdown.metabolism.consolidation.shelf import current
from passdown.metabolism.consolidation.topics import Topic
from passdown.records import Memory
from passdown.storage.database import Database
from passdown.text.folding import CJK
from passdown.text.sentences import sentences

MOST_SOURCES = 100
"""A summary cites all that it counts. Beyond this it says "at least"."""
_MOST_READ = 3 * MOST_SOURCES
"""Repeats included."""
_LULL = series.DAY // 6
"""A merged repeat that comes after so long a silence is another occurrence."""
_MOST_WEIGHED, _AT_ONCE = 12, 3
_LISTED, _QUOTED, _LONGEST_QUOTE = 3, 3, 160
_GROWTH = {"trouble": 10, "entity": 4}
"""Later days leave a summary true of its own, so it is rewritten when it has grown by one source in so many."""
_LEAST = {
    "trouble": "reflect_times",
    "entity": "entity_records",
    "day": "day_records",
    "conversation": "conversation_turns",
}
_CHINESE = re.compile(f"[{CJK}]")


class Summary(NamedTuple):
    heading: str
    """With the count and the dates, which a model is never asked for."""
    body: str
    about: str
    user: str | None
    at: datetime
    sources: list[str]
    """Oldest first."""
    counted: int
    patience: tuple[int, int]
    """The time after which a new memory leaves it true, and how many of those it waits for."""


class Summaries:
    def __init__(self, database: Database, notes: Notes) -> None:
        self._database, self._notes = database, notes
        self._phrasing, self._calendar = notes.phrasing, notes.language.calendar
        self._days = self._phrasing.number("reflect_days")
        self._countable = self._phrasing.words("countable")
        self._read: dict[str, Memory] = {}

    def of(self, topic: Topic) -> Summary | None:
        grain, least = topic.grain, math.ceil(self._phrasing.number(_LEAST[topic.grain]))
        members, complete = self._members(topic, least)
        counted = [each for each in members if not (grain == "trouble" and _is_a_sequel(each))]
        if len(counted) < least or not (latest := next(self._memories(counted[:1]), None)):
            return None
        first, last = (self._calendar.show(members[end].entry.at).date() for end in (-1, 0))
        language, say = _language(latest.text), self._phrasing.say
        count = str(len(counted)) if complete else say(language, "at_least", count=len(counted))
        about = "" if grain == "conversation" else counted[0].detail[0]
        values = {"name": about or latest.thread, "count": count, "first": first, "last": last}
        body: str | None = None
        if grain == "conversation":
            line = "short_conversation" if first == last else "conversation"
            body = self._points(members, language)
        elif grain == "trouble":
            line = "insight"
            if self._is_the_widest(topic, members) and self._is_important(counted):
                body = ""
                values |= {"counted": self._counted(counted, count, language), "fixes": self._fixes(members, language)}
        else:
            line = grain if about else "unnamed_day"
            if (grain == "day" or (about and first != last)) and self._is_important(counted):
                body = self._digest(members, language)
        if body is None:
            return None
        slack = len(members) // _GROWTH[grain] - 1 if grain in _GROWTH else 0
        patience = (self._calendar.end(last), slack) if complete else (members[-1].entry.at - 1, MOST_SOURCES // 4)
        sources = [each.entry.memory for each in reversed(members)]
        at = self._calendar.show(members[0].entry.at)
        heading = say(language, line, days=f"{self._days:g}", **values)
        return Summary(heading, body, about, latest.user, at, sources, len(counted), patience)

    def _members(self, topic: Topic, least: int = 1) -> tuple[list[Member], bool]:
        """Its sources, newest first and without repeats, and whether these are all."""
        first, last = topic.span(self._calendar)
        reach = int(self._days * series.DAY) - 1 if topic.grain in _GROWTH else last - first
        with self._database.read() as transaction:
            newest = series.during(transaction, topic.name, first, last, least, detailed=False)
            if len(newest) < least:  # as for most topics
                return [], True
            if not newest[0].repeats and newest[-1].entry.at < (first := max(first, newest[0].entry.at - reach)):
                return [], True
            read = series.during(transaction, topic.name, first, last, _MOST_READ)
        members = read if topic.grain == "conversation" else list(_events(read))
        within = [each for each in members if each.entry.at >= members[0].entry.at - reach]
        whole = len(read) < _MOST_READ or len(within) < len(members)
        return within[:MOST_SOURCES], whole and len(within) <= MOST_SOURCES

    def _memories(self, members: Sequence[Member]) -> Iterator[Memory]:
        ids = [each.entry.memory for each in members[:_MOST_WEIGHED]]
        for at, each in enumerate(ids):
            if each not in self._read:
                with self._database.read() as transaction:
                    rows = current(transaction, ids[at : at + _AT_ONCE])
                self._read |= {row.id: self._notes.memory(row) for row in rows}
            if each in self._read:
                yield self._read[each]

    def _is_important(self, members: Sequence[Member]) -> bool:
        wanted = self._phrasing.number("reflect_importance")
        return any((wanted := wanted - memory.importance) <= 0 for memory in self._memories(members))

    def _is_the_widest(self, topic: Topic, members: Sequence[Member]) -> bool:
        """One clause may name two faults, as "power high alarm" does. Only the wider of their series is told."""
        own = {each.entry.memory for each in members}
        for name in Trouble(*members[0].detail).beside:
            other = {each.entry.memory for each in self._members(Topic(name), len(own))[0]}
            if other > own or (other == own and name < topic):
                return False
        return True

    def _counted(self, members: Sequence[Member], count: str, language: str) -> str:
        trouble = self._trouble(members, language)
        if trouble.casefold().rpartition(" ")[2].removesuffix("s") in self._countable:
            return self._phrasing.say(language, "counted", count=count, troubles=f"{trouble.rstrip('sS')}s")
        return self._phrasing.say(language, "times", count=count, trouble=trouble)

    def _fixes(self, members: Sequence[Member], language: str) -> str:
        by_remedy: dict[str, list[str]] = defaultdict(list)
        days = set()
        for member in reversed(members):
            if remedy := Trouble(*member.detail).remedy:
                day = remedy[0], self._calendar.show(member.entry.at).date()
                if not (day in days and _is_a_sequel(member)):
                    by_remedy[remedy[0]].insert(0, Remedy(*remedy).spelt)
                days.add(day)
        said = ""
        for spellings in sorted(by_remedy.values(), key=len, reverse=True)[:_LISTED]:
            spelt = min(spellings, key=lambda each: _language(each) != language)
            spelt = f" {spelt} " if language == "zh" and spelt.isascii() else spelt
            said += self._phrasing.say(language, "fix", count=len(spellings), fix=spelt)
        return said

    def _trouble(self, members: Sequence[Member], language: str) -> str:
        """The words that all of its records have, as the latest in the summary's language spells them."""
        troubles = [Trouble(*each.detail) for each in members]
        shared = frozenset.intersection(*(frozenset(word[0] for word in each.words) for each in troubles))
        trouble = min(troubles, key=lambda each: _language(each.clause) != language)
        words = [Word(*word) for word in trouble.words]
        if any(word.role == "fault" for word in words):  # only some of them may ask for a repair
            words = [word._replace(role="") for word in words]
        spelt = attention.spelt(Phrase(trouble.clause, tuple(words)), shared, trouble.clause)
        return spelt.removeprefix(f"{trouble.entity} ")

    def _digest(self, members: Sequence[Member], language: str) -> str:
        """What recurs, or else a few of the records."""
        by_trouble = defaultdict(list)
        for member in members:
            for name in () if _is_a_sequel(member) else Event(*member.detail).troubles:
                by_trouble[name].append(Entry.of(name, member.entry.at, member.entry.memory))
        say, told, tallies = self._phrasing.say, set[str](), list[str]()
        for _, entries in sorted(by_trouble.items(), key=lambda item: (-len(item[1]), item[0])):
            if len(entries) > 1 and len(tallies) < _LISTED and told.isdisjoint(each.memory for each in entries):
                told.update(each.memory for each in entries)
                with self._database.read() as transaction:
                    details = series.details(transaction, entries)
                trouble = self._trouble([Member(each, details[each]) for each in entries], language)
                tallies.append(say(language, "tally", trouble=trouble, count=len(entries)))
        if tallies:
            return say(language, "often", troubles=say(language, "joint").join(tallies))
        return self._quotes(sorted(members, key=lambda each: not Event(*each.detail).troubles), language)

    def _points(self, members: Sequence[Member], language: str) -> str | None:
        points = sorted((each for each in members if each.detail and not each.repeats), key=lambda each: -each.detail)
        return self._quotes(points, language) if len(points) >= self._phrasing.number("conversation_points") else None

    def _quotes(self, members: Sequence[Member], language: str) -> str:
        """The first few, in order of time. Only whole sentences, since half of one may say the opposite."""
        quoted: dict[str, Memory] = {}
        for memory in self._memories(members):
            line = self._notes.jobs.line(memory)
            if len(line) > _LONGEST_QUOTE:
                short = (each for each in sentences(line) if len(each) <= _LONGEST_QUOTE)
                line = max(short, key=lambda each: (sum(map(str.isdigit, each)), len(each)), default="")
            if line:
                quoted.setdefault(f"{memory.speaker}: “{line}”" if memory.speaker else f"“{line}”", memory)
            if len(quoted) == _QUOTED:
                break
        say, ordered = self._phrasing.say, sorted(quoted, key=lambda line: (quoted[line].at, quoted[line].id))
        return say(language, "quotes", quotes=say(language, "joint").join(ordered)) if quoted else ""


def _events(members: Sequence[Member]) -> Iterator[Member]:
    """Of members that come newest first, those that do more than repeat another."""
    for member, earlier in zip_longest(members, members[1:]):
        if not member.repeats or (member.repeats == "same" and earlier and member.entry.at - earlier.entry.at >= _LULL):
            yield member


def _is_a_sequel(member: Member) -> bool:
    """Whether it only adds to another record of its fault, or reports the end of that."""
    return bool(member.extends or (member.resolves and member.detail[1]))


def _language(text: str) -> str:
    return "zh" if _CHINESE.search(text) else "en"
