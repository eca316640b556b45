"""The contract of a skill that sets one fact: nothing else moves, it reads back, and it can be put back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from passdown.assistant.reply import value_of
from passdown.domains.results import said
from passdown.errors import Conflict
from passdown.records import Fact
from passdown.skills.skill import Call, Check, Skill
from passdown.text.folding import key

SOURCE = "procedure"
"""Of the facts and memories that the packs' skills write."""


@dataclass(frozen=True, slots=True)
class Setting:
    """Sets a fact to the argument `value`. With an argument `replaces`, only while that is still its value."""

    place: Callable[[Call], tuple[str, str]]
    """The fact's subject and attribute."""

    def skill(
        self,
        name: str,
        description: str,
        arguments: Mapping[str, Any],
        *,
        approval: bool = False,
        permission: str | None = None,
        preconditions: Sequence[Check] = (),
        invariants: Sequence[Check] = (),
    ) -> Skill:
        return Skill(
            name,
            description,
            arguments=arguments,
            run=self._set,
            effect="store",
            approval=approval,
            permission=permission,
            before=self._before,
            preconditions=[self._is_as_it_was, *preconditions],
            postconditions=[self._reads_back],
            invariants=[self._others_stand, *invariants],
            compensate=self._put_back,
            compensated=[self._is_back],
        )

    def _value(self, call: Call) -> Any:
        fact = call.parts.facts.get(*self.place(call))
        return fact and fact.value

    def _others(self, call: Call) -> dict[str, int]:
        subject, attribute = self.place(call)
        facts: Mapping[str, Fact] = call.parts.facts.of(subject)
        return {name: fact.version for name, fact in facts.items() if key(name) != key(attribute)}

    def _before(self, call: Call) -> dict[str, Any]:
        return {"value": self._value(call), "other_versions": self._others(call)}

    def _set(self, call: Call) -> dict[str, Any]:
        fact = call.parts.facts.set(*self.place(call), call.arguments["value"], source=SOURCE, author=call.user)
        old = call.before["value"]
        was = said(call, "not set", "未设置") if old is None else value_of(old)
        return {"was": was, "now": value_of(fact.value), "facts": [f"{fact.subject}/{fact.attribute}"]}

    def _put_back(self, call: Call) -> None:
        if self._is_back(call) is None:
            return
        if changed := self._reads_back(call):  # somebody's later value is not ours to overwrite
            raise Conflict(changed)
        if call.before["value"] is None:
            call.parts.facts.retract(*self.place(call), source=SOURCE, author=call.user)
        else:
            call.parts.facts.set(*self.place(call), call.before["value"], source=SOURCE, author=call.user)

    def _is(self, call: Call, wanted: Any) -> str | None:
        if (held := self._value(call)) == wanted:
            return None
        what, now, other = " ".join(self.place(call)), value_of(held), value_of(wanted)
        return said(call, f"{what} is now {now}, not {other}", f"{what} 现在是 {now}，不是 {other}")

    def _is_as_it_was(self, call: Call) -> str | None:
        return self._is(call, call.arguments["replaces"]) if "replaces" in call.arguments else None

    def _reads_back(self, call: Call) -> str | None:
        return self._is(call, call.arguments["value"])

    def _is_back(self, call: Call) -> str | None:
        return self._is(call, call.before["value"])

    def _others_stand(self, call: Call) -> str | None:
        if self._others(call) == call.before["other_versions"]:
            return None
        subject = self.place(call)[0]
        return said(call, f"another value of {subject} changed too", f"{subject} 的其他值也被改动了")
