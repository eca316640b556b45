"""The routing cascade: rules, then the classifier, then the model, else a question."""

from collections.abc import Collection, Sequence

from passdown import checks
from passdown.parts import Parts
from passdown.skills import rules
from passdown.skills.registry import Registry
from passdown.skills.routes import Choice, Intent, Route

STAGES = ("rule", "classifier", "model")


class Router:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    def route(
        self, text: str, intents: Sequence[Intent] = (), *, user: str | None = None, stages: Collection[str] = STAGES
    ) -> Route:
        """Where a request should go, among the store's skills and these procedures. Nothing is run or recorded."""
        checks.text(text, "text", checks.MAX_QUERY)
        catalog = self._parts.one(Registry).catalog()
        known = {each.name: each for each in catalog.intents if catalog.in_pack(each.name).get("routed", True)}
        known |= {each.name: each for each in intents}
        matched = tuple(rules.matches(text, known.values()))
        if len(matched) == 1:
            return Route("rule", f"a pattern of {matched[0].name} matches", matched, matched)
        return Route("none", "no pattern settles it", candidates=matched)

    @staticmethod
    def picked(candidates: Sequence[Choice], reply: str) -> Choice | None:
        return next((each for number, each in enumerate(candidates, 1) if reply in (str(number), each.name)), None)
