"""Answers that quote a document, or whatever else was remembered that holds the question's words."""

from passdown.assistant import wording
from passdown.assistant.desk import INSTANT, Desk
from passdown.assistant.finding import Scope
from passdown.assistant.orders import Statement
from passdown.assistant.question import Question
from passdown.assistant.reply import Reply, clipped, day
from passdown.assistant.topic import Topic
from passdown.records import FilterArguments, Memory
from passdown.text import periods
from passdown.text.folding import fold, is_chinese, key
from passdown.text.sentences import sentences

_CANDIDATES, _ALSO, _REMEMBERED = 12, 2, 3
_OPENING, _LONGEST, _READ = 300, 1200, 20_000
ENOUGH, NEARLY_ALL = 0.6, 0.85
"""The share of a question's words that a passage needs to be quoted, and to be quoted without a doubt."""


def passage(question: Question, scope: Scope, desk: Desk, reply: Reply, *, needs: float = ENOUGH) -> bool:
    """Quote the passage that answers best, as it stood at the time asked. False if none holds enough of it."""
    given = desk.filters()
    if scope.period and scope.period.end:
        given["at"] = min(scope.period.end - INSTANT, max(desk.now, scope.period.start or desk.now))
    query = " ".join([*scope.assets, _without_periods(question, desk)])
    search = desk.parts.recall.search
    documents: FilterArguments = {"kind": ("knowledge", "insight")}
    hits = search(query, given | documents, k=_CANDIDATES)
    hits += [hit for hit in search(query, given | {"kind": "episode"}, k=4 * _CANDIDATES) if hit.memory.key]
    memories = [
        hit.memory for hit in sorted(hits, key=lambda hit: -hit.score) if not _is_anothers(hit.memory, scope, desk)
    ]
    if scope.topic:
        shares = _shares(scope.topic, memories, desk)
    else:  # "what is the SOP for ETCH-03?"
        shares = [float(any(desk.vocabulary.is_about(a, m.about, m.text) for a in scope.assets)) for m in memories]

    def merit(each: tuple[Memory, float]) -> tuple[int, bool, bool]:
        """How much it holds; then whether the asker can read it, and whether it opens with the subject."""
        text = each[0].text[:_OPENING]
        opening = next(iter(sentences(text)), "").partition(":")[0].partition("：")[0]
        return round(each[1] * 4), is_chinese(text) == (reply.language == "zh"), _held(scope.topic, opening, desk) == 1

    ranked = sorted((each for each in zip(memories, shares, strict=True) if each[1] >= needs), key=merit, reverse=True)
    if not ranked:
        return False
    best, share = ranked[0]
    sure = share >= NEARLY_ALL and (len(scope.topic.terms) > 1 or bool(question.cues))
    reply.say("passage" if sure else "closest_passage", place=_place(best, reply))
    reply.add(_excerpt(best.text, scope.topic, desk))
    reply.cite([best])
    if others := [
        memory
        for memory, other in ranked[1 : 1 + _ALSO]
        if other >= share and merit((memory, other))[1] == merit(ranked[0])[1]
    ]:
        reply.say("see_also", places=reply.listed(f"[{reply.place([memory])}]" for memory in others))
        reply.cite(others)
    return True


def remembered(scope: Scope, desk: Desk, reply: Reply) -> bool:
    """The last resort: memories of any kind that hold most of the words, offered as no more than that."""
    words = scope.topic.written
    given = desk.filters(scope.period, about=(*scope.assets[:1], *scope.also))
    memories = [hit.memory for hit in desk.parts.recall.search(words, given, k=_CANDIDATES)] if words else []
    shares = _shares(scope.topic, memories, desk)
    close = [(memory,) for memory, share in zip(memories, shares, strict=True) if share >= ENOUGH][:_REMEMBERED]
    if close:
        reply.say("closest")
        wording.bullets(close, reply, _REMEMBERED)
    return bool(close)


def by_meaning(question: Question, desk: Desk, reply: Reply) -> None:
    """When no record has the words: with vectors, those that say the same otherwise, labelled as no more than that."""
    given = desk.filters(question.period, about=[name.name for name in question.names[:1]])
    cited = {each.id for each in reply.answer().citations}
    if alike := [each for each in desk.parts.recall.alike(question.topic, given, _REMEMBERED) if each.id not in cited]:
        reply.found = False
        reply.say("alike")
        wording.bullets([(memory,) for memory in alike], reply, _REMEMBERED)


def _without_periods(question: Question, desk: Desk) -> str:
    text = question.text[:2000]
    for period in reversed(periods.find(text, desk.now)):
        text = f"{text[: period.span[0]]} {text[period.span[1] :]}"
    return text


def _is_anothers(memory: Memory, scope: Scope, desk: Desk) -> bool:
    """Whether it names assets of the kind that was asked about, and not that one."""
    kinds = {desk.kind_of(asset) for asset in scope.assets}
    named = {key(desk.vocabulary.entity(name)) for name in memory.about if desk.kind_of(name) in kinds}
    return bool(named) and not named & set(map(key, scope.assets))


def _held(topic: Topic, text: str, desk: Desk) -> float:
    whole = Statement(tuple(desk.lexicon.tokens(text[:_READ])), fold(text[:_READ]))
    return sum(term.within(whole) for term in topic.terms) / max(len(topic.terms), 1)


def _shares(topic: Topic, memories: list[Memory], desk: Desk) -> list[float]:
    """By recall's measure, which weighs rare words more; or in full where the pack's looser words find them all."""
    weighed = desk.parts.recall.coverage(topic.written, memories) if memories else []
    return [
        share if share == 1 or _held(topic, each.text, desk) < 1 else 1.0
        for each, share in zip(memories, weighed, strict=True)
    ]


def _place(memory: Memory, reply: Reply) -> str:
    place = f"[{reply.place([memory])}]"
    return place + (reply.words("in_force", start=day(memory.at)) if memory.key and memory.dated else "")


def _excerpt(text: str, topic: Topic, desk: Desk) -> str:
    """A short passage whole; of a long one, whole sentences from the one that says most."""
    if len(text) <= _LONGEST:
        return text.strip()
    said = sentences(text[:_READ])
    first = max(range(len(said)), key=lambda at: _held(topic, said[at], desk))
    kept = [clipped(said[first], _LONGEST)]
    for sentence in said[first + 1 :]:
        if sum(map(len, kept)) + len(sentence) > _LONGEST:
            return "… " * bool(first) + "\n".join(kept) + " …"
        kept.append(sentence)
    return "… " * bool(first) + "\n".join(kept)
