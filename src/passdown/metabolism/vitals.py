"""All that is known of one memory's life, and what follows from that at a moment."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import select

from passdown.memories import strength
from passdown.memories.strength import CHATTER, GENERAL, LASTING, Decay, Signs
from passdown.storage.database import Row, Transaction, among, mine
from passdown.storage.tables.life import ACTIVE, vitals

HELD, PINNED = 1e4, 1e5
"""Added to the rank of current claims and open alarms, and of pinned memories, so that they come before all others."""
UNSEEN = -1.0
"""The novelty of a memory that has had feedback before `maintain` scored it."""
_KEYED, _OPEN = "it holds its key", "it is still open"
_SUMMARISED, _SUMMARY = 0.02, 0.3
"""How far a memory is covered by a summary of it, and a summary by its sources, which are the better evidence."""


class Vital(NamedTuple):
    id: str
    seq: int
    """The memory's row that this is of."""
    version: int
    at: int
    kind: str
    category: str
    importance: float
    novelty: float = UNSEEN
    answers: int = 0
    resemblance: float = 0.0
    """How many of the memories before it were alike."""
    precedent: str | None = None
    """The earlier memory that it is most like, and so covers by `likeness`."""
    likeness: float = 0.0
    shadow: float = 0.0
    """How far it is covered by one that was written before it, about a later time."""
    pinned: int | None = None
    retired_at: int | None = None
    claim: str | None = None
    open_on: str | None = None
    """While it is an open alarm or order: a digest of its tool."""
    open_until: int | None = None
    closer: str | None = None
    summary: str | None = None
    kept: str | None = None
    """The memory that it was merged into."""
    repeats: int = 0
    repeated_at: int | None = None
    uses: int = 0
    doubts: int = 0
    used_at: int | None = None
    covered: float = 0.0
    """By the later memories whose precedent it is."""
    state: int = ACTIVE
    pace: str = GENERAL
    """The category by which it now fades. The next three hold its reading, so they compare only within a pace."""
    level: float = 0.0
    reach: float = 0.0
    """The level of its latest repeat, if that is higher. It is held against the threshold."""
    rank: float = 0.0
    due: int | None = None
    """When time alone changes any of this."""


COLUMNS = select(*(vitals.c[name] for name in Vital._fields)).where(mine(vitals))
_BY_IDS = COLUMNS.where(among(vitals.c.id))


def read(transaction: Transaction, ids: Collection[str]) -> dict[str, Vital]:
    return {row.id: Vital._make(row) for row in transaction.among(_BY_IDS, ids)}


def with_use(vital: Vital, use: Row) -> Vital:
    """With the totals of a row of uses, unless it has those of a later one."""
    if (use.uses, use.doubts) <= (vital.uses, vital.doubts):
        return vital
    return vital._replace(uses=use.uses, doubts=use.doubts, used_at=use.used_at)


def lasts(vital: Vital, now: int) -> str | None:
    """Why it does not fade, if it does not."""
    if vital.pinned:
        return "it is pinned"
    if vital.claim and vital.kind in ("episode", "knowledge"):
        return _KEYED
    if vital.open_on and now < (vital.open_until or 0):
        return _OPEN
    if vital.kind == "knowledge":
        return "it is knowledge"
    return "its time has not come" if vital.at > now else None


def signs(vital: Vital) -> Signs:
    cover = _SUMMARY if vital.kind in ("summary", "insight") else _SUMMARISED if vital.summary else 0.0
    return Signs(
        vital.pace,
        vital.importance,
        max(vital.at, vital.used_at or vital.at),
        vital.uses,
        vital.doubts,
        vital.resemblance + vital.repeats,
        max(vital.covered, 0.0 if vital.repeats or vital.uses else vital.shadow, cover),
    )


def weighed(vital: Vital, decay: Decay, now: int) -> Vital:
    """With its pace, level, reach, rank and due."""
    policy, lasting = decay.policy, lasts(vital, now)
    is_known = vital.category in policy.half_lives or (vital.category == CHATTER and not vital.uses)
    pace = LASTING if lasting else vital.category if is_known else GENERAL
    own = signs(vital)._replace(category=pace)
    level = reach = strength.level(own, decay)
    if vital.repeated_at and own.since < vital.repeated_at:
        reach = strength.level(own._replace(since=min(vital.repeated_at, max(now, own.since))), decay)
    rank = strength.worth(own, policy.weights) + policy.weights.strength * reach
    if lasting:
        rank += PINNED if vital.pinned else HELD if lasting in (_KEYED, _OPEN) else 0.0
        reach = 1.0  # above every threshold, however unimportant it is
    times = (vital.at, vital.retired_at, vital.open_until, vital.repeated_at)
    due = min((each for each in times if each is not None and each > now), default=None)
    if vital.due is not None and vital.due <= now:  # only `Sheet.catch_up` sees to all that has changed
        due = vital.due
    return vital._replace(pace=pace, level=level, reach=reach, rank=rank, due=due)
