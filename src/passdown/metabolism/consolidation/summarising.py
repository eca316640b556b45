"""Writing summaries as memories, by rule or by model, and withdrawing those that no longer hold."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any

from sqlalchemy import bindparam, select

from passdown.memories.memories import Target
from passdown.memories.states import EVERYTHING, IS_CURRENT
from passdown.memories.writing import BY_IMPORT
from passdown.metabolism.consolidation import topics
from passdown.metabolism.consolidation.notes import SOURCE
from passdown.metabolism.consolidation.summaries import Summary
from passdown.metabolism.consolidation.topics import Topic
from passdown.parts import Parts
from passdown.storage.database import among, mine
from passdown.storage.tables import memories
from passdown.text.times import EARLIEST, LATEST

MOST_CALLS = 10
"""Summaries that a model is asked for in one cycle, so that a large import does not wait for thousands."""

_STANDING = select(memories.c.id).where(
    mine(memories),
    among(memories.c.ref),
    memories.c.source == bindparam("source"),
    memories.c.retired_at.is_(None),
    IS_CURRENT,
)


class Summarising:
    """For one cycle."""

    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._calls = 0
        self.fallback: str | None = None
        """Why a summary was last written by rule, though a model was wanted."""

    def fields(self, topic: Topic, summary: Summary) -> dict[str, Any]:
        """A summary as a memory. This may call the model, so no transaction may be open."""
        found: dict[str, Any] = {
            "text": summary.heading + summary.body,
            "ref": str(topic),
            "source": SOURCE,
            "kind": "insight" if topic.grain == "trouble" else "summary",
            "at": summary.at,
            "about": summary.about or (),
            "user": summary.user,
            "origin": "tool",
            "evidence": False,
            "derived_from": summary.sources,
            "meta": {"grain": topic.grain, "count": summary.counted},
        }
        if topic.grain != "trouble" and self._parts.chat.on("summaries"):
            found |= self._by_model(summary, found["meta"])
        return found

    def write(self, wanted: Mapping[str, tuple[Summary, dict[str, Any]]], settled: Collection[str]) -> Counter[str]:
        with self._parts.database.write() as transaction:
            written = self._parts.memories.write(fields for _, fields in wanted.values()) if wanted else []
            counts = Counter(
                "insights" if each.memory.kind == "insight" else "summaries"
                for each in written
                if each.outcome != "unchanged"
            )
            lapsed = [topic for topic in settled if topic not in wanted]
            never = self._parts.glossary.current().calendar.show(EARLIEST)
            for row in transaction.among(_STANDING, lapsed, source=SOURCE, known_at=LATEST, upto=EVERYTHING):
                # As an import is undone: no read of the past finds it, and writing it again brings it back.
                self._parts.memories.retire(Target(row.id), at=never, by=BY_IMPORT)
                counts["summaries_withdrawn"] += 1
            topics.settle(transaction, settled, {topic: summary.patience for topic, (summary, _) in wanted.items()})
        return counts

    def _by_model(self, summary: Summary, meta: dict[str, Any]) -> dict[str, Any]:
        self._calls += 1
        reason = f"a cycle asks the model for at most {MOST_CALLS} summaries" if self._calls > MOST_CALLS else None
        if not (reason := reason or self._parts.chat.resting()):
            read = self._parts.memories.many(summary.sources)
            sources = (read[each] for each in summary.sources if each in read)
            said = self._parts.chat.summary(
                [" ".join(filter(None, (str(each.at.date()), each.speaker, each.text))) for each in sources]
            )
            if said.value is not None:
                text = f"{summary.heading} {said.value}"
                return {"text": text, "origin": "model", "meta": meta | {"model": said.model}}
            reason = said.reason
        self.fallback = reason
        return {"meta": meta | {"fallback": reason}}
