"""Choosing, from the candidates, what fits in a budget of tokens."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

from passdown.context.items import HEADINGS, Dropped, Item
from passdown.context.views import View
from passdown.errors import InvalidInput
from passdown.text.sentences import sentences

Count = Callable[[str], int]

_GAP = "…"
_SHORT = 150
"""Tokens up to which an item is not worth cutting: a short order without its fix misleads."""
_MOST_CHARACTERS_PER_TOKEN = 50
_SHORTEST_STRETCH, _STRETCH_PER_TOKEN = 10_000, 5
"""Characters. A text of more than three stretches is searched by stretch before it is by sentence."""


class Placed(NamedTuple):
    item: Item
    line: str
    cost: int
    whole: bool


@dataclass(frozen=True, slots=True)
class Packed:
    text: str
    tokens: int
    prefix: str
    sections: dict[str, list[Placed]]
    """Those that have anything, as written."""
    dropped: list[Dropped]


def pack(items: Sequence[Item], view: View, budget: int, count: Count) -> Packed:
    """Required items, then the prefix, then each section's share, then whatever still fits.

    Raises `InvalidInput` if the required items alone are over the budget.
    """
    page = _Page(items, view, budget, cache(count))
    page.place_required()
    page.place_prefix()
    for item in page.waiting():
        if item.urgent:
            page.place(item, min(page.room, budget // 3), may_cut=True)
    for section, allowance in allowances(page.wants(), view.shares, budget - page.preamble_cost).items():
        page.fill(section, allowance)
    # Whole items seldom fill an allowance exactly, and what they leave adds up.
    for section in sorted(HEADINGS, key=lambda section: -view.shares[section]):
        page.fill(section, budget)
    return page.finished()


def allowances(wants: Mapping[str, int], shares: Mapping[str, float], budget: int) -> dict[str, int]:
    """Each section's tokens. What one does not want goes to the exact facts, then to the rest by their shares."""
    others = [name for name in wants if shares[name] and name != "assets"]
    claimed = sum(min(wants[name], int(budget * shares[name])) for name in others)
    given = {"assets": min(wants["assets"], budget - claimed)}
    budget -= given["assets"]
    open_ = sorted(others, key=lambda name: wants[name] / shares[name])
    for at, name in enumerate(open_):
        given[name] = min(wants[name], int(budget * (shares[name] / sum(shares[each] for each in open_[at:]))))
        budget -= given[name]
    return given


