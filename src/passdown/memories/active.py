"""Finding the active memories without reading the others."""

from sqlalchemy import bindparam, func, select

from passdown.memories.rows import number_of
from passdown.memories.states import EVERYTHING, IS_CURRENT, WHOLE, holder
from passdown.storage.database import Row, Transaction, among, mine
from passdown.storage.tables import memories
from passdown.storage.tables.life import ACTIVE, life_progress, vitals
from passdown.text.times import LATEST

_FOLLOWED = select(func.max(life_progress.c.followed)).where(mine(life_progress))
_ACTIVE = (
    select(vitals.c.id)
    .where(mine(vitals), vitals.c.state == ACTIVE, vitals.c.id > bindparam("after"))
    .order_by(vitals.c.id)
    .limit(bindparam("most"))
)
_DUE = select(vitals.c.id).where(mine(vitals), vitals.c.due <= bindparam("now"))
_SINCE = (
    select(memories.c.id, memories.c.replaces)
    .where(mine(memories), memories.c.seq > bindparam("after"))
    .order_by(memories.c.seq)
    .limit(bindparam("most"))
)
_CLAIMS = select(memories.c.claim).where(mine(memories), among(memories.c.id))
_CURRENT = WHOLE.where(among(memories.c.id), IS_CURRENT)
_MOST_UNSEEN = 5000


def page(transaction: Transaction, after: int, most: int, now: int) -> list[Row] | None:
    """The current rows of the first memories past a number that may be active now, in order. All that are, are there.

    Fewer than `most` are the last. None means that `maintain` is too far behind to tell, so all must be read.
    """
    unseen = transaction.rows(_SINCE, after=transaction.rows(_FOLLOWED)[0][0] or 0, most=_MOST_UNSEEN)
    if len(unseen) == _MOST_UNSEEN:
        return None
    ids = {row.id for row in [*unseen, *transaction.rows(_DUE, now=now)]}
    # A correction may hand a key back to an earlier memory.
    corrected = [row.id for row in unseen if row.replaces]
    claims = {row.claim for row in transaction.among(_CLAIMS, corrected) if row.claim}
    ids.update(filter(None, (holder(transaction, claim, now) for claim in claims)))
    ids.update(row.id for row in transaction.rows(_ACTIVE, after=f"m{after:08x}g", most=most))
    wanted = sorted(each for each in ids if number_of(each) > after)[:most]
    return sorted(transaction.among(_CURRENT, wanted, known_at=LATEST, upto=EVERYTHING), key=lambda row: row.id)
