"""A question's names and words, set against what the store holds. Whatever is assumed is said."""

import itertools
import re
from dataclasses import replace

from passdown.assistant import spelling
from passdown.assistant.desk import Desk
from passdown.assistant.finding import Finder, Scope
from passdown.assistant.lexicon import ACTION, CODE, FAULT, THING
from passdown.assistant.question import Question
from passdown.assistant.reply import Reply
from passdown.assistant.topic import Topic
from passdown.text.analyzer import stem
from passdown.text.folding import fold, key

_LEAST_FOR_A_NICKNAME = 3
_CODE_WORD = r"(?:alarms?|codes?|errors?|parts?|p/n|报警|告警|代码|错误码?)"


def with_cells_as_words(question: Question, desk: Desk) -> Question:
    """A name that no record is about, but that a column holds, is a word of the topic: PM02, a type of order."""
    cells = [
        name
        for name in question.names
        if not name.known and Finder(desk, Scope(topic=Topic.of(name.name, desk.lexicon))).cells
    ]
    names = tuple(name for name in question.names if name not in cells)
    either = " or ".join(name.name for name in cells)
    return replace(question, names=names, topic=f"{question.topic} · {either}") if cells else question


def topic_of(question: Question, desk: Desk, reply: Reply) -> Topic:
    """The question's topic, with a word that no record has put right if it is a slip for one that some do."""
    topic, right = Topic.of(question.topic, desk.lexicon), {}
    for word in (token.written for term in topic.having(THING) for token in term.tokens):
        slips = sorted(spelling.slips(word))
        if not slips or desk.lexicon.is_listed(word) or desk.count(word, 1):
            continue
        counts = zip(desk.frequencies([(stem(slip),) for slip in slips]), slips, strict=True)
        likely = (slip for count, slip in sorted(counts, reverse=True) if count and _is_used(slip, desk))
        if meant := next(likely, None):
            right[stem(word)] = meant
            reply.say("respelt", word=word, meant=meant)
    return Topic.of(spelling.respelt(question.topic, right), desk.lexicon) if right else topic


def scope_of(question: Question, topic: Topic, desk: Desk, reply: Reply) -> Scope:
    names = [name.name for name in question.names]
    owners = {name: _owner(name, desk) for name in names if desk.is_asset(name)}
    assets = [name for name, owner in owners.items() if owner is None]
    also = [name for name in names if name not in assets]
    for name, owner in owners.items():
        if not (owner and owner[0]):
            continue
        counts = {"name": name, "asset": owner[0], "rows": owner[1]}
        as_code = re.search(
            rf"{_CODE_WORD} ?{re.escape(fold(name))}|{re.escape(fold(name))} ?{_CODE_WORD}", fold(question.text)
        )
        if (
            not as_code
            and key(owner[0]) not in map(key, assets)
            and (topic or question.cues & {"measure", "records", "common", "fix"})
        ):
            assets.append(owner[0])
            also.remove(name)
            reply.say("nickname", **counts)
        elif not assets:
            reply.say("only_within", **counts)
    return Scope(tuple(assets), tuple(also), question.period, topic)


def without_wording(question: Question, scope: Scope, desk: Desk, reply: Reply) -> Scope:
    """The scope without words that no record has and that may be mere wording, unlike the first of "unicorn leak"."""
    topic = scope.topic
    repairs = [term for term in topic.having(ACTION) if "repair" in term.names]
    if repairs and len(topic.terms) == 1 and question.intent != "common":  # every order is a repair
        return replace(scope, topic=Topic())
    unknown = Finder(desk, scope).unknown()
    grouping = [term for term in unknown if question.by and question.by.startswith(term.written)]
    folded, spare = fold(question.topic), []
    for term, following in zip(topic.terms, [*topic.terms[1:], None], strict=False):
        gap = folded[term.tokens[-1].end : following.tokens[0].start] if following else "."
        joined = not gap.strip(" -的")
        if term in unknown and term.role != CODE and term not in grouping and not joined:
            spare.append(term)
    rest = topic.without([*spare, *grouping])
    if spare and (
        rest.having(THING) or scope.also or (rest.having(FAULT) and topic.terms[0] in spare and " a" in folded)
    ):
        reply.say("ignored", words=reply.listed(f"“{term.written}”" for term in spare))
        return replace(scope, topic=rest)
    return replace(scope, topic=topic.without(grouping))


def _is_used(word: str, desk: Desk) -> bool:
    found = itertools.islice(desk.parts.recall.matches(word, desk.filters()), 8)
    return any(word in fold(memory.text) for memory in found) or desk.lexicon.is_listed(word)


def _owner(name: str, desk: Desk) -> tuple[str | None, int] | None:
    """For an ID that is only ever mentioned in other assets' orders: that asset if it is one, and how many orders."""
    if desk.kind_of(name) is None or key(name) in desk.subjects:
        return None
    owners: list[str] = []
    for memory in desk.episodes(about=name):
        asset = desk.asset_of(memory)
        if asset is None or key(asset) == key(name) or desk.kind_of(asset) == desk.kind_of(name) != "id":
            return None
        owners.append(asset)
    if not owners:
        return None
    return owners[0] if len(set(owners)) == 1 and len(owners) >= _LEAST_FOR_A_NICKNAME else None, len(owners)
