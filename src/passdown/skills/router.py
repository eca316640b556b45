"""The routing cascade: rules, then the classifier, then the model, else a question."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from passdown import checks
from passdown.errors import InvalidInput
from passdown.parts import Parts
from passdown.skills import asking, rules, weights
from passdown.skills.learning import Learning
from passdown.skills.registry import Registry
from passdown.skills.routes import Choice, Intent, Route

STAGES = ("rule", "classifier", "model")

_FOR_A_MODEL = 8
_FOR_A_PERSON = 3


class Router:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    def route(
        self, text: str, intents: Sequence[Intent] = (), *, user: str | None = None, stages: Collection[str] = STAGES
    ) -> Route:
        """Where a request should go, among the store's skills and these procedures. Nothing is run or recorded."""
        checks.text(text, "text", checks.MAX_QUERY)
        checks.optional_name(user, "user")
        if not (isinstance(intents, list | tuple) and all(isinstance(each, Intent) for each in intents)):
            raise InvalidInput("intents must be a list, as `procedures.intents()` gives")
        catalog = self._parts.one(Registry).catalog()
        known = {each.name: each for each in catalog.intents if catalog.in_pack(each.name).get("routed", True)}
        known |= {each.name: each for each in intents}
        parts = [self._settle(part, known, stages) for part in rules.steps(text)]
        if parts and all(part.chosen for part in parts):
            chosen = tuple(choice for part in parts for choice in part.chosen)
            stage = max((part.stage for part in parts), key=STAGES.index)
            why = "; then ".join(part.why for part in parts)
            return Route(stage, why, chosen, chosen, skipped=parts[0].skipped)
        route = self._settle(text, known, stages)
        # The words of one part can hide another's, so each part has brought its own candidates.
        others = {each.name: each for part in parts for each in part.candidates[:_FOR_A_PERSON]}
        others = {name: each for name, each in others.items() if all(name != own.name for own in route.candidates)}
        if others and route.stage != "rule":
            candidates = (*route.candidates, *(replace(each, text=text) for each in others.values()))
            route = Route("clarify", "it asks for several things", (), candidates, skipped=route.skipped)
        if route.candidates and not route.chosen and "model" in stages and self._parts.chat.on("routing"):
            route = self._by_model(text, route)
        if route.stage != "clarify":
            return route
        offered = route.candidates[:_FOR_A_PERSON]
        return replace(route, candidates=offered, question=asking.question(text, offered))

    picked = staticmethod(asking.picked)

    def _settle(self, text: str, known: Mapping[str, Intent], stages: Collection[str]) -> Route:
        """The stages that need no model."""
        matched = tuple(rules.matches(text, known.values())) if "rule" in stages else ()
        if len(matched) == 1:
            return Route("rule", f"a pattern of {matched[0].name} matches", matched, matched)
        if matched:
            return Route("clarify", f"patterns of {_listed(matched)} match equally well", (), matched)
        if "classifier" not in stages:
            return Route("none", "no pattern matches")
        fits, skipped = self._parts.one(Learning).rank(text, list(known.values()))
        if not fits:
            return Route("none", "nothing passes the relevance gate", skipped=skipped)
        best, plausible = fits[0], [fit for fit in fits[:_FOR_A_MODEL] if fit.confidence >= weights.PLAUSIBLE]
        candidates = tuple(
            Choice(fit.name, known[fit.name].kind, known[fit.name].description, round(fit.relevance, 3), text)
            for fit in plausible or fits[:_FOR_A_MODEL]
        )
        if not plausible:
            why = f"the nearest, {best.name}, is too far ({best.confidence:.2f}, where {weights.PLAUSIBLE} is needed)"
            return Route("none", why, (), candidates, skipped=skipped)
        best, *rest = plausible
        if rest and rest[0].score > weights.LEAD * best.score:
            why = f"{best.name} ({best.score:.2f}) and {rest[0].name} ({rest[0].score:.2f}) fit about as well"
        elif rest and best.confidence < 1 and rules.may_be_several(text):
            why = f"it may ask for both {best.name} and {rest[0].name}"
        elif best.confidence < weights.SURE:
            why = f"{best.name} fits best, but weakly ({best.confidence:.2f}, where {weights.SURE} is sure)"
        else:
            why = f"{best.name} fits with confidence {best.confidence:.2f}, and nothing else comes close"
            return Route("classifier", why, candidates[:1], candidates, skipped=skipped)
        return Route("clarify", why, (), candidates, skipped=skipped)

    def _by_model(self, text: str, doubt: Route) -> Route:
        said = asking.ask_model(self._parts.chat, text, doubt.candidates)
        if said.value is None:
            return replace(doubt, skipped={**doubt.skipped, "model": str(said.reason)})
        if not said.value:
            return replace(doubt, why=f"{doubt.why}; {said.model} chose none")
        why = f"{doubt.why}; {said.model} chose {_listed(said.value)}"
        return replace(doubt, stage="model", why=why, chosen=said.value)


def _listed(choices: Sequence[Choice]) -> str:
    return " and ".join(each.name for each in choices)
