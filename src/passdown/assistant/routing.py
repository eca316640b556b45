"""Choosing the kind of answer that a question gets, and the next kind to try when one finds nothing."""

import re
from collections.abc import Mapping
from dataclasses import replace

from passdown.assistant import (
    attributes,
    commands,
    figures,
    following,
    history,
    knowledge,
    names,
    patterns,
    personal,
    readings,
    scoping,
    specs,
    wording,
)
from passdown.assistant.desk import Desk
from passdown.assistant.finding import Finder, Scope
from passdown.assistant.following import Note
from passdown.assistant.lexicon import ACTION, CODE, FAULT, THING
from passdown.assistant.names import Name
from passdown.assistant.question import TIME_UNITS, Question
from passdown.assistant.reply import Reply
from passdown.assistant.topic import Topic
from passdown.records import Memory
from passdown.text import quantities

_FROM_ORDERS = {
    "first": history.first,
    "list": history.listing,
    "figure": figures.compute,
    "interval": patterns.interval,
    "common": patterns.common,
    "usual": patterns.usual_fix,
}
_CHANGE = re.compile(r"(?:chang|adjust|modif)[a-z]*|变更|调整|修改|改")


class Router:
    """Answers one question. Afterwards `question` is what was understood, for the next round to follow."""

    def __init__(self, question: Question, focus: Mapping[str, str], note: Note | None, desk: Desk, reply: Reply):
        self.question = question
        self._note, self._desk, self._reply = note or {}, desk, reply
        self._tool = next((name for name in focus.values() if desk.is_asset(name)), None)
        self._lot = next((name for name in focus.values() if desk.kind_of(name) in desk.lexicon.batches), None)
        self._assumed = False

    def answer(self) -> None:
        desk, reply = self._desk, self._reply
        self.question = scoping.with_cells_as_words(self.question, desk)
        told = self.question.topic
        has_topic = bool(Topic.of(_CHANGE.sub(" ", told) if self._note.get("intent") == "fact" else told, desk.lexicon))
        question = self.question = following.completed(self.question, has_topic, self._note, desk.now.tzinfo)
        if question.intent == "brief":
            return commands.brief(question, desk, reply)
        if question.intent == "my_day":
            return personal.my_day(question, desk, reply)
        if question.intent == "statement":
            return self._take_note()
        topic = Topic.of(question.topic, desk.lexicon)
        if "mine" in question.cues and not question.names and personal.profile(question, topic, desk, reply):
            return None
        if (not has_topic and self._about_the_quoted()) or self._by_ref(topic):
            return None
        if any(name.kind == "person" and name.name != desk.user for name in question.names) and self._is_attribute(
            topic
        ):
            return reply.say("private")
        self._add_focus(bool(topic))
        if unknown := [name.name for name in self.question.names if not desk.known(name.name)]:
            self._unknown(unknown, topic)
            known = tuple(name for name in self.question.names if name.name not in unknown)
            if not any(desk.is_asset(name.name) for name in known) or question.intent != "figure":
                return None
            self.question = replace(self.question, names=known)
        if self.question.intent == "difference" and self._difference(topic):
            return None
        return None if self._fact(topic) else self._from_memories()

    def _add_focus(self, has_topic: bool) -> None:
        question, desk = self.question, self._desk
        added = []
        if self._lot and "batch" in question.cues and all(desk.is_asset(name.name) for name in question.names):
            added.append(self._lot)
        elif self._tool and not question.names and "batch" not in question.cues:
            added += [self._tool] if following.uses_focus(question, has_topic) else []
        self._assumed = bool(added) and not question.names and "it" not in question.cues
        self.question = replace(question, names=(*question.names, *map(Name, added)))

    def _take_note(self) -> None:
        question, desk, reply = self.question, self._desk, self._reply
        if personal.update(question, desk, reply):
            return
        topic = Topic.of(question.topic, desk.lexicon)
        if topic.having(ACTION, FAULT) or "number" in question.cues:
            self._add_focus(True)
        reply.say("noted")
        assets = tuple(name.name for name in self.question.names if desk.is_asset(name.name))
        if len(assets) == 1 and not topic.having(ACTION):
            readings.given(question.text, assets[0], question, desk, reply)
            if topic.having(FAULT) and (jobs := Finder(desk, Scope(assets, topic=topic)).find(1).jobs):
                reply.say("seen_before", quote=reply.quote(jobs[0]))

    def _quoted(self) -> Memory | None:
        return self._desk.by_ref(self._note["quoted"]) if self._note.get("quoted") else None

    def _about_the_quoted(self) -> bool:
        """For "what did that cost?" after an answer that quoted one order."""
        question = self.question
        wanted = question.cues & {"measure", "total"} or ("fix" in question.cues and "last" not in question.cues)
        if not (wanted and question.cues & {"that", "it"}) or question.periods or question.by:
            return False
        if question.cues & {"average", "most", "least", "everything", "before"} or not (memory := self._quoted()):
            return False
        self._reply.say("that_order", quote=self._reply.quote([memory]))
        self._reply.quoted = memory
        self.question = replace(question, intent=self._note["intent"], cues=frozenset(self._note["cues"]))
        return True

    def _by_ref(self, topic: Topic) -> bool:
        question, desk, reply = self.question, self._desk, self._reply
        if question.intent == "difference":
            return False
        refs = [name.name for name in question.names if not desk.facts_of(name.name) and desk.kind_of(name.name)]
        codes = [term.written for term in topic.having(CODE) if len(topic.terms) == 1 and not question.names]
        memories = [memory for ref in [*refs, *codes] if (memory := desk.by_ref(ref))]
        for memory in memories:
            reply.add(reply.quote([memory]) + (reply.words("retired") if memory.state == "retired" else ""))
            reply.quoted = memory
        return bool(memories)

    def _unknown(self, unknown: list[str], topic: Topic) -> None:
        question, desk, reply = self.question, self._desk, self._reply
        reply.say("unknown", names=reply.listed(unknown))
        if alike := [each for name in unknown for each in names.look_alikes(name, desk.stored)]:
            reply.say("look_alikes", names=reply.listed(alike))
        if question.intent in ("last", "usual", "how") and len(unknown) == len(question.names):
            history.elsewhere(Scope(tuple(unknown), topic=topic), desk, reply)

    def _difference(self, topic: Topic) -> bool:
        question, desk, reply = self.question, self._desk, self._reply
        assets = tuple(name.name for name in question.names if desk.is_asset(name.name))
        lots = tuple(name.name for name in question.names if name.name not in assets)
        if len(assets) > 1 or (not question.cues & {"standard", "number", "batch"} and not lots and not assets):
            self.question = replace(question, intent="figure" if len(assets) > 1 else None)
            return False
        tool = assets[0] if assets else self._tool
        told = self._note.get("text", "") if self._note.get("intent") == "statement" and not lots else ""
        if tool and any(readings.given(text, tool, question, desk, reply) for text in (question.text, told)):
            return True
        if not question.names:
            reply.say("which_lot" if "batch" in question.cues else "which_tool")
        elif any(each.unit for each in quantities.find(question.text[:2000])):
            reply.say("no_spec_for_reading", subject=tool or lots[0])
            specs.everything(tool or lots[0], None, desk, reply)
        elif not readings.recorded(question, Scope(assets, lots, question.period, topic), tool, desk, reply):
            reply.say("no_readings", names=reply.listed(name.name for name in question.names))
            if assets:
                specs.everything(assets[0], None, desk, reply)
        return True

    def _fact(self, topic: Topic) -> bool:
        """Answer from facts if the question names an attribute and asks nothing of the orders."""
        question, desk, reply = self.question, self._desk, self._reply
        cues, subjects = question.cues, [name.name for name in question.names]
        if "changes" in cues:
            topic = topic.without([term for term in topic.terms if _CHANGE.fullmatch(term.written)])
        plain = question.intent in (None, "fact") or bool(cues & {"standard", "changes"})
        if not subjects and self._tool and question.intent == "figure" and not question.by and "everything" not in cues:
            subjects = [self._tool]  # "max pressure?" is worded like a figure
        if not subjects:
            wanted = plain or (question.by and cues & {"most", "least", "each"} and "measure" not in cues)
            facts = specs.across(question, topic, desk) if topic and wanted and not topic.having(FAULT, ACTION) else []
            if facts:
                specs.table(facts, question, reply)
            return bool(facts)
        answered = False
        for subject in subjects:
            chosen = attributes.meant(specs.attributes_of(subject, desk), question.words, topic, desk.lexicon)
            if not chosen.attributes or not self._asks_for(chosen, topic, plain):
                continue
            if chosen.unexplained:
                reply.say("nearest_fact", subject=subject, words=wording.named(topic))
            specs.values(subject, chosen.attributes, question, desk, reply)
            answered = True
        if answered:
            self.question = replace(question, intent="fact", names=tuple(map(Name, subjects)))
        return answered

    def _asks_for(self, chosen: attributes.Meant, topic: Topic, plain: bool) -> bool:
        question, lexicon = self.question, self._desk.lexicon
        if chosen.unexplained:
            others = [term for term in topic.terms if lexicon.words(term.written) & chosen.unexplained]
            brief = len(others) == 1 and others[0].role == THING
            return plain and brief and ("standard" in question.cues or not self._assumed)
        if plain:
            return "reading" not in question.cues
        # "max pressure" and "last PM" are attributes whose names hold a cue.
        wanted = {word for term in topic.terms for word in lexicon.words(term.written)}
        if any(wanted < lexicon.words(name) <= lexicon.words(question.words) for name in chosen.attributes):
            return True
        simple = question.intent in ("how", "figure") and not question.cues & {"average", "median", "records"}
        return simple and not topic.having(FAULT) and not re.search("times|often|次", question.words)

    def _from_memories(self) -> None:
        question, desk, reply = self.question, self._desk, self._reply
        if question.intent == "fact":
            question = self.question = replace(question, intent=None, cues=question.cues | {"standard"})
        scope = scoping.scope_of(question, scoping.topic_of(question, desk, reply), desk, reply)
        general = replace(scope, assets=()) if self._assumed else scope
        cues, intent = question.cues, question.intent
        explains = intent in (None, "how") or ("why" in cues and (not question.names or self._assumed))
        if explains and (scope.topic or intent == "how") and self._document_first(scope, general):
            return
        if intent == "forecast" or "except" in cues:
            reply.say("no_forecast" if intent == "forecast" else "no_exceptions")
            if "except" in cues or not (scope.topic or scope.assets):
                return
            intent = "interval"
        if intent is None:
            self._undirected(scope, general)
        elif (
            not (scope.topic or question.names or scope.period)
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
                quoted = self._quoted() if "before" in question.cues else None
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

    def _undirected(self, scope: Scope, general: Scope) -> None:
        """A question whose wording asks for no one kind of answer."""
        question, desk, reply = self.question, self._desk, self._reply
        subjects, standard = [*scope.assets, *scope.also], "standard" in question.cues
        if subjects and not scope.topic and (not self._assumed or standard or question.periods):
            shown = [specs.everything(subject, scope.period, desk, reply) for subject in subjects]
            if standard and not any(shown):
                reply.say("no_facts", subject=reply.listed(subjects))
            elif not standard:
                history.listing(replace(question, top=question.top or 5), scope, desk, reply)
        elif not scope.topic:
            reply.say("which_lot" if "batch" in question.cues else "vague")
        elif subjects and (standard or self._is_attribute(scope.topic)):
            reply.say("no_such_fact", subject=reply.listed(subjects), words=wording.named(scope.topic))
            if others := specs.attributes_of(subjects[0], desk):
                reply.say("has_facts", attributes=reply.listed(map(reply.attribute, others[:20])))
            knowledge.passage(question, scope, desk, reply, needs=knowledge.NEARLY_ALL)
            self.question = replace(question, intent="fact")
        else:
            self._search(scope, general)

    def _is_attribute(self, topic: Topic) -> bool:
        """Whether the whole topic is the name of an attribute that the pack knows."""
        chosen = attributes.meant(self._desk.pack.table("attributes"), self.question.words, topic, self._desk.lexicon)
        return bool(chosen.attributes) and not chosen.unexplained and "reading" not in self.question.cues

    def _search(self, scope: Scope, general: Scope) -> None:
        question, desk, reply = self.question, self._desk, self._reply
        for each in dict.fromkeys([scope, general]):
            attempt = Reply(desk, reply.language)
            history.listing(replace(question, top=question.top or 5), each, desk, attempt)
            if attempt.found:
                self.question = replace(question, intent="list", names=question.names if each is scope else ())
                return reply.extend(attempt)
        if knowledge.passage(question, general, desk, reply, needs=knowledge.NEARLY_ALL):
            return None
        if knowledge.remembered(general, desk, reply):
            return None
        return reply.extend(attempt) if general.assets or general.also else reply.say("nothing")
