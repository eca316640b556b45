"""How a store is doing, and what is working less well than it should."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from passdown.errors import Unavailable
from passdown.ledger import redaction
from passdown.operating import maintenance, stateful
from passdown.parts import Parts
from passdown.storage.tables import FORMAT


@dataclass(frozen=True, slots=True)
class Health:
    ok: bool
    """Nothing is degraded."""
    storage: str
    tenant: str
    degraded: Mapping[str, str] = field(hash=False)
    """Each degraded part, with the reason. If `storage` is among them, the fields below are empty."""
    format: str | None = None
    head: str | None = None
    timezone: str | None = None
    pack: str | None = None
    counts: Mapping[str, int] = field(default_factory=dict, hash=False)
    index: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """Its folder, generation, the event it is sealed to, and `lag`: the events that the next read will catch up on."""
    last_maintenance: datetime | None = None
    """When `maintain` last ran, or the index was last built afresh, whichever is later."""
    vectors: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """With search by meaning: the model, and how many memories wait for a vector."""


def check(parts: Parts) -> Health:
    name, tenant = parts.database.name, parts.database.tenant
    try:
        figures, built, degraded = parts.index.health()
        with parts.database.read() as transaction:
            head, language = parts.log.head(), parts.glossary.current()
            degraded |= {**transaction.weaknesses(), **language.degraded}
            if erasure := redaction.unfinished(parts.log):
                degraded["erasure"] = f"what event {erasure} erased may still be in the files; reopen the store"
            counts = {"events": head.seq, "memories": parts.memories.count(), "facts": parts.facts.count()}
        degraded |= parts.chat.degraded() | parts.one(maintenance.Background).degraded()
        cycles, vectors = maintenance.history(parts, 1), parts.vectors.figures()
        for part in stateful.of(parts).values():
            degraded |= part.degraded()
    except Unavailable as error:
        return Health(False, name, tenant, {"storage": str(error)})
    return Health(
        ok=not degraded,
        storage=name,
        tenant=tenant,
        degraded=degraded,
        format=FORMAT,
        head=str(head),
        timezone=str(language.calendar.zone),
        pack=language.pack.name,
        counts=counts,
        index=figures,
        vectors=vectors,
        last_maintenance=max(
            filter(None, [built and built.astimezone(language.calendar.zone), *(each.at for each in cycles)]),
            default=None,
        ),
    )
