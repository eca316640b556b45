"""Deciding by rule whether a topic has earned a summary, and wording it."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from passdown.memories.jobs import attention
from passdown.metabolism.consolidation import series
from passdown.metabolism.consolidation.notes import Note, Record
from passdown.metabolism.consolidation.series import Member
from passdown.metabolism.consolidation.shelf import Shelf
from passdown.metabolism.consolidation.topics import Topic
from passdown.storage.database import Database
from passdown.text.folding import CJK
from passdown.text.sentences import sentences

MOST_SOURCES = 100
"""A summary cites all that it counts. Beyond this it says "at least"."""
_MOST_READ = 3 * MOST_SOURCES
"""Repeats included."""
_MOST_WEIGHED, _EXEMPLARS = 12, 4
_LISTED, _QUOTED, _LONGEST_QUOTE = 3, 3, 160
_SLACK = 10
"""A summary of twice this many sources or more is rewritten when they have grown by about one in this many."""
_CHINESE = re.compile(f"[{CJK}]")
_LEAST = {
    "trouble": "reflect_times",
    "entity": "entity_records",
    "day": "day_records",
    "conversation": "conversation_turns",
}


class Sources(NamedTuple):
    members: list[Member]
    """Newest first, without repeats."""
    counted: list[Member]
    """Less those that only report the end of another's fault."""
    complete: bool


class Summary(NamedTuple):
    heading: str
    """With the count and the dates, which a model is never asked for."""
    body: str
    latest: Note
    name: str
    """Of the entity or the thread."""
    sources: Sources

    @property
    def patience(self) -> tuple[int, int]:
        """The time after which a new memory leaves it true, and how many of those it waits for."""
        members = self.sources.members
        return members[0].entry.at if self.sources.complete else members[-1].entry.at - 1, len(members) // _SLACK - 1


