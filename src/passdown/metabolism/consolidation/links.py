"""Reading, following and declaring links, and settling conflicts."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from sqlalchemy import select

from passdown import access, checks
from passdown.errors import Conflict, InvalidInput, NotFound
from passdown.ledger.chain import Change
from passdown.memories.links import HELD, INVERSE, Linked, linked
from passdown.memories.memories import Target
from passdown.metabolism.consolidation import backlog, filing, linking, routes
from passdown.metabolism.consolidation.routes import Route
from passdown.parts import Parts
from passdown.records import Memory
from passdown.storage.database import mine
from passdown.storage.tables.links import links

EVOLUTION = ("supersedes", "caused_by", "resolved_by", "extends", "similar")
"""What a chain follows unless told otherwise."""

_DISPUTED = select(links.c.memory, links.c.relation, links.c.other, links.c.reason).where(
    mine(links), links.c.disputed.is_not(None)
)
_RETIRING = ("superseded_by", "repeats")


@dataclass(frozen=True, slots=True)
class Link:
    """Reads as a sentence: `memory` `relation` `other`."""

    memory: Memory
    relation: str
    other: Memory
    reason: str


@dataclass(frozen=True, slots=True)
class Step:
    """One memory of a chain."""

    memory: Memory
    links: tuple[Link, ...]
    """To the steps before it."""


class Links:
    """A memory is named by its ID or ref. `user` brings that user's private memories into view."""

    def __init__(self, parts: Parts) -> None:
        self._parts, self._database = parts, parts.database

    def of(self, memory: str | Memory, relations: str | Collection[str] = (), *, user: str | None = None) -> list[Link]:
        """A memory's links in both directions, each as it reads from that memory."""
        wanted = _relations(relations) or tuple(INVERSE)
        with self._database.read() as transaction:
            start = self._get(memory, user)
            found = self._shown(linked(transaction, [start.id], wanted), user or start.user)
        return sorted(found, key=lambda link: (wanted.index(link.relation), link.other.at, link.other.id))

    def chain(
        self,
        memory: str | Memory,
        relations: str | Collection[str] = EVOLUTION,
        *,
        direction: str = "both",
        limit: int = 50,
        user: str | None = None,
    ) -> list[Step]:
        """How things evolved: the nearest `limit` memories that these links lead to, oldest first.

        `direction` is `earlier`, `later` or `both`. A relation is followed from either of its ends.
        """
        named = _relations(relations) or EVOLUTION
        followed = tuple(name for name in INVERSE if name in named or INVERSE[name] in named)
        checks.one_of(direction, ("earlier", "later", "both"), "direction")
        checks.whole_number(limit, "limit", 1)
        with self._database.read() as transaction:
            start = self._get(memory, user)
            reached, frontier, passed = {start.id: start}, [start.id], list[Link]()
            while frontier:
                found = self._shown(linked(transaction, frontier, followed), user or start.user)
                passed, frontier = passed + found, []
                for link in sorted(found, key=lambda link: abs(link.other.at - start.at)):
                    way = "earlier" if _place(link.other) < _place(link.memory) else "later"
                    if link.other.id not in reached and len(reached) < limit and direction in (way, "both"):
                        reached[link.other.id] = link.other
                        frontier.append(link.other.id)
        back: dict[str, list[Link]] = {each: [] for each in reached}
        for link in passed:
            if link.other.id in reached and _place(link.other) < _place(link.memory):
                back[link.memory.id].append(link)
        return [Step(each, tuple(back[each.id])) for each in sorted(reached.values(), key=_place)]

    def route(self, memory: str | Memory, *, user: str | None = None) -> Route | None:
        """What `maintain` made of a memory, or None if it has not yet read this version."""
        with self._database.read() as transaction:
            found = self._get(memory, user)
            if not filing.has_read(transaction, found):
                return None
            near = linked(transaction, [found.id], routes.DECIDING)
            others = self._parts.memories.many([link.other for link in near])
        reader = access.Principal(user or found.user)
        seen = {each.id: each for each in access.mask(reader, others.values())}
        deciding = (
            link
            for link in near
            if link.other in seen and (link.relation != "similar" or _place(seen[link.other]) < _place(found))
        )
        return routes.route(deciding, found.version)

    def conflicts(self, *, about: str | Collection[str] = (), user: str | None = None) -> list[Link]:
        """Pairs that disagree while both are in force, newest first. `memory` is the earlier of each."""
        names, vocabulary = checks.names(about, "about"), self._parts.glossary.current().vocabulary
        with self._database.read() as transaction:
            found = self._shown(map(Linked._make, transaction.rows(_DISPUTED)), checks.optional_name(user, "user"))
        standing = [
            link
            for link in found
            if "retired" not in (link.memory.state, link.other.state)
            and all(vocabulary.is_about(name, link.memory.about, link.memory.text) for name in names)
        ]
        return sorted(standing, key=lambda link: _place(link.other), reverse=True)

    def settle(
        self,
        keep: str | Memory,
        other: str | Memory,
        *,
        both: bool = False,
        user: str | None = None,
        author: str | None = None,
    ) -> None:
        """End a conflict: `keep` supersedes `other`, or with `both` they are both true."""
        with self._database.write():
            self.remove(keep, "conflicts_with", other, user=user, author=author)
            if not both:
                self.add(keep, "supersedes", other, user=user, author=author)

    def add(
        self,
        memory: str | Memory,
        relation: str,
        other: str | Memory,
        *,
        user: str | None = None,
        author: str | None = None,
    ) -> Link:
        """Declare a link. `supersedes` retires the other memory, and `repeats` merges this one into it."""
        with self._database.write():
            link = Link(self._get(memory, user), _relation(relation), self._get(other, user), "")
            holder, name, target = _as_held(link)
            if holder.id == target.id:
                raise InvalidInput("a memory cannot be linked to itself")
            if target.user not in (None, holder.user) and (holder.user or name in _RETIRING):
                raise InvalidInput(f"{target.id} is private, and cannot be linked to {holder.id} in that way")
            if name in _RETIRING and self._leads_to(target.id, name, holder.id):
                raise Conflict(f"that would make a circle: {target.id} is already {name.replace('_', ' ')} {holder.id}")
            self._decide(holder.id, name, target.id, author, holds=True)
            return Link(
                self._get(link.memory, None), link.relation, self._get(link.other, None), routes.REASONS["declared"]
            )

    def remove(
        self,
        memory: str | Memory,
        relation: str,
        other: str | Memory,
        *,
        user: str | None = None,
        author: str | None = None,
    ) -> None:
        """Remove a link for good, and undo the retirement or the merge that followed from it."""
        with self._database.write() as transaction:
            holder, name, target = _as_held(
                Link(self._get(memory, user), _relation(relation), self._get(other, user), "")
            )
            found = [link for link in linked(transaction, [holder.id], (name,)) if link.other == target.id]
            if not found:
                raise NotFound(f"there is no such link: {holder.id} {name} {target.id}")
            if found[0].reason in ("key", "cited"):
                raise Conflict(f"that link cannot be removed, since {routes.REASONS[found[0].reason]}")
            self._decide(holder.id, name, target.id, author, holds=False)

    def _decide(self, holder: str, relation: str, target: str, author: str | None, *, holds: bool) -> None:
        with self._database.write() as transaction:
            body = {"memory": holder, "relation": relation, "other": target, "holds": int(holds)}
            kind = "link.declared" if holds else "link.removed"
            self._parts.log.append([Change(kind, body, checks.optional_name(author, "author"))])
            ends = [holder, target]
            linking.store(self._parts, ends, linking.held(transaction, ends))
            if relation == "superseded_by":
                linking.retire(self._parts, ends)
            backlog.add(transaction, backlog.LINKS, [holder])

    def _leads_to(self, start: str, relation: str, goal: str) -> bool:
        seen, frontier = {start}, {start}
        with self._database.read() as transaction:
            while frontier := {link.other for link in linked(transaction, frontier, (relation,))} - seen:
                seen |= frontier
        return goal in seen

    def _get(self, memory: str | Memory, user: str | None) -> Memory:
        return self._parts.memories.get(Target(memory, user))

    def _shown(self, found: Iterable[Linked], user: str | None) -> list[Link]:
        """Those of which the reader may see both ends."""
        found = list(found)
        ends = self._parts.memories.many({end for link in found for end in (link.memory, link.other)})
        seen = {each.id: each for each in access.mask(access.Principal(user), ends.values())}
        return [
            Link(seen[link.memory], link.relation, seen[link.other], routes.REASONS[link.reason])
            for link in found
            if link.memory in seen and link.other in seen
        ]


def _relation(name: object) -> str:
    """With spaces or hyphens too: "caused by"."""
    spelt = name.replace(" ", "_").replace("-", "_") if isinstance(name, str) else name
    return checks.one_of(spelt, INVERSE, "relation")


def _relations(names: str | Collection[str]) -> tuple[str, ...]:
    named = set(map(_relation, checks.names(names, "relation")))
    return tuple(name for name in INVERSE if name in named)


def _as_held(link: Link) -> tuple[Memory, str, Memory]:
    if link.relation == INVERSE[link.relation]:
        earlier, later = sorted((link.memory, link.other), key=_place)
        return earlier, link.relation, later
    if link.relation in HELD:
        return link.memory, link.relation, link.other
    return link.other, INVERSE[link.relation], link.memory


def _place(memory: Memory) -> tuple[float, str]:
    return memory.at.timestamp(), memory.id
