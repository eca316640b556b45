"""How an answer names what it looked for, and states the rule by which it counted."""

import re
from collections.abc import Sequence

from passdown.assistant.finding import Finder, Found, Job, Scope
from passdown.assistant.lexicon import ACTION, FAULT, THING
from passdown.assistant.reply import Reply
from passdown.assistant.topic import Topic, Verdict

_MOST_SLIPS, _MOST_NEAR = 5, 3


def subject(scope: Scope, reply: Reply) -> str:
    """As in: “bucket leak” on B since 2003-01-01."""
    names = reply.listed([*scope.assets, *scope.also])
    return reply.words(
        "subject",
        what=reply.words("topic", words=named(scope.topic)) if scope.topic else "",
        where=reply.words("on_names", names=names) if names else reply.words("on_all"),
        when=reply.words("during", period=reply.period(scope.period)) if scope.period else "",
    ).strip()


def named(topic: Topic) -> str:
    return closed_up(topic.written)


def closed_up(words: str) -> str:
    """Without spaces between Chinese words."""
    return re.sub(r"(?<=[^\x00-\x7f]) (?=[^\x00-\x7f])", "", words)


def tally(jobs: list[Job], reply: Reply) -> str:
    """Both figures, where they differ."""
    rows = sum(map(len, jobs))
    return reply.words("jobs" if rows == len(jobs) else "jobs_on_rows", jobs=len(jobs), rows=rows)


def rule(finder: Finder, found: Found, reply: Reply, *, counting: bool = True) -> None:
    """Say what was taken for an occurrence, and what was left out."""
    topic, said = finder.scope.topic, []
    given = {*finder.cells, *finder.families}
    if not topic:
        said.append(reply.words("rule_every"))
    elif terms := [term for term in topic.terms if term not in given]:
        form = "rule_either" if topic.either else "rule_clause" if len(terms) > 1 else "rule_word"
        said.append(reply.words(form, words=named(topic.without(given))))
    for term in topic.having(ACTION, FAULT):
        if others := sorted(term.names - {token.name for token in term.tokens}):
            said.append(
                reply.words(
                    "rule_any_fault" if len(others) > 8 else "rule_includes",
                    word=term.written,
                    others=reply.listed(others),
                )
            )
    if topic.head and any(verdict is Verdict.OTHER_PART for verdict, _ in found.near):
        said.append(reply.words("rule_whole", part=topic.head.written))
    for term, cells in finder.cells.items():
        said.append(reply.words("rule_cell", word=term.written, cells=reply.listed(f"{c} = {v}" for c, v in cells)))
    said += [reply.words("rule_family", word=term.written) for term in finder.families if term.role == THING]
    if found.slips:
        said.append(reply.words("rule_slips", words=reply.listed(sorted(found.slips)[:_MOST_SLIPS])))
    if found.rows > len(found.jobs) and counting:
        said.append(reply.words("rule_identical"))
    reply.say("rule", rules=reply.words("semicolon").join(dict.fromkeys(said)))
    if counting:
        left_out(finder, found, reply)


def left_out(finder: Finder, found: Found, reply: Reply) -> None:
    reasons = [
        f"{reply.words('jobs', jobs=count)} ({reply.words(f'near_{verdict.value}')})"
        for verdict in Verdict
        if verdict is not Verdict.RELATED or finder.scope.topic.is_broad
        if (count := sum(each is verdict for each, _ in found.near))
    ]
    if finder.scope.period and (undated := finder.undated()):
        reasons.append(reply.words("left_undated", rows=undated))
    if found.notes:
        reasons.append(reply.words("left_notes", notes=len(found.notes)))
    if reasons:
        reply.say("left_out", reasons=reply.listed(reasons))
        near([each for each in found.near if each[0].is_doubtful], reply)


def near(jobs: list[tuple[Verdict, Job]], reply: Reply) -> None:
    """A few near-matches: first those that may be occurrences, and last those that only share the subject."""
    for verdict, job in sorted(jobs, key=lambda each: (not each[0].is_doubtful, each[0] is Verdict.RELATED))[
        :_MOST_NEAR
    ]:
        reply.say("near_item", quote=reply.quote(job), reason=reply.words(f"near_{verdict.value}"))


def bullets(jobs: Sequence[Job], reply: Reply, most: int) -> None:
    for job in jobs[:most]:
        reply.add(f"- {reply.quote(job)}")
    if len(jobs) > most:
        reply.say("more", jobs=len(jobs) - most)
