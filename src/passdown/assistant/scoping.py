"""A question's names and words, set against what the store holds. Whatever is assumed is said."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import time, timedelta

from passdown.assistant import cues, filler, spelling, wording
from passdown.assistant.desk import INSTANT, Desk
from passdown.assistant.finding import Finder, Scope
from passdown.assistant.lexicon import ACTION, FAULT, THING
from passdown.assistant.question import Question
from passdown.assistant.reply import Reply
from passdown.assistant.topic import Term, Topic
from passdown.text.analyzer import stem
from passdown.text.folding import fold, key
from passdown.text.periods import Period

_LEAST_FOR_A_NICKNAME = 3
_BEFORE_A_NOUN = re.compile(r"\b(?:the|an?|its|on|in|at|of|from|near) +$")
_TAKES_AN_OBJECT = re.compile(r" +(?:an?|its) ")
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
        likely = (slip for count, slip in sorted(counts, reverse=True) if count and desk.count(slip, 1))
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
    return Scope(tuple(assets), tuple(also), _spanning(question.periods), topic)


def anchored(question: Question, scope: Scope, desk: Desk, reply: Reply) -> Scope | None:
    """The scope of "since the turbo was last replaced", or None if no order says that it was."""
    if not question.anchor:
        return scope
    side, words = question.anchor
    dates_it = cues.PERIOD in words
    event = replace(scope, topic=Topic.of(words, desk.lexicon), period=scope.period if dates_it else None)
    jobs = [job for job in Finder(desk, event).find(1).jobs if job[0].dated]
    if not jobs:
        reply.say("no_anchor", subject=wording.subject(event, reply))
        return None
    reply.say(f"anchor_{side}", quote=reply.quote(jobs[0]))
    at, own = jobs[0][0].at, (None if dates_it else scope.period) or Period(None, None, (0, 0))
    after = at + (timedelta(days=1) if at.time() == time.min else INSTANT)
    if side == "after":
        period = replace(own, start=max(after, own.start or after))
    else:
        period = replace(own, end=min(at, own.end or at))
    asset = desk.asset_of(jobs[0][0])
    return replace(scope, period=period, assets=scope.assets or ((asset,) if asset else ()))


def without_wording(question: Question, scope: Scope, desk: Desk, reply: Reply) -> Scope:
    """The scope without words that no record has and that may be mere wording."""
    topic, finder = scope.topic, Finder(desk, scope)
    repairs = [term for term in topic.having(ACTION) if "repair" in term.names]
    if finder.cells:  # in "breakdowns (PM01)" the column says which orders those are
        repairs += [term for term in topic.having(FAULT) if term.tokens[0].name == "fault"]
    others = {term for term in topic.terms if term not in repairs}
    if repairs and question.intent != "common" and others <= {*finder.cells, *finder.families}:
        return replace(scope, topic=topic.without(repairs))  # every order is a repair
    if (plainer := without_idle_verbs(question, scope, desk, reply)) is not scope:
        return plainer
    things, folded = topic.having(THING), fold(question.topic)
    grouping = [term for term in things if question.by and question.by.startswith(term.written)]
    aside = [term for term in things if term not in grouping and _stands_aside(term, topic, folded, desk)]
    grouping, spare = finder.unknown(grouping), finder.unknown(aside)
    rest = topic.without([*spare, *grouping])
    if (
        spare
        and not topic.either
        and (rest.having(THING) or scope.also or (rest.having(FAULT) and topic.terms[0] in spare and " a" in folded))
    ):
        reply.say("ignored", words=reply.listed(f"“{term.written}”" for term in spare))
        return replace(scope, topic=rest)
    return replace(scope, topic=topic.without(grouping))


def without_idle_verbs(question: Question, scope: Scope, desk: Desk, reply: Reply) -> Scope:
    """The scope without unlisted verbs and particles, if they alone keep a fault or a part from matching."""
    topic, finder = scope.topic, Finder(desk, scope)
    of_a_fault = bool(topic.having(FAULT))
    verbs = [
        term
        for term in topic.having(THING)
        if not desk.lexicon.is_listed(term.written) and filler.is_verb(term.written, question.words, of_a_fault)
    ]
    # One character is in any large store, as part of some other word.
    longer = [term for term in verbs if len(term.written) > 1 or not of_a_fault]
    rest = replace(scope, topic=topic.without(verbs))
    if not (verbs and rest.topic.having(FAULT, THING)) or finder.unknown(longer) != longer:
        return scope
    may_mean_something = not all(filler.is_spoken(term.written) for term in verbs)
    if (may_mean_something and finder.find(1).jobs) or not Finder(desk, rest).find(1).jobs:
        return scope
    reply.say("ignored", words=reply.listed(f"“{term.written}”" for term in verbs))
    return rest


def _spanning(periods: Sequence[Period]) -> Period | None:
    """For "in 2002 or 2003". Only a figure keeps several periods apart."""
    if not periods:
        return None
    starts, ends = [each.start for each in periods if each.start], [each.end for each in periods if each.end]
    start, end = min(starts) if len(starts) == len(periods) else None, max(ends) if len(ends) == len(periods) else None
    return Period(start, end, periods[0].span)


def _stands_aside(term: Term, topic: Topic, folded: str, desk: Desk) -> bool:
    """Whether a word is no part of a name, as those of "unicorn leak", "flat tyre" and "leak on the winch" are."""
    at, start, end = topic.terms.index(term), term.tokens[0].start, term.tokens[-1].end
    before, after = topic.terms[:at][-1:], topic.terms[at + 1 :][:1]
    gaps = [folded[each.tokens[-1].end : start] for each in before if each.role != ACTION]
    gaps += [folded[end : each.tokens[0].start] for each in after]
    if term.written.endswith("ly") and term.written != "supply":
        return True
    # It may be the event: "when was the kiln last relined?", "when did it last shed a belt?"
    if (before or _TAKES_AN_OBJECT.match(folded, end)) and not topic.having(ACTION, FAULT):
        return False
    joined = any(not gap.strip(" -的") for gap in gaps)
    return not (joined or _BEFORE_A_NOUN.search(folded[:start][-12:]) or desk.lexicon.is_listed(term.written))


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
