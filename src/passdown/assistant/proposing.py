"""Facts that a model picks out of a conversation. Each is only a proposal until a person accepts it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from passdown import checks
from passdown.errors import Conflict, Denied, NotFound
from passdown.memories.memories import Target
from passdown.models.jobs import MOST_CHARACTERS
from passdown.models.replies import Refused, Said
from passdown.parts import Parts
from passdown.procedures.control import Control
from passdown.records import Fact, Memory
from passdown.text import clauses
from passdown.text.folding import fold, key

SOURCE = "proposal"
_INSTRUCTION = """List the lasting facts that the message states outright: a setting, a spec, an owner, a location, or
the speaker's own details. Leave out events, single readings, plans, guesses, and whatever it denies.
"subject" is a name from the message or "in_focus", or "me" for the speaker. Copy "value" from the message, with its
unit. Take "attribute" from "attributes" if one fits.
Answer like {"facts": [{"subject": "PUMP-01", "attribute": "speed", "value": "900 rpm"}]}, or {"facts": []}."""
_MOST, _LONGEST_NAME, _LONGEST_VALUE, _MOST_ATTRIBUTES = 5, 60, 200, 80
_DENIED = re.compile(r"(?:\b(?:not|never|no longer)|n['’]t|不是|不再是?|并非)\W*(?:\w+\W+)?\Z")


@dataclass(frozen=True, slots=True)
class Proposal:
    id: str
    subject: str
    attribute: str
    value: str
    replaces: Any
    """The value that holds now, if there is one."""
    said: str
    """The message that it was taken from."""
    user: str
    at: datetime
    model: str


class Proposals:
    """A proposal is a private memory in a model's words, so it is no evidence, and is erased with its message."""

    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    def list(self, user: str) -> list[Proposal]:
        """Those from this user's messages that nobody has decided, oldest first."""
        found = self._parts.recall.listing(None, {"user": checks.name(user, "user"), "source": SOURCE})
        return [self._proposal(each) for each in found if _is_proposal(each) and each.state != "retired"]

    def accept(self, proposal_id: str, *, by: str) -> Fact:
        """Make it a fact. Only its owner changes a profile; replacing any other value takes an approver."""
        checks.name(by, "by")
        with self._parts.database.write():
            memory = self._open(proposal_id)
            found = self._proposal(memory)
            if found.subject == found.user and by != found.user:
                raise Denied("only its owner may change a profile")
            if found.subject != found.user and self._parts.facts.get(found.subject, found.attribute):
                if by == found.user:
                    raise Denied(f"{by} said this, so somebody else must accept a change to a value on record")
                self._parts.one(Control).require(by, "approve")
            fact = self._parts.facts.set(
                found.subject,
                found.attribute,
                found.value,
                source="conversation",
                author=by,
                expected_version=memory.meta["version"],
            )
            self._parts.memories.retire(Target(memory.id))
        return fact

    def reject(self, proposal_id: str) -> None:
        with self._parts.database.write():
            self._parts.memories.retire(Target(self._open(proposal_id).id))

    def _open(self, proposal_id: str) -> Memory:
        memory = self._parts.memories.many([checks.name(proposal_id, "a proposal's ID")]).get(proposal_id)
        if not (memory and _is_proposal(memory)):
            raise NotFound(f"there is no proposal {proposal_id}")
        if memory.state == "retired":
            raise Conflict(f"proposal {proposal_id} has been decided already")
        return memory

    def _proposal(self, memory: Memory) -> Proposal:
        subject, attribute, value, model = (memory.meta[name] for name in ("subject", "attribute", "value", "model"))
        now, turn = self._parts.facts.get(subject, attribute), self._parts.memories.get(Target(memory.derived_from[0]))
        held = now.value if now and self._parts.shown(memory.user, [now]) else None
        return Proposal(memory.id, subject, attribute, value, held, turn.text, str(memory.user), memory.at, model)


