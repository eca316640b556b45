"""Deciding what one message does: steer a run, answer it, decide an approval, ask for something, or none of these."""

from dataclasses import asdict, replace
from functools import cached_property
from typing import Any

from passdown.assistant import commands
from passdown.assistant.acts import answers, deciding, requests, stance, steering, telling
from passdown.assistant.acts.agenda import Agenda
from passdown.assistant.acts.answers import Given
from passdown.assistant.acts.message import Message
from passdown.assistant.acts.requests import Hit, Request
from passdown.assistant.acts.screening import Screening
from passdown.assistant.acts.stance import Stance
from passdown.assistant.looking import look_up
from passdown.assistant.question import parse
from passdown.assistant.reply import Reply, language_of
from passdown.procedures.runs import Run
from passdown.records import Citation
from passdown.sessions.conversation import Conversation
from passdown.skills.router import Router
from passdown.skills.routes import Choice
from passdown.text.sentences import is_question

_OVER_AN_ANSWER = 0.8
"""The relevance at which a user's own skill takes a question that the records could answer too."""
_WORTH_ASKING = 0.17
"""The least for which a clarifying question takes the place of an answer."""


class Turn:
    def __init__(self, message: Message, screening: Screening, conversation: Conversation) -> None:
        self._message, self._screening, self._conversation = message, screening, conversation
        desk = self._desk = message.desk
        self._question = parse(message.typed, desk.now, desk.vocabulary, desk.lexicon, desk.stored)
        self.reply = Reply(desk, language_of(self._question, screening.note, desk))
        self.agenda = Agenda(conversation, screening.pending, desk, self.reply)
        self._choices: dict[str, Any] = {}
        self.reports = False
        """Whether the message is also kept as the user's note, in case it was no request."""

    def take(self) -> bool:
        """False if the message is left to the lookups. The reply then holds only what should follow their answer."""
        agenda, text = self.agenda, self._message.plain
        agenda.catch_up()
        if text.startswith("/") and commands.split(text)[0] == "reset":
            agenda.drop_all()
            return False
        before = agenda.open[-1] if agenda.open else None
        acted = self._steered() or self._decided() or self._picked() or self._corrected() or self._requested()
        acted = acted or self._answered() or self._guessed() or self._explained()
        if before in agenda.open and before and before.offered and not agenda.asked:
            agenda.drop(before)  # or a later "ok", to something else, would accept it
        if agenda.open and not agenda.asked and (run := agenda.run(agenda.open[-1].run)):
            self.reply.say("act_still_waiting", title=telling.title(run, self._desk, self.reply), asks=agenda.prompt())
        self.reply.source = "direct" if self.reply.source == "direct" else "procedure"
        return acted

    def note(self) -> dict[str, Any]:
        """What only the next message can refer to. A lookup replaces it, and it lapses with the focus."""
        return {"language": self.reply.language, **self._choices} | (
            {"run": self.agenda.last} if self.agenda.last else {}
        )

    @cached_property
    def _open(self) -> Run | None:
        return self.agenda.run(self.agenda.open[-1].run) if self.agenda.open else None

    @cached_property
    def _latest(self) -> Run | None:
        """The run that "no, I meant" and "cancel" are about."""
        last = self.agenda.run(self._screening.note.get("run"))
        return self._open or (last if last and last.state in ("done", "waiting") else None)

    @cached_property
    def _hits(self) -> list[Hit]:
        message, found = self._message, []
        for clause, choices in self._screening.matched.items():
            if len(choices) == 1 and (procedure := requests.runnable(self._desk.parts, choices[0], self._desk.user)):
                found.append(requests.hit_in(message, clause, procedure, self._screening.patterns[procedure.name]))
        return [each for each in found if each]

    @cached_property
    def _wanted(self) -> list[Hit]:
        return [hit for hit in self._hits if hit.stance in (Stance.SURE, Stance.DOUBTFUL)]

    def _steered(self) -> bool:
        agenda, run, kind = self.agenda, self._latest, steering.kind_of(self._message.plain)
        forbidden = {hit.procedure.name for hit in self._hits if hit.stance is Stance.FORBIDS}
        only_forbids = bool(forbidden) and not (self._wanted or self._open or is_question(self._message.plain))
        if run and run.state != "done" and run.procedure in forbidden and not self._wanted:
            kind = "stop"
        elif kind == "undo" and not (run and telling.has_effect(run)):
            run = agenda.run(agenda.awaited[-1] if agenda.awaited else None)
        if run and kind:
            return self._steer(run, kind)
        if kind == "undo" or only_forbids:
            self.reply.say("act_nothing_to_cancel" if kind == "undo" else "act_not_doing")
        elif kind in ("stop", "no") and "choices" in self._screening.note:
            self.reply.say("act_not_doing")
        else:
            return False
        self.reply.source, self.reports = "direct", self._message.is_fault(self._message.plain)
        return True

    def _steer(self, run: Run, kind: str) -> bool:
        agenda = self.agenda
        confirming = run.state == "filling" and (agenda.open[-1].offered or not run.missing)
        if kind == "undo" or (kind == "stop" and run.state != "done") or (kind == "no" and confirming):
            agenda.cancel(run)
        elif run.state != "filling":
            if kind not in ("no", "stop") or not telling.has_effect(run):
                return False
            agenda.last = run.id
            self.reply.say("act_how_to_correct")
        elif kind == "yes" and confirming:
            self._speak_as(run)
            agenda.give(Given({}), agreed=True)
        elif kind != "pause" and telling.procedure_of(run, self._desk).slots[run.missing[0]].type == "boolean":
            agenda.give(Given({run.missing[0]: kind == "yes"}))
        else:
            agenda.ask()
            self.reply.say("act_how_to_cancel")
        return True

    def _decided(self) -> bool:
        with self.reply.in_passing(), self.agenda.refusals():
            return deciding.attend(self._message.plain, self._desk, self.reply)
        return True

    def _picked(self) -> bool:
        """The answer to a clarifying question."""
        offered = [Choice(**each) for each in self._screening.note.get("choices", ())]
        only = offered[0] if len(offered) == 1 and steering.kind_of(self._message.plain) == "yes" else None
        choice = only or Router.picked(offered, self._message.typed)
        if choice and (procedure := requests.runnable(self._desk.parts, choice, self._desk.user)):
            self.reply.language = self._screening.note["language"]
            self.agenda.carry_out([requests.guessed(Message(choice.text, self._desk), procedure, picked=True)])
        return bool(choice and procedure)

    def _corrected(self) -> bool:
        message, run = self._message, self._latest
        wording = steering.correction(message.marked) if run else []
        wanted = self._wanted
        if not (run and (wording or steering.is_outright(message.plain))) or any(
            hit.procedure.name != run.procedure for hit in wanted
        ):
            return False
        if wanted and (again := requests.read(message, wanted, wording)):
            given: Given | None = Given(again[0].slots, again[0].doubtful)
        else:
            given = answers.corrected(message, wording, telling.procedure_of(run, self._desk), run)
        if not given or (given.doubtful and run.state != "filling" and not steering.is_outright(message.plain)):
            return False
        self._speak_as(run)
        if run.state == "filling":
            if values := telling.listed(given.slots, run, self._desk, self.reply):
                self.reply.say("act_corrected", values=values)
            # The user sees the new values, and may correct them again while something is still missing.
            self.agenda.give(Given(given.slots, given.doubtful and set(run.missing) <= given.slots.keys()))
        else:
            self.agenda.correct(run, given)
        return True

    def _requested(self) -> bool:
        agenda, run, wanted = self.agenda, self._open, requests.read(self._message, self._hits)
        if not wanted or (run and wanted[0].doubtful and wanted[0].name != run.procedure):
            return False
        if run and answers.is_dictated(self._message, telling.procedure_of(run, self._desk)):
            return False
        if run and steering.kind_of(self._message.plain[slice(*self._message.clauses[0])]) in ("stop", "undo"):
            agenda.cancel(run)
        elif run and wanted[0].name == run.procedure:
            first, *wanted = wanted
            agenda.give(Given(first.slots, first.doubtful), agreed=not first.doubtful, then=wanted)
            return True
        self.reports = self._question.intent == "statement" and all(each.doubtful for each in wanted)
        agenda.carry_out(wanted)
        return True

    def _answered(self) -> bool:
        message, run = self._message, self._open
        if not run or message.plain.startswith("/"):
            return False
        first, *others = message.clauses
        if others and steering.kind_of(message.plain[slice(*first)]) in ("stop", "undo"):
            self.agenda.cancel(run)
            self.agenda.carry_out([Request(message.typed[others[0][0] :])])
            return True
        agreed = bool(others) and steering.kind_of(message.plain[slice(*first)]) == "yes"
        if self.agenda.open[-1].offered and not (agreed and run.missing):
            return False
        message = Message(message.typed[others[0][0] :], self._desk) if agreed else message
        read = answers.to_the_question if run.missing else answers.restated
        given = read(message, self._question, telling.procedure_of(run, self._desk), run)
        if given and not (given.slots or agreed):
            return self._steer(run, "pause")
        if given:
            self._speak_as(run)
            self.agenda.give(given, agreed=agreed and bool(run.missing))
        return given is not None

    def _guessed(self) -> bool:
        """The rest of the cascade, for words that no rule settles. What it chooses never writes without a yes."""
        message, screening, parts = self._message, self._screening, self._desk.parts
        demands = message.demands
        wanted = demands or screening.own or screening.matched
        if self._hits or self._question.intent in ("command", "small_talk") or not wanted:
            return False
        # The story of a fault around a request would only drown its words.
        asking = message.typed[demands[0][0] : demands[-1][1]] if demands else message.typed
        route = parts.one(Router).route(asking, screening.intents, user=self._desk.user)
        choices = route.candidates if route.stage == "clarify" else route.chosen
        found = {
            choice if len(route.chosen) > 1 else replace(choice, text=message.typed): procedure
            for choice in choices
            if (procedure := requests.runnable(parts, choice, self._desk.user))
            and (demands or self._is_for(choice, requests.writes(parts, procedure)))
        }
        if not found or (route.stage == "clarify" and not screening.matched and self._is_a_lookup(*found)):
            return False
        self.reports = self._question.intent == "statement"
        # One candidate that writes is asked about anyway, with its values.
        if route.stage == "clarify" and (len(found) > 1 or not requests.writes(parts, *found.values())):
            self._choices = {"choices": [asdict(choice) | {"arguments": {}} for choice in found]}
            self.reply.say("act_which")
            for number, procedure in enumerate(found.values(), 1):
                self.reply.add(f"{number}. {telling.named(procedure, self.reply)}")
        else:
            self.agenda.carry_out([requests.guessed(Message(each.text, self._desk), found[each]) for each in found])
        return True

    def _is_a_lookup(self, *unsure: Choice) -> bool:
        """A search such as "change oil filter" is worded like a request."""
        return max(each.relevance for each in unsure) < _WORTH_ASKING or bool(self._looked_up())

    def _is_for(self, choice: Choice, writes: bool) -> bool:
        """Whether a message that demands nothing goes to one of the user's own skills all the same."""
        text = self._message.plain
        if choice.name not in self._screening.own and not self._screening.matched:
            return False
        if writes and (is_question(text) or stance.rules_out(text)):
            return False
        return choice.relevance >= _OVER_AN_ANSWER or not (self._question.intent == "statement" or self._looked_up())

    def _explained(self) -> bool:
        """For "how do I …?", say how it is done here. A document that tells more is left to the lookups."""
        for hit in self._hits[:1]:
            if hit.stance is Stance.MENTIONS and requests.writes(self._desk.parts, hit.procedure):
                self.reply.say("act_not_taken", title=telling.named(hit.procedure, self.reply))
        asked = next((hit for hit in self._hits if hit.stance is Stance.ASKS), None)
        example = asked and self.reply.example(asked.procedure.examples)
        if not (example and stance.asks_how(self._message.plain)):
            return False
        self.reply.source = "direct"
        self.reply.say("act_hint", example=example)
        return not any(each.kind == "knowledge" for each in self._looked_up())

    def _looked_up(self) -> tuple[Citation, ...]:
        """What the lookups would cite."""
        attempt = Reply(self._desk, self.reply.language)
        if self._question.intent != "statement":  # which they would store
            look_up([self._question], self._screening.note, self._conversation, self._desk, attempt)
        return attempt.answer().citations

    def _speak_as(self, run: Run) -> None:
        """A value may be in the other language, as an alarm's text often is."""
        self.reply.language = run.language or self.reply.language