class Summaries:
    def __init__(self, database: Database, shelf: Shelf) -> None:
        self._database, self._shelf = database, shelf
        self._phrasing, self._calendar = shelf.notes.phrasing, shelf.notes.language.calendar
        self._days = self._phrasing.number("reflect_days")
        self._countable = self._phrasing.words("countable")

    def of(self, topic: Topic) -> Summary | None:
        least = math.ceil(self._phrasing.number(_LEAST[topic.grain]))
        sources = self._sources(topic, least)
        if len(sources.counted) < least:
            return None
        latest = self._shelf.one(sources.counted[0].entry.memory)
        if latest is None or topic.name not in latest.topics:  # it has just changed, and will be filed again
            return None
        language = _language(latest)
        name, count = latest.topics[topic.name][0], str(len(sources.counted))
        first, last = (self._calendar.show(sources.members[end].entry.at).date() for end in (-1, 0))
        count = count if sources.complete else self._phrasing.say(language, "at_least", count=count)
        values = {"name": name, "count": count, "first": first, "last": last, "days": f"{self._days:g}"}
        if topic.grain == "conversation":
            line = "short_conversation" if first == last else "conversation"
            body = self._points(sources, language)
        elif topic.grain == "trouble":
            line, body = "insight", "" if self._is_worth_a_thought(topic, sources, latest) else None
            values |= {} if body is None else self._insight(topic, sources, count, language)
        else:
            line = topic.grain if name else "unnamed_day"
            apt = topic.grain == "day" or (name and first != last)
            body = self._digest(sources, language) if apt and self._is_important(sources) else None
        return (
            None if body is None else Summary(self._phrasing.say(language, line, **values), body, latest, name, sources)
        )

    def _sources(self, topic: Topic, least: int = 1) -> Sources:
        first, last = topic.span(self._calendar)
        with self._database.read() as transaction:
            times = series.times(transaction, topic.name, first, last, least)
            if times and topic.grain in ("trouble", "entity"):
                first = times[0] - int(self._days * series.DAY) + 1
            if len(times) < least or times[-1] < first:  # as for most topics
                return Sources([], [], complete=True)
            read = series.during(transaction, topic.name, first, last, _MOST_READ)
        talk = topic.grain == "conversation"
        members = [each for each in read if talk or not each.repeats]
        complete = len(read) < _MOST_READ and len(members) <= MOST_SOURCES
        members = members[:MOST_SOURCES]
        ends = topic.grain == "trouble"
        return Sources(
            members, [e for e in members if not (ends and e.resolves and Record(*e.detail).closing)], complete
        )

    def _notes(self, members: Sequence[Member]) -> Iterator[Note]:
        return filter(None, (self._shelf.one(each.entry.memory) for each in members))

    def _exemplar(self, members: Sequence[Member], language: str) -> Note | None:
        """The latest in the summary's language, if one of the last few is."""
        notes = self._notes(members[:_EXEMPLARS])
        return next((note for note in notes if _language(note) == language), None) or next(self._notes(members), None)

    def _is_important(self, sources: Sources) -> bool:
        wanted = self._phrasing.number("reflect_importance")
        for note in islice(self._notes(sources.counted), _MOST_WEIGHED):
            if (wanted := wanted - note.memory.importance) <= 0:
                return True
        return False

    def _is_worth_a_thought(self, topic: Topic, sources: Sources, latest: Note) -> bool:
        """One clause may name two faults, as "power high alarm" does. Only the wider of their series is told."""
        own = {each.entry.memory for each in sources.members}
        for name, (_, phrase) in latest.topics.items():
            if name != topic and (phrase, latest.topics[name][0]) == latest.topics[topic][::-1]:
                other = {each.entry.memory for each in self._sources(Topic(name)).members}
                if other > own or (other == own and name < topic):
                    return False
        return self._is_important(sources)

    def _insight(self, topic: Topic, sources: Sources, count: str, language: str) -> dict[str, str]:
        say, trouble = self._phrasing.say, self._trouble(topic, sources.counted, language)
        if trouble.casefold().rpartition(" ")[2].removesuffix("s") in self._countable:
            counted = say(language, "counted", count=count, troubles=f"{trouble.rstrip('sS')}s")
        else:
            counted = say(language, "times", count=count, trouble=trouble)
        by_remedy = defaultdict(list)
        for member in sources.members:
            by_remedy[Record(*member.detail).remedy].append(member)
        by_remedy.pop(None, None)
        fixes = ""
        for members in sorted(by_remedy.values(), key=len, reverse=True)[:_LISTED]:
            note = self._exemplar(members, language)
            if note and note.job and (remedy := self._shelf.notes.remedies.of(note.job)):
                spelt = remedy.spelt(note.memory.text)
                spelt = f" {spelt} " if language == "zh" and spelt.isascii() else spelt
                fixes += say(language, "fix", count=len(members), fix=spelt)
        return {"counted": counted, "fixes": fixes}

    def _trouble(self, name: str, members: Sequence[Member], language: str) -> str:
        """The words that all of its records have, as the latest spells them."""
        shared = frozenset.intersection(*(frozenset(Record(*each.detail).troubles[name]) for each in members))
        note = self._exemplar(members, language)
        if not (note and (phrase := note.topics.get(name, ("", None))[1])):
            return ""
        if phrase.names("fault"):  # only some of them may ask for a repair
            words = (word._replace(role="") if word.role == "repair" else word for word in phrase.words)
            phrase = phrase._replace(words=tuple(words))
        return attention.spelt(phrase, shared, note.memory.text)

    def _digest(self, sources: Sources, language: str) -> str:
        """What recurs, and else a few of the records."""
        say, by_trouble = self._phrasing.say, defaultdict(list)
        for member in sources.members:
            record = Record(*member.detail)
            for name in () if member.resolves and record.closing else record.troubles:
                by_trouble[name].append(member)
        told: set[str] = set()
        tallies = Counter[str]()
        for name, members in sorted(by_trouble.items(), key=lambda item: (-len(item[1]), item[0])):
            if len(members) > 1 and len(tallies) < _LISTED and told.isdisjoint(each.entry for each in members):
                told.update(each.entry for each in members)
                tallies[self._trouble(name, members, language)] = len(members)
        if not tallies:
            faults_first = sorted(sources.members, key=lambda each: not Record(*each.detail).troubles)
            return self._quotes(faults_first, language)
        listed = (say(language, "tally", trouble=trouble, count=count) for trouble, count in tallies.items())
        return say(language, "often", troubles=say(language, "joint").join(listed))

    def _points(self, sources: Sources, language: str) -> str | None:
        points = sorted((each for each in sources.members if each.detail and not each.repeats), key=lambda e: -e.detail)
        return self._quotes(points, language) if len(points) >= self._phrasing.number("conversation_points") else None

    def _quotes(self, members: Sequence[Member], language: str) -> str:
        """The first few that are short enough to quote whole, in order of time. Half a record may say the opposite."""
        quoted: dict[str, Note] = {}
        for note in islice(self._notes(members), _MOST_WEIGHED):
            line = self._shelf.notes.jobs.line(note.memory)
            if len(line) > _LONGEST_QUOTE:
                line = max(sentences(line), key=lambda each: (len(each) <= _LONGEST_QUOTE, sum(map(str.isdigit, each))))
            if len(line) <= _LONGEST_QUOTE:
                speaker = f"{note.memory.speaker}: " if note.memory.speaker else ""
                quoted.setdefault(f"{speaker}“{line}”", note)
            if len(quoted) == _QUOTED:
                break
        lines = self._phrasing.say(language, "joint").join(sorted(quoted, key=lambda line: quoted[line].place))
        return lines and self._phrasing.say(language, "quotes", quotes=lines)


def _language(note: Note) -> str:
    return "zh" if _CHINESE.search(note.memory.text) else "en"