def propose(parts: Parts, turn: Memory, focus: Mapping[str, str]) -> Said[tuple[str, ...]]:
    """Ask the model about one message of a user's, and store what the message bears out. Gives the proposals' IDs."""
    language, user = parts.glossary.current(), str(turn.user)
    names = [user, *turn.about, *focus.values()]
    theirs = [fact.attribute for name in names for fact in parts.shown(user, parts.facts.of(name).values())]
    attributes = list(dict.fromkeys([*theirs, *language.pack.table("attributes")]))[:_MOST_ATTRIBUTES]
    data = {"message": turn.text[:MOST_CHARACTERS], "in_focus": list(focus.values()), "attributes": attributes}

    def borne_out(reply: dict[str, Any]) -> list[dict[str, Any]]:
        if not isinstance(reply.get("facts"), list):
            raise Refused("it has no list of facts")
        kept = [fact for each in reply["facts"][:_MOST] if (fact := _stated(parts, each, turn, names, attributes))]
        if reply["facts"] and not kept:
            raise Refused("the message does not state the facts that it proposes")
        return kept

    said = parts.chat.json("facts", _INSTRUCTION, data, borne_out)
    if not said.value:
        return Said(None if said.reason else (), said.reason, said.model)
    common = {"user": user, "source": SOURCE, "origin": "model", "evidence": False, "derived_from": [turn.id]}
    with parts.database.write():
        drafts = []
        for fact in said.value if parts.memories.many([turn.id]) else ():  # it may have been erased meanwhile
            now = parts.facts.get(fact["subject"], fact["attribute"])
            if not now or key(str(now.value)) != key(fact["value"]):
                meta = fact | {"version": now.version if now else 0, "model": said.model}
                drafts.append(common | {"text": "{subject} {attribute} = {value}".format(**fact), "meta": meta})
        written = parts.memories.write(drafts) if drafts else []
    return Said(tuple(dict.fromkeys(each.memory.id for each in written)), model=said.model)


def _stated(
    parts: Parts, given: object, turn: Memory, names: list[str], attributes: list[str]
) -> dict[str, str] | None:
    """The proposed fact, if the message states its value, and the speaker could mean and may see its subject."""
    said = [given.get(name) for name in ("subject", "attribute", "value")] if isinstance(given, dict) else [None]
    if not all(isinstance(each, str | int | float) and str(each).strip() and str(each).isprintable() for each in said):
        return None
    subject, attribute, value = (str(each).strip() for each in said)
    language, message, user = parts.glossary.current(), fold(turn.text[:MOST_CHARACTERS]), str(turn.user)
    known = {key(language.vocabulary.entity(name)): language.vocabulary.entity(name) for name in names}
    subject = (
        user if key(subject) in ("me", "i", "我") else known.get(key(language.vocabulary.entity(subject)), subject)
    )
    spelt = {key(name).replace("_", " "): name for name in reversed(attributes)}
    attribute = spelt.get(key(attribute).replace("_", " "), attribute)
    place = _place(value, message)
    if not place or max(len(subject), len(attribute)) > _LONGEST_NAME or len(value) > _LONGEST_VALUE:
        return None
    if not (subject == user or subject in known.values() or _place(subject, message)):
        return None
    if not (attribute in attributes or _place(attribute.replace("_", " "), message)):
        return None
    denied = _DENIED.search(message[max(place.start() - 40, 0) : place.start()])
    if denied or not _place(value, clauses.affirmed(message) if len(clauses.split(value)) == 1 else message):
        return None
    fact = Fact(subject, attribute, value, turn.at, None, turn.at, 0)
    return {"subject": subject, "attribute": attribute, "value": value} if parts.shown(user, [fact]) else None


def _place(wanted: str, folded: str) -> re.Match[str] | None:
    """Where the text has these characters, whatever the spaces, other than inside a longer word or number."""
    spaced = r"\s*".join(map(re.escape, "".join(fold(wanted[: _LONGEST_VALUE + 1]).split())))
    before = r"(?<![a-z0-9])(?<!\d[.,])" if wanted[0].isascii() else ""
    after = r"(?![a-z0-9]|[.,]\d)" if wanted[-1].isascii() else ""
    return re.search(before + spaced + after, folded)


def _is_proposal(memory: Memory) -> bool:
    fields = {"subject", "attribute", "value", "model", "version"}
    return (
        memory.source == SOURCE
        and memory.origin == "model"
        and fields <= set(memory.meta)
        and bool(memory.derived_from)
    )
