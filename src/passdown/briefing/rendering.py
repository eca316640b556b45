"""A brief as plain text, with the records that the text cites."""

import json
import re
from collections.abc import Callable, Sequence
from datetime import datetime, time
from functools import cached_property
from typing import TypeVar

from passdown.briefing.entries import FactChange, Item, Recurrence, ToolBrief
from passdown.briefing.period import Period
from passdown.importing.identity import is_made_up
from passdown.memories.jobs.rules import Rules
from passdown.packs import Pack
from passdown.records import Citation, Fact
from passdown.text.folding import is_chinese, key

_WIDTH = 200
"""Characters of one record or value that are quoted."""
_MOST_REFS = 4

Entry = TypeVar("Entry")


class Page:
    def __init__(self, rules: Rules, pack: Pack, language: str) -> None:
        self._rules, self._pack, self._language = rules, pack, language
        self._most_lines = rules.count("most_lines")
        self._lines: list[str] = []
        self._cited: dict[Citation, None] = {}

    @property
    def text(self) -> str:
        return "\n".join(self._lines)

    @property
    def citations(self) -> tuple[Citation, ...]:
        return tuple(self._cited)

    def say(self, line: str, indent: str = "", **values: object) -> None:
        self._lines.append(indent + self._words(line, **values))

    def title(self, period: Period, tools: Sequence[ToolBrief]) -> None:
        self.say("title", since=_minute(period.since), at=_minute(period.at))
        counts = {  # a record about two tools counts once
            "events": len({item.citation.id for tool in tools for item in tool.events}),
            "changes": sum(len(tool.changes) for tool in tools),
            "open": len({item.citation.id for tool in tools for item in tool.open}),
            "recurring": sum(len(tool.recurring) for tool in tools),
        }
        if any(counts.values()):
            self._lines.append(self._words("summary", **counts))

    def left_out(self, **counts: int) -> None:
        if lines := [self._words(line, count=count) for line, count in counts.items() if count]:
            self._lines += ["", *lines]

    def last(self, item: Item, tools: Sequence[str] = (), indent: str = "") -> None:
        named = [_clip(tool) for tool in tools if key(tool) not in key(item.text).split()]
        text = " ".join([*(f"({tool})" for tool in named), _clip(item.text), self._cite(item.citation)])
        self.say("last", indent, when=self._when(item.citation.at), text=text)

    def tools(self, tools: Sequence[ToolBrief], most: int) -> None:
        self._most_lines = max(self._most_lines, self._rules.count("shared_lines") // max(len(tools), 1))
        named = [tool for tool in tools if tool.name is not None]
        for tool in [*named[:most], *(tool for tool in tools if tool.name is None)]:
            self._tool(tool)
        if rest := named[most:]:
            self._lines.append("")
            self.say("more_tools", count=len(rest), names=_clip(", ".join(str(tool.name) for tool in rest)))

    def _tool(self, tool: ToolBrief) -> None:
        self._lines.append("")
        self._lines.append(self._words("no_tool") if tool.name is None else _clip(tool.name))
        listed_as_open = {item.citation.id for item in tool.open}
        events = [item for item in tool.events if item.citation.id not in listed_as_open]
        # Faults survive the cut before other work, and routine work goes first; what is kept is read in order.
        events.sort(key=lambda item: (not item.fault, item.routine))
        events[: self._most_lines] = sorted(
            events[: self._most_lines], key=lambda item: (item.citation.at, item.citation.id)
        )
        self._list("open", tool.open, lambda item: self._item(item, tool.name))
        self._list("recurring", tool.recurring, self._recurrence)
        self._list("changes", tool.changes, self._change)
        self._list("events", events, lambda item: self._item(item, tool.name))
        if not tool.known:
            self.say("unknown", "  ")
        elif tool.last:
            self.last(tool.last, indent="  ")

    def _list(self, heading: str, entries: Sequence[Entry], line: Callable[[Entry], str]) -> None:
        if entries:
            self.say(heading, "  ")
            self._lines += [f"  - {line(entry)}" for entry in entries[: self._most_lines]]
        if len(entries) > self._most_lines:
            self.say("more", "    ", count=len(entries) - self._most_lines)

    def _item(self, item: Item, tool: str | None) -> str:
        text = re.sub(rf"^{re.escape(tool)}[\s:：,，]+(?=\S)", "", item.text) if tool and len(tool) > 1 else item.text
        marks = [self._words("rows", count=item.rows)] * (item.rows > 1) + [self._words("private")] * item.private
        return " ".join([self._when(item.citation.at), _clip(text), *marks, self._cite(item.citation)])

    def _recurrence(self, found: Recurrence) -> str:
        first, last = (self._when(found.items[end].citation.at)[:10] for end in (-1, 0))
        said = self._words("recurs", fault=_clip(found.fault), count=len(found.items), first=first, last=last)
        private = [self._words("private")] * any(item.private for item in found.items)
        shown = [item.citation for item in found.items if not item.dormant][:_MOST_REFS]
        cited = self._cite(*shown, more=len(found.items) - len(shown))
        return " ".join([said, *private, cited])

    def _change(self, change: FactChange) -> str:
        new = change.new
        values = {"old": self._value(change.old), "new": self._value(new), "told": new.recorded_at.date()}
        said = self._words(change.kind, attribute=self._attribute(new.attribute), **values)
        return f"{self._when(new.valid_from)} {said} {self._cite(Citation.of(new))}"

    def _attribute(self, attribute: str) -> str:
        """In a Chinese brief, in Chinese if the pack's synonyms have all its words. The citation keeps its own name."""
        if self._language == "zh":
            words = key(attribute.replace("_", " "))
            for phrases in ([words], words.split()):
                if phrases and all(phrase in self._in_chinese for phrase in phrases):
                    return "".join(self._in_chinese[phrase] for phrase in phrases)
        return _clip(attribute)

    @cached_property
    def _in_chinese(self) -> dict[str, str]:
        firsts = ((group, next(filter(is_chinese, group), None)) for group in self._pack.synonyms)
        return {key(word): first for group, first in firsts if first for word in group if not is_chinese(word)}

    def _value(self, fact: Fact | None) -> str:
        if fact is None or fact.retracted:
            return self._words("no_value")
        return _clip(fact.value if isinstance(fact.value, str) else json.dumps(fact.value, ensure_ascii=False))

    def _when(self, moment: datetime | None) -> str:
        if moment is None:
            return self._words("undated")
        return moment.date().isoformat() if moment.time() == time.min else _minute(moment)

    def _cite(self, *citations: Citation, more: int = 0) -> str:
        self._cited.update(dict.fromkeys(citations))
        return "[" + ", ".join([*(_clip(_label(each)) for each in citations), *[f"+{more}"] * (more > 0)]) + "]"

    def _words(self, line: str, **values: object) -> str:
        return self._rules.say(self._language, line, **values)


def _label(citation: Citation) -> str:
    """Where to look it up: by its own ID, or by its place in a file if it has none."""
    is_ours = citation.ref == citation.id or is_made_up(citation.ref)
    return str(citation.location) if citation.location and is_ours else citation.ref


def _minute(moment: datetime) -> str:
    return f"{moment.date().isoformat()} {moment:%H:%M}"


def _clip(text: str) -> str:
    """On one line, so that a record cannot pose as a heading."""
    line = " ".join(text.split())
    return line if len(line) <= _WIDTH else line[: _WIDTH - 1].rstrip() + "…"
