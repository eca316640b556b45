"""Which entities a message puts in focus, or keeps there."""

from collections.abc import Mapping, Sequence
from functools import cache

from passdown.errors import InvalidInput, NotFound
from passdown.memories.memories import Target
from passdown.parts import Parts
from passdown.sessions.wording import Wording
from passdown.text.folding import fold, key, narrow

_READ = 20_000
"""Characters at each end of a message that are looked at."""
_MOST_MENTIONS = 100
_LEAD = 24
"""Characters before an ID that may say what it is, as "error code" does."""


class Attention:
    def __init__(self, parts: Parts, user: str | None) -> None:
        language = parts.glossary.current()
        self._parts, self._user, self._vocabulary = parts, user, language.vocabulary
        self.wording = Wording.of(language.pack)
        self._is_record_or_person = cache(self._look_up)

    def candidates(self, text: str, entities: Sequence[str] | None = None) -> dict[str, list[str]]:
        """For each slot, the best kind of entity that is named for it, in order. `entities` replace the text's own."""
        text = narrow(text if len(text) <= 2 * _READ else f"{text[:_READ]}\n{text[-_READ:]}")
        mentions = self._vocabulary.mentions(text)[-_MOST_MENTIONS:]
        leads = {key(each.name): text[max(each.start - _LEAD, 0) : each.start] for each in mentions}
        ranked: dict[str, list[tuple[int, str]]] = {}
        for name in [each.name for each in mentions] if entities is None else map(self._vocabulary.entity, entities):
            kind = self._vocabulary.kind_of(name)
            place = self.wording.slot_of(narrow(name), kind, leads.get(key(name), ""))
            if place and not (kind in (None, *self.wording.generic) and self._is_record_or_person(name, kind)):
                ranked.setdefault(place[0], []).append((place[1], name))
        best = {slot: min(found)[0] for slot, found in ranked.items()}
        return {slot: [name for rank, name in found if rank == best[slot]] for slot, found in ranked.items()}

    def named(self, text: str, entities: Sequence[str] | None = None) -> dict[str, str]:
        """For each slot, the entity named last: "ETCH-03 is fine, now ETCH-04" moves on to ETCH-04."""
        return {slot: names[-1] for slot, names in self.candidates(text, entities).items()}

    def after(self, role: str, text: str, focus: Mapping[str, str]) -> dict[str, str]:
        """The slots that a message names or uses."""
        if role == "user":
            named = self.named(text)
            return named or (dict(focus) if focus and self._refers_back(text[:_READ], focus) else {})
        if role == "assistant":
            # A reply may quote another tool's case, so it only fills an empty slot, and only if it leaves no doubt.
            unfilled = {slot: names for slot, names in self.candidates(text).items() if slot not in focus}
            return {slot: names[0] for slot, names in unfilled.items() if len(set(map(key, names))) == 1}
        return {}

    def _refers_back(self, text: str, focus: Mapping[str, str]) -> bool:
        """Whether it has a pronoun, a term of the trade, or an attribute of what is in focus."""
        if self.wording.is_chatter(text):
            return False
        concepts = self._vocabulary.concepts(text)
        if self.wording.pronouns.search(fold(text)) or any(concept.kind == "phrase" for concept in concepts):
            return True
        attributes = (attribute for name in focus.values() for attribute in self._parts.facts.attributes(name))
        return any(key(attribute) in fold(text) for attribute in attributes)

    def _look_up(self, name: str, kind: str | None) -> bool:
        """Whether the store knows a name, which by its shape could be an asset's, as a user or as an order's ref."""
        if name == self._user or self._parts.memories.has_user(name):
            return True
        if kind is None:
            return False
        try:
            self._parts.memories.get(Target(name, self._user))
        except NotFound:
            return False
        except InvalidInput:  # several sources use this ref
            pass
        return not self._parts.facts.attributes(name)
