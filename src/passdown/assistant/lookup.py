"""Choosing between documents and orders for a question, and what to try next when one finds nothing."""

import re
from dataclasses import replace

from passdown.assistant import (
    figures,
    following,
    history,
    knowledge,
    patterns,
    readings,
    scoping,
    specs,
    wording,
)
from passdown.assistant.desk import Desk
from passdown.assistant.finding import Finder, Scope
from passdown.assistant.lexicon import ACTION, FAULT, THING
from passdown.assistant.question import TIME_UNITS, Question
from passdown.assistant.reply import Reply

_FROM_ORDERS = {
    "first": history.first,
    "list": history.listing,
    "figure": figures.compute,
    "interval": patterns.interval,
    "common": patterns.common,
    "usual": patterns.usual_fix,
}
_STATE = re.compile("status|状态")


class Lookup:
    """Answers one question from memories. Afterwards `question` is what was understood."""

    def __init__(self, question: Question, note: following.Note, desk: Desk, reply: Reply, *, assumed: bool) -> None:
        """With `assumed`, its asset is only the one in focus, and may be set aside."""
        self.question, self._assumed = question, assumed
        self._note, self._desk, self._reply = note, desk, reply

    def answer(self) -> None:
        question, desk, reply = self.question, self._desk, self._reply
        if question.intent == "fact":
            question = self.question = replace(question, intent=None, cues=question.cues | {"standard"})
        named = scoping.scope_of(question, scoping.topic_of(question, desk, reply), desk, reply)
        if not (scope := scoping.anchored(question, named, desk, reply)):
            return
        general = replace(scope, assets=()) if self._assumed else scope
        cues, intent = question.cues, question.intent
        explains = intent in (None, "how") or ("why" in cues and (not question.names or self._assumed))
        if explains and (scope.topic or intent == "how") and self._document_first(scope, general):
            if intent == "how" and scope.assets and scope.topic.having(FAULT):
                for job in Finder(desk, scope).find(1).jobs[:1]:
                    reply.say("seen_before", quote=reply.quote(job))
            return
        if intent == "open":
            history.still_open(scope, desk, reply)
            return
        if intent == "forecast" or "except" in cues:
            reply.say("no_forecast" if intent == "forecast" else "no_exceptions")
            if "except" in cues or not (scope.topic or scope.assets):
                return
            intent = "interval"
        if intent is None:
            self._undirected(scope, general)
        elif (
            not (scope.topic or question.names or (scope.period and intent != "how"))
            and intent in ("last", "usual", "how")
            and "records" not in cues
        ):
            reply.say("which_lot" if "batch" in cues else "which_tool")
        else:
            self._from_orders(intent, scope, general)

    def _document_first(self, scope: Scope, general: Scope) -> bool:
        question, desk, reply = self.question, self._desk, self._reply
        if question.intent is None and "standard" in question.cues and scope.assets and not self._assumed:
            return False
        asks = question.intent is not None or bool(question.cues & {"define", "standard"})
        if not asks and (scope.assets and not self._assumed):
            return False
        needs = knowledge.ENOUGH if asks or len(scope.topic.terms) > 2 else knowledge.NEARLY_ALL
        if not asks and scope.topic.having(FAULT, ACTION) and len(scope.topic.terms) <= 2:
            return False
        found = knowledge.passage(question, scope, desk, reply, needs=needs)
        return found or (self._assumed and knowledge.passage(question, general, desk, reply, needs=needs))

    def _from_orders(self, intent: str, scope: Scope, general: Scope) -> None:
        question, desk = self.question, self._desk
        by_part = question.by and patterns.PARTS.match(question.by)
        ranks_parts = question.by not in ("asset", *TIME_UNITS) and not question.cues & {
            "measure",
            "records",
            "compare",
        }
        asks_what = re.match("what|.*什么", question.words) and not scope.topic.having(THING)
        if intent == "figure" and "most" in question.cues and ranks_parts and (by_part or asks_what):
            intent = "common"  # "what is replaced most?"
        if intent == "list" and question.bound:
            intent = "figure"
        attempts = [scope, general] if self._assumed and scope.topic and intent in ("usual", "how") else [scope]
        for each in attempts:
            attempt = Reply(desk, self._reply.language)
            each = each if intent == "common" else scoping.without_wording(question, each, desk, attempt)
            if intent == "last":
                quoted = following.quoted(self._note, desk) if "before" in question.cues else None
                history.last(question, each, desk, attempt, quoted.at if quoted else None)
            else:
                if intent == "how":
                    attempt.say("no_document")
                _FROM_ORDERS["usual" if intent == "how" else intent](question, each, desk, attempt)
            if attempt.found:
                if self._assumed and each.assets and intent in ("figure", "common", "interval", "list"):
                    attempt.say("in_focus", names=attempt.listed(each.assets))
                elif self._assumed and intent == "last" and "fix" not in question.cues and attempt.quoted:
                    history.elsewhere(each, desk, attempt, after=attempt.quoted.at)
                break
        # "How many levels has an FDC alarm?" is worded like a count, and a document answers it.
        undated = not (scope.period or question.cues & {"last", "first", "measure"}) and not general.assets
        if attempt.found or not (
            undated
            and len(scope.topic.terms) > 1
            and knowledge.passage(question, general, desk, self._reply, needs=0.75)
        ):
            self._reply.extend(attempt)
            in_general = not scope.topic or "elliptical" in question.cues
            if in_general and not attempt.found and history.has_only_specs(scope, desk):
                for asset in scope.assets:
                    specs.everything(asset, None, desk, self._reply)

    def _undirected(self, scope: Scope, general: Scope) -> None:
        """A question whose wording asks for no one kind of answer."""
        question, desk, reply = self.question, self._desk, self._reply
        subjects, standard = [*scope.assets, *scope.also], "standard" in question.cues
        if subjects and not scope.topic and (not self._assumed or standard or question.periods):
            shown = [specs.everything(subject, scope.period, desk, reply) for subject in subjects]
            if standard and not any(shown):
                if not (scope.also and readings.recorded(question, scope, None, desk, reply)):  # a lot has no specs
                    reply.say("no_facts", subject=reply.listed(subjects))
            elif not standard:
                attempt = Reply(desk, reply.language)
                history.listing(replace(question, top=question.top or 5), scope, desk, attempt)
                if attempt.found or not any(shown):
                    reply.extend(attempt)
        elif not scope.topic:
            reply.say("which_lot" if "batch" in question.cues else "vague")
        elif scope.also and specs.is_attribute(question, scope.topic, desk) and not standard:
            if not readings.recorded(question, scope, None, desk, reply):  # a lot has readings, and no specs
                self._search(scope, general)
        elif subjects and (standard or specs.is_attribute(question, scope.topic, desk)):
            reply.say("no_such_fact", subject=reply.listed(subjects), words=wording.named(scope.topic))
            if others := specs.attributes_of(subjects[0], desk):
                reply.say("has_facts", attributes=reply.listed(map(reply.attribute, others[:20])))
            if _STATE.search(question.words):
                history.listing(replace(question, top=3), Scope(scope.assets, scope.also), desk, reply)
            else:
                knowledge.passage(question, scope, desk, reply, needs=knowledge.NEARLY_ALL)
            self.question = replace(question, intent="fact")
        else:
            self._search(scope, general)
            if scope.topic.having(FAULT) and self.question.names:  # "pressure is a bit high" wants the spec too
                specs.beside(reply.quoted, scope, desk, reply, every=False)

    def _search(self, scope: Scope, general: Scope) -> None:
        question, desk, reply = self.question, self._desk, self._reply
        for each in dict.fromkeys([scope, general]):
            attempt = Reply(desk, reply.language)
            plainer = scoping.without_idle_verbs(question, each, desk, attempt)
            history.listing(replace(question, top=question.top or 5), plainer, desk, attempt)
            if attempt.found:
                self.question = replace(question, intent="list", names=question.names if each is scope else ())
                return reply.extend(attempt)
        if knowledge.passage(question, general, desk, reply, needs=knowledge.NEARLY_ALL):
            return None
        named, eventful = general.assets or general.also, scope.topic.having(FAULT, ACTION)
        if eventful:
            self.question = replace(question, intent="list")  # so that "what usually fixes this?" has its fault
        if not (named and eventful) and knowledge.remembered(general, desk, reply):
            return None
        if len(general.assets) == 1 and not eventful and (others := specs.attributes_of(general.assets[0], desk)):
            attempt.say("has_facts", attributes=reply.listed(map(reply.attribute, others[:20])))
        return reply.extend(attempt) if named else reply.say("nothing")
