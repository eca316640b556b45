"""Checking the rules' answer, and letting a model put it in its own words if the verifier passes those."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from passdown.errors import InvalidInput
from passdown.models.replies import Refused
from passdown.parts import Parts
from passdown.records import Answer, Citation
from passdown.sessions.conversation import Conversation
from passdown.text import particulars
from passdown.text.folding import key
from passdown.text.particulars import Stock
from passdown.verifier.evidence import described
from passdown.verifier.standing import Standing
from passdown.verifier.verdict import Evidence, Verdict
from passdown.verifier.verifier import Verifier, check_by_rule

if TYPE_CHECKING:
    from passdown.context.compiler import Context

LOOKUP = "lookup"
"""The mark of what the rules worked out from every matching record, most of which a context has no room for."""

_INSTRUCTION = """Answer the question from "context" and "found", in {language}, in a few plain sentences.
End every sentence with the marks of the items that it rests on, in square brackets, exactly as they are written.
Copy IDs, dates, numbers and units exactly. Do not count or add up records: such figures are in [lookup], which is
exact and covers every record. Give its result, with its caveats. Take a spec only from an exact fact.
Say so if an item is about another asset or no longer holds. Give no advice that no item gives.
You can do nothing but answer, so never say that something has been done for the user."""
_LANGUAGES = {"en": "English", "zh": "Chinese"}
_MOST_FOUND, _LONGEST_FOUND, _LONGEST_LOOKUP = 20, 1500, 4000
_MOST_RIVALS, _LONGEST_RIVAL = 3, 200
_PLACE = re.compile(r" ?\[[^\[\]\n]{1,600}+\]")
_QUOTES_A_RECORD = re.compile(r"” (?:\(.*\) )?\[")
_HEADLINE = re.compile(r"^(?![(（]).*?(?:: |：|$)(.*)", re.MULTILINE)
_DISPUTED = {
    "en": "Note: [{mine}] is in conflict with [{other}], which says “{text}”. Nobody has settled it yet.",
    "zh": "注意：[{mine}] 与 [{other}]（“{text}”）有冲突，尚未有人裁定。",
}


def with_problems(parts: Parts, answer: Answer, message: str, user: str) -> Answer:
    """A procedure's reply, which is stored already, with what the verifier found."""
    if not answer.citations:
        return answer
    verdict = check_by_rule(parts, answer, message, user, Standing(parts, answer.citations))
    return replace(answer, problems=tuple(map(str, verdict.problems)))


def checked(parts: Parts, answer: Answer, question: str, user: str, language: str) -> Answer:
    """An answer by rule, with what the verifier found. A record that is in dispute is shown with its rival."""
    if answer.source in ("direct", "system") and not answer.citations:
        return answer
    standing = Standing(parts, answer.citations)
    verdict = check_by_rule(parts, answer, question, user, standing)
    if verdict.ok:
        return answer
    disputes = {
        frozenset((each.id, rival.id)): (each, rival) for each in answer.citations for rival in standing.rivals(each)
    }
    lines, cited = [answer.text], {each.id or each: each for each in answer.citations}
    for mine, rival in list(disputes.values())[:_MOST_RIVALS]:
        other, text = cited.setdefault(rival.id, Citation.of(rival)), " ".join(rival.text[:_LONGEST_RIVAL].split())
        lines.append(_DISPUTED[language].format(mine=mine.ref, other=other.ref, text=text))
    return replace(
        answer, text="\n".join(lines), citations=tuple(cited.values()), problems=tuple(map(str, verdict.problems))
    )


class Phrasing:
    """One attempt at a model's version of an answer. The model only ever returns text, and nothing reads it as more."""

    def __init__(self, parts: Parts, conversation: Conversation, question: str, by_rule: Answer) -> None:
        self._parts, self._conversation, self._question, self._by_rule = parts, conversation, question, by_rule
        self._verdict = Verdict()
        self.seen: list[Citation] = []
        """All that the model was shown. Its words may draw on any of it, so erasing any must reach them."""

    def answer(self, language: str) -> Answer:
        by_rule, chat = self._by_rule, self._parts.chat
        if reason := chat.resting() or (by_rule.problems and "the records have a problem that must be shown as it is"):
            return replace(by_rule, fallback=reason)
        try:
            context = self._context()
        except InvalidInput as error:
            return replace(by_rule, fallback=f"no context could be compiled: {error}")
        found = self._found()
        data = {"question": self._question, "context": context.text, "found": [f"[{e.mark}] {e.text}" for e in found]}
        instruction = _INSTRUCTION.format(language=_LANGUAGES[language])
        said = chat.text("answers", instruction, data, lambda reply: self._verified(reply, [context, *found]))
        if said.value is None:
            details = "".join(f"; {problem}" for problem in self._verdict.problems[:3])
            return replace(by_rule, fallback=f"{said.reason}{details.replace(';', ':', 1)}")
        turns = [turn for each in self._conversation.rounds for turn in each.turns]
        turns += [turn for gist in self._conversation.gists() for turn, _ in gist.said]
        self.seen = [*by_rule.citations, *context.citations, *(Citation.of(turn.memory) for turn in turns)]
        cited = [*self._verdict.citations, *(by_rule.citations if LOOKUP in self._verdict.marks else ())]
        return replace(by_rule, text=said.value, citations=tuple(dict.fromkeys(cited)), phrased_by=str(said.model))

    def _context(self) -> "Context":
        from passdown.context.compiler import compile_context

        return compile_context(self._parts, self._question, conversation=self._conversation)

    def _found(self) -> list[Evidence]:
        """The rules' own result, and the records that they quote, with their columns."""
        lines = [line for line in self._by_rule.text.splitlines() if not _QUOTES_A_RECORD.search(line)]
        found = [Evidence(LOOKUP, _PLACE.sub("", "\n".join(lines))[:_LONGEST_LOOKUP])]
        standing = Standing(self._parts, cited := self._by_rule.citations[:_MOST_FOUND])
        for each in cited:
            if record := standing.memories.get(each.id or "") or standing.fact(each):
                found.append(Evidence(each.ref, described(record)[:_LONGEST_FOUND], each))
        return found

    def _verified(self, reply: str, evidence: list[object]) -> str:
        from passdown.verifier.claims import claims_of  # an answer by rule needs none of its patterns

        self._verdict = verdict = self._parts.one(Verifier).check(reply, evidence, question=self._question)
        if not verdict.ok:
            raise Refused("it failed the verifier")
        if not verdict.marks:
            raise Refused("it cites nothing")
        if all(each.role != "claim" for each in claims_of(reply, set(map(key, verdict.marks)), lambda _: False)):
            raise Refused("it gives no answer")
        # Every sentence can be true of its source, and the whole still answer from the wrong record or count too few.
        headline = _HEADLINE.search(_PLACE.sub("", self._by_rule.text))
        figures = [each for each in particulars.find(headline[1] if headline else "") if each.kind != "id"]
        cited = {each.id or each.ref for each in verdict.citations}
        theirs = [(each.id or each.ref) in cited for each in self._by_rule.citations]
        if figures:
            given = Stock([_PLACE.sub("", reply)]).holds(figures[0]) or (figures[0].kind != "number" and theirs[0])
        else:
            given = any(theirs) or LOOKUP in verdict.marks
        if not given:
            raise Refused("it leaves out the result that the rules found")
        return reply