class _Page:
    def __init__(self, items: Sequence[Item], view: View, budget: int, count: Count) -> None:
        self._items, self._view, self._budget, self._count = items, view, budget, count
        self._placed: dict[Item, Placed] = {}
        self._used = dict.fromkeys(HEADINGS, 0)
        self._line, self._sentences = cache(Item.line), cache(partial(_passage, budget=budget))
        self._prefix: list[Item] = []
        self._preamble, self.preamble_cost = "", 0

    @property
    def room(self) -> int:
        return self._budget - self.preamble_cost - sum(self._used.values())

    def waiting(self) -> list[Item]:
        return [item for item in self._items if item not in self._placed and self._view.shares[item.section]]

    def wants(self) -> dict[str, int]:
        wants = dict(self._used)
        for item in self.waiting():
            heading = 0 if wants[item.section] else self._heading_cost(item.section)
            wants[item.section] += heading + min(self._cost(self._line(item)), self._budget)
        return wants

    def place_required(self) -> None:
        required = [item for item in self._items if item.required]
        for item in required:
            self._put(Placed(item, self._line(item), self._cost(self._line(item)), True))
        if required and (needed := self._count(self._text())) > self._budget:
            listed = ", ".join(item.ref for item in required[:5]) + (", ..." if len(required) > 5 else "")
            raise InvalidInput(f"the required evidence ({listed}) needs {needed} tokens; the budget is {self._budget}")

    def place_prefix(self) -> None:
        """The instruction and the steady items that fit in their own share, whatever the rest may want."""
        instruction = self._view.instruction
        if instruction and self._cost(instruction) <= min(self.room, self._budget * self._view.shares["task"]):
            self._preamble, self.preamble_cost = instruction, self._cost(instruction)
        left = self._budget * self._view.shares["assets"] - self._heading_cost("assets")
        for item in sorted((item for item in self._items if item.steady), key=lambda item: item.place):
            left -= self._cost(self._line(item))
            if left < 0 or not (item in self._placed or self.place(item, self.room, may_cut=False)):
                break
            self._prefix.append(item)

    def fill(self, section: str, allowance: int) -> None:
        waiting = [item for item in self.waiting() if item.section == section]
        for item in waiting:
            room = min(self.room, allowance - self._used[section])
            is_long = self._cost(self._line(item)) > _SHORT
            if is_long and item is not waiting[-1]:  # one long text must not crowd out all the rest
                room = min(room, max(allowance // 2, _SHORT))
            self.place(item, room, may_cut=is_long or (allowance == self._budget and not self._used[section]))

    def place(self, item: Item, room: int, *, may_cut: bool) -> bool:
        room -= 0 if self._used[item.section] else self._heading_cost(item.section)
        line: str | None = self._line(item)
        whole = self._cost(self._line(item)) <= room
        if not whole:
            line = self._excerpt(item, room) if may_cut and item.relevance else None
        if line:
            self._put(Placed(item, line, self._cost(line), whole))
        return line is not None

    def finished(self) -> Packed:
        # A tokenizer may count the whole as more than the sum of its lines.
        while (tokens := self._count(text) if (text := self._text()) else 0) > self._budget:
            if spare := [item for item in self._placed if not item.required]:
                del self._placed[spare[-1]]
            else:
                self._preamble, self._prefix = "", []
        lines = [self._placed[item].line for item in self._prefix if item in self._placed]
        prefix = _joined(self._preamble, {"assets": lines} if lines else {})
        dropped = [Dropped(item.ref, item.section, why) for item in self._items if (why := self._why_not(item))]
        if self._view.instruction and not self._preamble:
            dropped.append(Dropped("instruction", "task", "over budget"))
        return Packed(text, tokens, prefix, self._sections(), dropped)

    def _why_not(self, item: Item) -> str | None:
        if item in self._placed:
            return None if self._placed[item].whole else "over budget in part: only some of its sentences are shown"
        return "over budget" if self._view.shares[item.section] else f"not in the {self._view.name} view"

    def _put(self, placed: Placed) -> None:
        section = placed.item.section
        self._used[section] += placed.cost + (0 if self._used[section] else self._heading_cost(section))
        self._placed[placed.item] = placed

    def _excerpt(self, item: Item, room: int) -> str | None:
        """The most relevant sentence, with as many of those after it, then before it, as fit."""
        if room <= self._cost(item.line(_GAP)):
            return None
        parts, best, before, after = self._sentences(item)

        def line(start: int, end: int) -> str:
            return item.line(
                " ".join([_GAP] * (before or start > 0) + parts[start:end] + [_GAP] * (after or end < len(parts)))
            )

        def fits(start: int, end: int) -> bool:
            return self._cost(line(start, end)) <= room

        if not parts or self._is_hopeless(parts[best]) or not fits(best, best + 1):
            return None
        end = best + 1 + _most(lambda more: fits(best, best + 1 + more), len(parts) - best - 1)
        return line(best - _most(lambda more: fits(best - more, end), best), end)

    def _cost(self, line: str) -> int:
        return self._budget + 1 if self._is_hopeless(line) else self._count(line + "\n")

    def _is_hopeless(self, text: str) -> bool:
        """Too long for the budget by any count, so not worth a tokenizer's time."""
        return len(text) > _MOST_CHARACTERS_PER_TOKEN * (self._budget + 1)

    def _heading_cost(self, section: str) -> int:
        return self._cost("\n" + HEADINGS[section])

    def _sections(self) -> dict[str, list[Placed]]:
        prefix = set(self._prefix)
        ordered = sorted(
            (item for item in self._items if item in self._placed), key=lambda item: (item not in prefix, item.place)
        )
        sections = {name: [self._placed[item] for item in ordered if item.section == name] for name in HEADINGS}
        return {name: placed for name, placed in sections.items() if placed}

    def _text(self) -> str:
        lines = {name: [each.line for each in placed] for name, placed in self._sections().items()}
        return _joined(self._preamble, lines)


def _joined(preamble: str, sections: Mapping[str, list[str]]) -> str:
    blocks = ["\n".join([HEADINGS[name], *lines]) for name, lines in sections.items()]
    return "\n\n".join(filter(None, [preamble, *blocks]))


def _passage(item: Item, budget: int) -> tuple[list[str], int, bool, bool]:
    """The sentences around the most relevant, its place among them, and whether more text precedes and follows."""
    text, score = item.text, item.relevance or (lambda sentence: 0.0)
    size = max(_SHORTEST_STRETCH, _STRETCH_PER_TOKEN * budget)
    start, end = 0, len(text)
    if len(text) > 3 * size:
        middle = max(range(0, len(text), size), key=lambda at: score(text[at : at + size + size // 100]))
        start, end = max(middle - size, 0), middle + 2 * size
    before, after = start > 0, end < len(text)
    parts = sentences(text[start:end])
    parts = parts[before : len(parts) - after]  # a stretch starts and ends mid-sentence
    scores = list(map(score, parts))
    return parts, scores.index(max(scores)) if scores else 0, before, after


def _most(fits: Callable[[int], bool], limit: int) -> int:
    """The largest number up to the limit that fits, trying small ones first. 0 is known to."""
    low, step = 0, 1
    while step:
        if low + step <= limit and fits(low + step):
            low, step = low + step, step * 2
        else:
            step //= 2
    return low
