"""A memory's route, and the reason for each link, in words."""

from collections.abc import Iterable
from dataclasses import dataclass

from passdown.memories.links import Linked

REASONS = {
    "declared": "a person said so",
    "cited": "it is a cited source",
    "key": "they have one key",
    "changed": "the later one changes the value of the same attribute",
    "differs": "they give one attribute different values, and it is not certain that the value was changed",
    "echo": "a reply or a retelling says the same, and is no new event",
    "same": "they say the same on the same day",
    "restated": "they say the same",
    "adds": "the later one says all that the earlier does on the same day, and more",
    "recurs": "the same is recorded on another day: a recurrence",
    "another": "they are worded alike, but are separate records",
    "detail": "they have the same words, but differ in a number, a side, a denial or the like",
    "id": "they differ in an ID",
    "negation": "they differ in a denial",
    "number": "they differ in a number or a unit",
    "side": "they differ in a side",
    "wording": "they share words, but do not say the same",
    "says": "the text names the cause",
    "names": "the later one names the earlier, and says that the work is done",
    "closes": "the later one says that work on the same part or fault is done",
}
# The first of these that a memory has decides its route.
_ROUTES = {
    "repeats": ("NOOP", "merged into"),
    "supersedes": ("UPDATE", "supersedes"),
    "extends": ("UPDATE", "adds to"),
    "conflicts_with": ("ADD", "in conflict with"),
    "resolves": ("ADD", "resolves"),
    "similar": ("ADD", "kept apart from"),
}
DECIDING = tuple(_ROUTES)


@dataclass(frozen=True, slots=True)
class Route:
    """What `maintain` made of a memory."""

    action: str
    """`ADD`, `UPDATE` or `NOOP`."""
    reason: str
    other: str | None = None
    """The ID of the neighbour that decided it."""


def route(links: Iterable[Linked], version: int) -> Route:
    link = min(links, key=lambda link: (DECIDING.index(link.relation), link.other), default=None)
    if version > 1 and not (link and _ROUTES[link.relation][0] != "ADD"):
        return Route("UPDATE", f"version {version} replaces what it said before")
    if link is None:
        return Route("ADD", "no neighbour says the same")
    action, verb = _ROUTES[link.relation]
    return Route(action, f"{verb} {link.other}: {REASONS[link.reason]}", link.other)
