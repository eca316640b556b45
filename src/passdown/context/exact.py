"""Facts as items of a context: the specs of the entities in question, and the asker's own profile."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from passdown import checks
from passdown.context.items import Item, when
from passdown.context.request import Request
from passdown.context.topic import terms_of
from passdown.context.views import View
from passdown.parts import Parts
from passdown.records import Citation, Fact, Memory, When
from passdown.sessions.wording import any_of
from passdown.text.folding import key

_PROFILE_CHANGES = 5
_MOST_BEHIND, _MOST_NAMES = 2, 10


class Exact:
    def __init__(self, parts: Parts, request: Request, view: View) -> None:
        self._parts, self._request, self._view = parts, request, view
        self._language = parts.glossary.current()
        self._at, self._known_at = request.filters.get("at"), request.filters.get("known_at")
        self._terms = terms_of(request.query)
        self._other_names = {
            key(spelling).replace("_", " "): [name, *attribute.get("names", [])]
            for name, attribute in self._language.pack.table("attributes").items()
            for spelling in [name, *attribute.get("names", [])]
        }

    def specs(self) -> list[Item]:
        """A spec that the query names is required. Earlier values come after all those that hold."""
        request, holding, earlier = self._request, [], []
        for name in (*request.named, *request.implied):
            if name == request.user:
                continue
            facts = self._of(name, self._at)
            holding += [replace(item_of(fact, "assets"), required=self._is_asked(fact), steady=True) for fact in facts]
            past = [fact for fact in self._of(name, request.then) if fact not in facts] if request.then else []
            earlier += [replace(item_of(fact, "assets", past=True), urgent=self._is_asked(fact)) for fact in past]
            changes = self._before(facts, self._view.changes)
            earlier += [item_of(fact, "assets", past=True) for fact in changes if fact not in past]
        return holding + earlier

    def behind(self, memories: Iterable[Memory]) -> list[Item]:
        """A lot or an order has no specs of its own: give those then in force on the tools of its best records."""
        request, vocabulary = self._request, self._language.vocabulary
        if not request.named or any(self._of(name, self._at) for name in request.named):
            return []
        named, shown = (
            set(map(key, request.named)),
            {*map(key, (*request.named, *request.implied)), key(request.user or "")},
        )
        found: dict[str, list[Item]] = {}
        for memory in memories:
            names = {key(name): name for name in map(vocabulary.entity, memory.about[:_MOST_NAMES])}
            if memory.kind == "episode" and not named.isdisjoint([*names, key(memory.ref or "")]):
                for name in (name for spelt, name in names.items() if spelt not in shown and spelt not in found):
                    if len(found) < _MOST_BEHIND and (facts := self._of(name, memory.at if memory.dated else self._at)):
                        now = self._of(name, self._at)
                        found[key(name)] = [item_of(fact, "assets", past=fact not in now) for fact in facts]
        return [item for items in found.values() for item in items]

    def profile(self) -> list[Item]:
        """A phone number and the like are shown only when asked for."""
        user, wanted = self._request.user, self._view.profile
        if user is None:
            return []
        card = sorted(self._parts.facts.profile(user, at=self._at, known_at=self._known_at).values(), key=_name)
        in_words = any_of(self._language.pack.words("context", "profile")).search(key(self._request.query))
        everything = wanted == "history" or user in self._request.named or in_words
        asked = [fact for fact in card if everything or self._is_asked(fact)]
        rest = [fact for fact in card if fact not in asked and not self._is_withheld(fact)]
        earlier = self._before(card, _PROFILE_CHANGES if wanted == "history" else 0)
        return [
            *(replace(item_of(fact, "state"), urgent=True) for fact in asked),
            *(item_of(fact, "state") for fact in rest),
            *(item_of(fact, "state", past=True) for fact in earlier if fact.subject == user),
        ]

    def _is_withheld(self, fact: Fact) -> bool:
        pack, name = self._language.pack, key(fact.attribute).replace("_", " ")
        usual = self._other_names.get(name, [name])[0]
        return pack.is_personal(fact.attribute) and usual not in pack.words("context", "volunteered")

    def by_ref(self, ref: str) -> Fact | None:
        """The fact that `subject/attribute` names. Either may hold a slash of its own."""
        for subject, attribute in ((ref[:at], ref[at + 1 :]) for at, char in enumerate(ref) if char == "/"):
            for fact in self._of(subject, self._at) if subject.strip() else []:
                if key(fact.attribute) == key(attribute):
                    return fact
        return None

    def _of(self, name: str, at: When | None) -> list[Fact]:
        if len(name) > checks.MAX_NAME:
            return []
        facts = self._parts.facts.of(name, at=at, known_at=self._known_at).values()
        return sorted(self._parts.shown(self._request.user, facts), key=_name)

    def _before(self, facts: Iterable[Fact], most: int) -> Iterator[Fact]:
        for fact in facts if most else ():
            history = self._parts.facts.history(fact.subject, fact.attribute, known_at=self._known_at)
            held = [old for old in history if not (old.corrected or old.retracted) and old.valid_from < fact.valid_from]
            yield from sorted(held, key=lambda old: old.valid_from, reverse=True)[:most]

    def _is_asked(self, fact: Fact) -> bool:
        attribute = key(fact.attribute).replace("_", " ")
        for name in self._other_names.get(attribute, [attribute]):
            concepts = self._language.vocabulary.concepts(name.replace("_", " "))
            if concepts and all(concept.found_in(self._terms) for concept in concepts):
                return True
        return False


def item_of(fact: Fact, section: str, *, past: bool = False) -> Item:
    citation = Citation.of(fact)
    # The end of a value that holds is left out: announcing next week's spec should not disturb a cached prefix.
    label = f"since {when(fact.valid_from)}"
    if past:
        label = f"earlier value, {when(fact.valid_from)}" + (f" to {when(fact.valid_to)}" if fact.valid_to else "")
    value = fact.value if isinstance(fact.value, str) and fact.value.strip() else checks.to_json(fact.value)
    return Item(section, citation.ref, label, value, citation, (int(past), *_name(fact), when(fact.valid_from)))


def _name(fact: Fact) -> tuple[str, str]:
    return key(fact.subject), key(fact.attribute)
