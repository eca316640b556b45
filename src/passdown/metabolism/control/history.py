"""Reading the ledger back as spells and uses, with each memory as it was at the time and not as it is now."""

import random
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any

from sqlalchemy import bindparam, select

from passdown.memories.rows import number_of
from passdown.memories.states import EVERYTHING
from passdown.memories.strength import LASTING, Decay, Policy
from passdown.metabolism import vitals as vital_rows
from passdown.metabolism.control.replay import Spell, Use
from passdown.metabolism.merges import APART
from passdown.metabolism.sheet import progress
from passdown.metabolism.vitals import HELD, Vital
from passdown.storage.database import Transaction, among, mine
from passdown.storage.tables import memories
from passdown.storage.tables.life import ACTIVE, FADED, OUT, merges, uses, vitals

MOST_USES = 4000
WHOLLY = 8000
"""Twice this many of the newest events are all read. Older ones are sampled, ever more thinly."""

_USEFUL = (
    select(uses.c.seq, uses.c.recorded, uses.c.memory)
    .where(mine(uses), uses.c.useful == 1, uses.c.seq <= bindparam("upto"))
    .order_by(uses.c.seq.desc())
    .limit(MOST_USES)
)
_WRITTEN = select(memories.c.id).where(mine(memories), among(memories.c.seq), memories.c.replaces.is_(None))
_ACTIVE = select(vitals.c.id).where(mine(vitals), vitals.c.state == ACTIVE).limit(bindparam("most"))
_ROWS = select(memories.c.id, memories.c.seq, memories.c.at, memories.c.pinned, memories.c.retired_at).where(
    mine(memories), among(memories.c.id)
)
_FEEDBACK = select(uses).where(mine(uses), among(uses.c.memory))
_MERGED = select(merges).where(mine(merges), among(merges.c.memory))
_REPEATED = select(merges).where(mine(merges), among(merges.c.kept))
_FOLLOWERS = select(vitals.c.id, vitals.c.at, vitals.c.precedent, vitals.c.likeness, vitals.c.state).where(
    mine(vitals), among(vitals.c.precedent)
)

Changes = list[tuple[int, dict[str, Any]]]
"""Events, each with what it made of a memory's vital, or with a `follower` that covers it."""


def read(transaction: Transaction, policy: Policy, seed: int) -> tuple[list[Spell], list[Use]]:
    """The last verified uses that `maintain` has seen, and the memories that competed with theirs."""
    upto = progress(transaction).followed
    rows = transaction.rows(_USEFUL, upto=upto)[::-1]
    if not rows:
        return [], []
    drawn = dict(_drawn(upto, random.Random(seed)))
    weights = {row.id: drawn[number_of(row.id)] for row in transaction.among(_WRITTEN, drawn)}
    # What was used, and a small active set, decide the outcome, so they are not left to chance.
    active = transaction.rows(_ACTIVE, most=WHOLLY)
    weights |= dict.fromkeys([*(row.memory for row in rows), *(row.id for row in active if len(active) < WHOLLY)], 1)
    # When a replaced claim lost its key is not recorded. Until then it was active under any policy.
    known = {
        each.id: each
        for each in vital_rows.read(transaction, weights).values()
        if not (each.claim and each.state == OUT)
    }
    used = [Use(row.seq, row.recorded, number_of(row.memory)) for row in rows if row.memory in known]
    changes, decay = _changes(transaction, known), Decay(policy)
    spells = [
        spell for each in known.values() for spell in _spells(each, changes[each.id], used, decay, weights[each.id])
    ]
    return spells if used else [], used


def _drawn(last: int, chance: random.Random) -> Iterator[tuple[int, int]]:
    """Events, each with the number that it stands for."""
    seq = last
    while seq > 0:
        step = min(max((last - seq) // WHOLLY, 1), seq)
        yield seq - chance.randrange(step), step
        seq -= step


def _changes(transaction: Transaction, known: dict[str, Vital]) -> dict[str, Changes]:
    found: dict[str, Changes] = defaultdict(list)
    for row in transaction.among(_FEEDBACK, known):
        found[row.memory].append((row.seq, {"uses": row.uses, "doubts": row.doubts, "used_at": row.used_at}))
    for row in transaction.among(_MERGED, known):
        found[row.memory].append((row.seq, {"kept": None if row.how == APART else row.kept}))
    for row in transaction.among(_REPEATED, known):
        found[row.kept].append((row.seq, {"repeats": row.repeats, "repeated_at": row.repeated_at}))
    for row in transaction.among(_FOLLOWERS, known):
        if row.state in (ACTIVE, FADED):
            found[row.precedent].append((number_of(row.id), {"follower": (row.at, row.likeness)}))
    for row in transaction.among(_ROWS, [each.id for each in known.values() if each.seq != number_of(each.id)]):
        found[row.id].append((row.seq, {"at": row.at, "pinned": row.pinned, "retired_at": row.retired_at}))
    for each in known.values():
        if each.summary:
            found[each.id].append((number_of(each.summary), {"summary": each.summary}))
        if each.closer:
            found[each.id].append((number_of(each.closer), {"open_on": None}))
    return found


def _spells(last: Vital, changes: Changes, used: Sequence[Use], decay: Decay, stands_for: int) -> Iterator[Spell]:
    def first_from(moment: int) -> int:
        """What time alone changes shows at the first use after it."""
        place = bisect_left(used, moment, key=lambda use: use.at)
        return used[place].seq - 1 if place < len(used) else EVERYTHING

    born = number_of(last.id)
    unhappened: dict[str, Any] = dict.fromkeys(("summary", "kept", "repeated_at", "used_at"))
    vital = last._replace(uses=0, doubts=0, repeats=0, **unhappened)
    if last.closer:
        vital = vital._replace(open_on=last.closer, open_until=EVERYTHING)
    moments: Changes = [
        (first_from(each), {}) for each in (last.at, last.open_until, last.retired_at) if each is not None
    ]
    # A summary that has grown to cite it, or the order that closes it, may be older than it is.
    steps = sorted([(max(seq, born), change) for seq, change in (*changes, *moments, (born, {}))], key=itemgetter(0))
    followers = []
    for (first, change), until in zip(steps, [*(seq for seq, _ in steps[1:]), EVERYTHING], strict=True):
        if "follower" in change:
            followers.append(change["follower"])
        else:
            vital = vital._replace(**change)
        place = bisect_left(used, first + 1, key=lambda use: use.seq)
        if place == len(used) or until < used[place].seq:  # no use fell within it
            continue
        now = used[place].at
        covered = max((likeness for at, likeness in followers if at >= (vital.used_at or at)), default=0.0)
        weighed = vital_rows.weighed(vital._replace(covered=covered), decay, now)
        signs = vital_rows.signs(weighed)
        signs = signs._replace(since=max(signs.since, min(vital.repeated_at or signs.since, now)))
        is_out = (vital.retired_at is not None and vital.retired_at <= now) or bool(vital.claim and vital.at > now)
        is_merged = vital.kept and not (vital.pinned or vital.uses)
        precedence = round(weighed.rank / HELD) * HELD if weighed.pace == LASTING else 0.0
        yield Spell(born, signs, first, until, stands_for, not (is_out or is_merged), precedence)
