"""Taking the values of a procedure's slots from a stretch of a message."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from passdown.assistant.acts import stance, steering
from passdown.assistant.acts.message import Message, Span, blanked
from passdown.assistant.names import Name
from passdown.procedures.definition import Procedure, Slot
from passdown.sessions.focus import Attention
from passdown.text import quantities
from passdown.text.folding import key

_TAKEN = "\0"
_EDGE = " \t\n,;:.!?。、~—\"'“”「」-"
_OPENS = (
    r"(?:(?:for|on|of|about|regarding|with|to|that|because|since|as|saying|and|but|so|it'?s|it|is|are|has|s|the|a"
    r"|tool|please|pls|urgent(?:ly)?|asap|now|(?:i|we)(?: have|'ve| think)?)(?![a-z'/-])"
    r"|一下|的|吧|设备|机台|这台|它|因为|就是|是(?!否))"
)
_CLOSES = (
    r"(?:(?<![a-z])(?:please|pls|thanks|thank you|thx|asap|urgent(?:ly)?|now|for me|and|so|instead)"
    r"|一下|(?:好|行|可以)?吗|[吧啊呀哈呗]|谢谢|多谢|尽快|加急|麻烦了)"
)
_BEFORE_A_VALUE = r"(?:(?<![a-z])(?:for|on|of|at|in|to|the|tool|machine|order)|设备|机台|工单|[给为到成])"
_CODE = r"(?<![A-Za-z0-9])[A-Za-z]{2,20}_[A-Za-z0-9_]{1,20}"
_A_REASON = r"because|since|due to|so that|per |因为|由于|为了|原因"


def is_free(slot: Slot) -> bool:
    """Whether any words will do for it, so that nothing would refuse the wrong ones."""
    return slot.type == "text" and not (slot.check or slot.pattern)


def is_suspect(message: Message, slot: Slot, text: str) -> bool:
    """Whether words for a free text may be a hesitation, or another kind of thing than it asks for.

    Its names tell what it asks for: "still leaking" and "maybe a leak" are problems, and neither is a fix.
    """
    names = " ".join([*slot.label, *slot.cues])
    if message.is_fault(names):
        return steering.stalls(text) if message.names_a_fault(steering.unhedged(text)) else steering.hesitates(text)
    return steering.hesitates(text) or (message.is_work(names) and message.is_fault(text) and not message.is_work(text))


class Values:
    """Each way of reading takes its part of the text, and leaves the rest to the next."""

    def __init__(self, message: Message, procedure: Procedure, span: Span, without: Iterable[Span] = ()) -> None:
        self._message, self._slots, self._span = message, procedure.slots, span
        self._left = blanked(message.plain, [(0, span[0]), (span[1], len(message.plain)), *without], _TAKEN)
        self._names = [name for name in message.names if _TAKEN not in self._left[slice(*name.span)]]
        self.found: dict[str, Any] = {}
        self.others: dict[str, list[str]] = {}
        """For a slot, the further names that could as well have filled it."""

    def read(self, action: re.Match[str] | None = None, offset: int = 0) -> None:
        """Take all that is marked as a value: by a pattern's group, a cue, or its own shape."""
        groups = {
            name: (action.start(name) + offset, action.end(name) + offset)
            for name, value in (action.groupdict() if action else {}).items()
            if action and value and name in self._slots
        }
        cued = dict(self._cued((action.end() + offset) if action else self._span[0]))
        self._entities({**groups, **{name: span for name, (_, span) in cued.items()}})
        for name, span in groups.items():
            self._keep(name, self.left_of(span))
        for name, (start, span) in cued.items():
            self._keep(name, self.left_of(span, whole=True))
            self.take((start, span[1]))
        if action:
            self.take((action.start() + offset, action.end() + offset))
        self._shaped()

    def take(self, span: Span) -> None:
        self._left = blanked(self._left, [span], _TAKEN)

    @property
    def rest(self) -> str:
        """What no slot has taken, without politeness and joining words."""
        return self.left_of(self._span)

    @property
    def unused(self) -> str:
        """`rest`, unless it only gives a reason."""
        return "" if re.match(_A_REASON, self._left.replace(_TAKEN, "").strip(_EDGE), re.IGNORECASE) else self.rest

    @property
    def whole_rest(self) -> str:
        """`rest` for the answer to a question, where the first and last words are no mere joints."""
        return self.left_of(self._span, whole=True)

    def _keep(self, name: str, value: str) -> None:
        if value:
            self.found.setdefault(name, value)

    def _cued(self, start: int) -> Iterator[tuple[str, tuple[int, Span]]]:
        """Each slot that is introduced by name, with where that begins and the span of its value."""
        marks = []
        for slot in self._slots.values():
            cues = sorted({*slot.cues, *filter(None, slot.label), slot.name.replace("_", " ")}, key=len, reverse=True)
            # "设备是好的" may stand in a problem's text, so only a colon introduces a name.
            joint = r"\s*[:=]" if self._is_entity(slot) else r"\s*[:=]|[是为]|(?<![a-z])\s|\s+(?:is|was)\b"
            cue = rf"(?<![a-z])(?:the )?(?:{'|'.join(map(re.escape, cues))})(?:{joint})\s*"
            for match in re.compile(cue, re.IGNORECASE).finditer(self._left):
                opens = not self._left[: match.start()].rstrip(" ")[-1:].isalnum() or ":" in match[0]
                named = any(0 <= match.start() - name.span[1] <= 1 for name in self._names)
                if (opens or named or match.start() - start in (0, 1)) and not match.start() < start < match.end():
                    marks.append((match.start(), match.end(), slot.name))
                    break
        marks.sort()
        for (at, end, name), (following, *_) in zip(marks, [*marks[1:], (self._span[1], 0, "")], strict=False):
            slot = self._slots[name]
            stop = (
                None
                if is_free(slot) and not self._is_entity(slot)
                else re.search("[,;。](?!\\d)", self._left[end:following])
            )
            last = end + stop.start() if stop else following
            first = next((each for each in self._names if each.span[0] == end), None)
            yield name, (at, (end, first.span[1] if first and self._is_entity(slot) else last))

    def _is_entity(self, slot: Slot) -> bool:
        """A skill's argument has no type for names, but may be called after a kind of ID."""
        return slot.type == "entity" or (is_free(slot) and slot.name in self._message.desk.pack.table("ids"))

    def _entities(self, marked: Mapping[str, Span]) -> None:
        def inside(name: Name, spans: Iterable[Span]) -> bool:
            return any(start <= name.span[0] and name.span[1] <= end for start, end in spans)

        for slot in filter(self._is_entity, self._slots.values()):
            own = [name for name in self._names if slot.name in marked and inside(name, [marked[slot.name]])]
            fitting = own or ([] if slot.name in marked else self._fitting(slot))
            told = [span for name, span in marked.items() if is_free(self._slots[name])]
            apart = [name for name in fitting if not inside(name, told)] or fitting
            if not apart:
                continue
            self.found[slot.name] = apart[0].name
            if others := list(dict.fromkeys(each.name for each in apart if key(each.name) != key(apart[0].name))):
                self.others[slot.name] = others
            for name in [each for each in self._names if key(each.name) == key(apart[0].name)]:
                self._names.remove(name)
                if not inside(name, told) or any(start == name.span[0] for start, _ in told):
                    self.take(name.span)

    def _fitting(self, slot: Slot) -> list[Name]:
        desk = self._message.desk
        for kind in slot.kind or (slot.name,):
            if found := [name for name in self._names if desk.kind_of(name.name) == kind]:
                return found
        if slot.kind:
            return []
        if not slot.focus:
            return list(self._names)
        best = Attention(desk.parts, desk.user).candidates(self._message.plain, [name.name for name in self._names])
        return [name for name in self._names if name.name in best.get(slot.focus, ())]

    def _shaped(self) -> None:
        """A choice or a text of a given pattern; and a code or a number when only one slot could take it."""
        empty = [slot for name, slot in self._slots.items() if name not in self.found]
        for slot in empty:
            shape = slot.pattern or "|".join(re.escape(each) for each in slot.choices if isinstance(each, str))
            whole = f"(?<![A-Za-z0-9])(?:{shape})(?![A-Za-z0-9])"
            matches = list(re.finditer(whole, self._left, 0 if slot.pattern else re.IGNORECASE)) if shape else []
            if len(matches) == 1 and matches[0][0] and _TAKEN not in matches[0][0]:
                self.found[slot.name] = matches[0][0]
                self.take(matches[0].span())
        terms = [slot for slot in empty if slot.type == "text" and slot.check and slot.name not in self.found]
        codes = list(re.finditer(_CODE, self._left)) if len(terms) == 1 else []
        if len(codes) == 1:
            self.found[terms[0].name] = codes[0][0]
            self.take(codes[0].span())
        numeric = [slot for slot in empty if slot.type in ("number", "integer", "any")]
        numbers = quantities.find(blanked(self._left, (name.span for name in self._names), " "))
        if len(numeric) == len(numbers) == 1:
            start, end = numbers[0].span
            self.found[numeric[0].name] = self._left[start:end]
            self.take((start - bool(re.search("[$¥€£]$", self._left[:start])), end + self._left.startswith("元", end)))

    def left_of(self, span: Span, *, whole: bool = False) -> str:
        """What is left of a span, as it was typed."""
        pieces = []
        for piece in re.compile(f"[^{_TAKEN}]+").finditer(self._left, *span):
            start, end = piece.span()
            opens = f"[{_EDGE}]+" if whole and start == span[0] else f"[{_EDGE}]+|{_OPENS}"
            closes = f"[{_EDGE}]+|{_CLOSES}" + (f"|{_BEFORE_A_VALUE}" if end < span[1] else "")
            while match := re.compile(opens, re.IGNORECASE).match(self._left, start, end):
                start = match.end()
            while match := re.compile(f"(?:{closes})\\Z", re.IGNORECASE).search(self._left, max(start, end - 20), end):
                end = match.start()
            if start < end and stance.lead_of(self._left[start:end]):
                pieces.append(self._message.typed[start:end])
        return (", " if all(map(str.isascii, pieces)) else "，").join(pieces)
