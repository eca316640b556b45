"""A message as a record of what it asks. Parsing reads no store: it is told which names exist."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from passdown.assistant import cues, names
from passdown.assistant.lexicon import ACTION, FAULT, MEASURE, Lexicon
from passdown.assistant.names import Known, Name
from passdown.text import periods, quantities
from passdown.text.folding import CJK, fold, is_chinese, narrow
from passdown.text.periods import Period
from passdown.text.sentences import is_question
from passdown.text.vocabulary import Vocabulary

TIME_UNITS = ("year", "quarter", "month", "week")
_READ = 1000
"""Characters at the end of a long message in which its question is looked for."""
_MOST_NAMES, _MOST_QUESTIONS = 12, 3

_SMALL_TALK = {
    "hello": r"(?:hi|hello|hey|good (?:morning|afternoon|evening)|morning|how are you(?: doing)?(?: today)?"
    r"|how's it going)(?: there| passdown)?|[你您]好[啊呀吗]?|早上?好?|[下中]午好|晚上好|嗨|在吗",
    "thanks": r"(?:many )?thanks?(?: you)?(?: (?:a lot|(?:so|very) much))?|thx|cheers|谢谢[你您啦]?|多谢|感谢|辛苦了?",
    "bye": r"(?:good)?bye|see you(?: later| tomorrow)?|good night|再见|拜拜|晚安|明天见",
    "fine": r"ok(?:ay)?|got it|great|good|fine|nice|cool|yes|no|sure|好的?|收到|明白了?|知道了|嗯+|行|是的?",
    "who": r"who are you|what are you|what can you do|what(?: is|'s) your name|help|你是谁|你[能会]做?干?什么"
    "|你叫什么|帮助",
}
_BRIEF = re.compile(
    r"\b(?:(?:shift )?(?:passdown|hand-?over|hand-?off)|shift (?:brief|report|summary)"
    r"|brief(?:ing)?(?: me)?\W*(?:$|on|for|§|¶))"
    r"|交接班|交班|班次(?:总结|报告)"
)
_MY_DAY = re.compile(
    r"\bwhat (?:did|have|had) i (?:do|done|been (?:doing|up to)|work(?:ed)? on|ask(?:ed)?|report(?:ed)?|sa(?:y|id))"
    r"|\bmy (?:day|activity)\b|\bwhat i(?: did|'ve done| have done)\b"
    r"|我(?!们)[\s¶都在对§]*(?:做|干|问|忙|说|处理)[了过]?些?(?:什么|啥|哪些)"
)
_RECAP = re.compile(
    r"\b(?:we|i)(?: were| are| was| am| just| first| been)* (?:talk(?:ing|ed)?|discuss(?:ing|ed)?)\b"
    r"|\b(?:our|this) (?:conversation|chat)\b|\bmy first question|\bi (?:first ask|ask(?:ed)?\b.* first\W*$)"
    r"|我们?.{0,4}(?:聊[了的过]|在聊|讨论[了的过]|在讨论|在说)|(?:最开始|一开始|最初|最早|第一个)(?:问|说|提)"
    r"|总结.{0,6}对话"
)
_MINE = re.compile(r"\bmy\b|\bam i\b|\babout me\b|我的|我是谁|我叫|我(?=(?:[^们]{1,2}的)?(?:电话|手机|邮箱|名字|默认))")
_TELLS = re.compile(
    r"\b(?:i|we|is|are|was|were|has|have|had|been|will|again|just|now|reads)\b"
    r"|[了已又是]|正在|完成|发现|决定|我(?!的|们的)[^电手邮名默]"
)
# In "it alarmed again today; what did we do last time?", today is when it alarmed and not where to look.
_TOLD_OF_NOW = re.compile(r"\bagain\b|又|再次|¶[^,.;。]*[,.;。].*(?:last|usual|上次|上回|以前|一般|通常)")
_ASKS_IF_FINE = re.compile(
    r"(?<![a-z-])\d.*(?:\b(?:ok(?:ay)?|normal|fine|all ?right|acceptable|too (?:high|low)|the gap)\W*\?"
    r"|(?:正常|可以|行|有问题|合格|[超高低]了?)[吗么不没])"
)
_ASKS_HOW_MUCH = re.compile(r"多[大高长快]\W*$|[是为]啥|来着|给我|告诉我")
_JUST_NOW = timedelta(days=2)
_ONLY_ASKS = {"count", "average", "median", "common", "usual", "interval", "difference", "fix", "elliptical", "share"}
_NOT_WORDING = {"changes", "records"}
"""Cues whose words may also be the topic: "oil changes", "not working"."""
_REPAIRED = re.compile(
    r"\b(?:fix(?:e[sd])?|repair(?:ed)?|re?solved?s?|solved?s?|handled?|cured?s?|solution|remedy|actions?|helps?|works?|sort(?:s|ed)|cleared)\b"
    r"|修好|修复|维修|措施"
)


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    language: str | None
    """`zh` or `en`, or None if the message has only names and numbers."""
    intent: str | None
    """What kind of answer its wording asks for, or None if it does not say."""
    names: tuple[Name, ...] = ()
    periods: tuple[Period, ...] = ()
    words: str = ""
    """The message without its names and periods."""
    topic: str = ""
    """`words` without the wording of the intent."""
    cues: frozenset[str] = frozenset()
    by: str | None = None
    """What to group by: `asset`, a unit of time, or a word that may name a column."""
    top: int | None = None
    bound: tuple[str, float] | None = None
    """`above`, `from` or `below`, and a number."""
    anchor: tuple[str, str] | None = None
    """`after` or `before`, and the words for an event that stands in for a date."""

    @property
    def period(self) -> Period | None:
        return self.periods[0] if self.periods else None


def parse(text: str, now: datetime, vocabulary: Vocabulary, lexicon: Lexicon, known: Known) -> Question:
    plain = " ".join(narrow(text).replace("’", "'").translate(dict.fromkeys(map(ord, "§¶¤"), " ")).split())
    if plain.startswith("/"):
        return Question(text, "zh" if is_chinese(plain) else None, "command")
    plain = plain if len(plain) <= _READ else f"{plain[: _READ // 2]} … {plain[-_READ // 2 :]}"
    named = names.find(plain, vocabulary, known, lexicon.assets)
    marked = _marked(plain, [each.span for each in named], cues.NAME)
    times = periods.find(marked, now)
    language = "zh" if is_chinese(marked) else "en" if re.search("[A-Za-z]{2}", marked) else None
    if not named and (talk := _small_talk(fold(plain))):
        return Question(text, language, "small_talk", topic=talk)

    words = " ".join(fold(_marked(marked, [each.span for each in times], cues.PERIOD)).split())
    words, anchor = _without_anchor(cues.plainer(re.sub(r"(?<=[§¶]) ?'s\b", "", words)), lexicon)
    cued = _with_assets_marked(words, lexicon.assets)
    found = cues.found(cued)
    grouping, top, bound = cues.grouping(cued), cues.how_many(cued), cues.bound(cued)
    if bound:  # the "more" of "more than 500" ranks nothing
        found = cues.found(_marked(cued, [bound[1]], "·"))
    wording = [span for cue, spans in found.items() if cue not in _NOT_WORDING for span in spans]
    wording += [each[-1] for each in (top, bound) if each]
    wording += [grouping[2]] if grouping and grouping[0] in ("asset", *TIME_UNITS) else []
    amounts = [each.span for each in quantities.find(cued) if each.unit and each.unit not in ("c", "f", "m", "s")]
    topic = _marked(cued, [*wording, *amounts], "·")
    if "lasting" in found:  # a part lasts until it is replaced
        topic += " · replaced"
    if found.keys() & {"fix", "usual", "how"}:
        topic = _REPAIRED.sub("·", topic)

    roles = {token.role for token in lexicon.tokens(words)}
    flags = {*found, *(["each"] if grouping and grouping[1] else []), *(["measure"] if MEASURE in roles else [])}
    flags |= {"most"} if re.search(r"\b(?:costliest|dearest)\b", words) else set()
    flags |= {"least"} if re.search(r"\bcheap(?:est|er)\b", words) else set()
    flags |= {"first"} if re.search("第一个(?:问|说|提)", words) else set()
    flags |= {"mine"} if _MINE.search(words) else set()
    flags |= {"number"} if amounts else set()
    flags |= {"difference"} if _ASKS_IF_FINE.search(cued) and not bound else set()
    by = grouping[0] if grouping else "asset" if "assets" in found else None
    if not (is_question(text) or _ASKS_HOW_MUCH.search(cued)) and _reports(cued, flags, bool(roles & {ACTION, FAULT})):
        intent: str | None = "statement"
    else:
        intent = _intent(cued, flags, by, bool(bound))
    if intent in ("last", "usual", "how") and _TOLD_OF_NOW.search(cued):
        times = [each for each in times if not (each.start and now - each.start < _JUST_NOW)]
    distinct = tuple({each.name.casefold(): each for each in named}.values())[:_MOST_NAMES]
    return Question(
        text,
        language,
        intent,
        distinct,
        tuple(times[:_MOST_NAMES]),
        words,
        topic,
        frozenset(flags),
        by,
        top[0] if top else None,
        bound[0] if bound else None,
        anchor,
    )


def each_asked(text: str) -> list[str]:
    """The questions of a message that asks a few whole ones in a row; otherwise the message."""
    asked = [each.strip() for each in re.findall(r"[^?？]+[?？]*", text[: _READ + 1]) if each.strip()]
    several = 1 < len(asked) <= _MOST_QUESTIONS and len(text) <= _READ and not narrow(text).lstrip().startswith("/")
    return asked if several and all(is_question(each.rstrip("?？")) for each in asked) else [text]


def _without_anchor(words: str, lexicon: Lexicon) -> tuple[str, tuple[str, str] | None]:
    """Only a count, a sum or a list is bounded by an event. In "it leaks since the PM" the event is the symptom's."""
    if not (found := cues.anchor(words)):
        return words, None
    (side, event), span = found
    rest = _marked(words, [span], "·")
    asked = cues.found(rest).keys()
    tallies = asked & {"count", "total", "list"} or any(token.role == MEASURE for token in lexicon.tokens(rest))
    yes_or_no = re.match(r"(?:has|have|did|any)\b|.*(?:有没有|过吗)", rest)
    if (tallies or yes_or_no) and any(token.role in (ACTION, FAULT) for token in lexicon.tokens(event)):
        return rest, (side, _marked(event, cues.found(event).get("last", ()), "·"))
    return words, None


def _small_talk(folded: str) -> str | None:
    pieces = [piece.strip() for piece in re.split(r"[^\w\s']+", folded) if piece.strip()]
    kinds = [
        next((kind for kind, said in _SMALL_TALK.items() if re.fullmatch(said, each)), None) for each in pieces[:4]
    ]
    return kinds[-1] if kinds and len(pieces) <= 4 and all(kinds) else None


def _marked(text: str, spans: Iterable[tuple[int, int]], mark: str) -> str:
    """The text with each span replaced by a mark, and padded so that other places stay as they were."""
    chars = list(text)
    for start, end in spans:
        if end > start:
            chars[start:end] = mark.ljust(end - start)
    return "".join(chars)


def _with_assets_marked(words: str, nouns: Collection[str]) -> str:
    either = "|".join(re.escape(fold(noun)) for noun in sorted(nouns, key=len, reverse=True)) or "(?!)"
    words = re.sub(
        rf"\bthe(?= (?:{either})s\b(?! {cues.NAME}))", "all", words
    )  # "the machines" is not the one in focus
    marked = re.sub(rf"(?<![a-z])(?:{either})(?:s|'s)?(?![a-z])", cues.ASSET, words)
    return re.sub(rf"{cues.ASSET} ?{cues.NAME}|{cues.NAME} ?号?{cues.ASSET}", cues.NAME, marked)


def _reports(cued: str, flags: set[str], eventful: bool) -> bool:
    """Whether a message that is not phrased as a question tells something, rather than being a few search words."""
    if flags & _ONLY_ASKS or re.match("summar|总结", cued) or _BRIEF.search(cued) or _MY_DAY.search(cued):
        return False
    if "mine" in flags:
        return bool(_TELLS.search(cued) or re.search("我叫|[改换][成为]", cued))
    if flags & {"last", "first", "most", "least", "total", "list"} and not re.search(
        r"\b(?:i|we|is|was)\b|[我了]", cued
    ):
        return False
    if "number" in flags and "measure" not in flags:
        return True
    length = len(re.findall(rf"[a-z]+|[§¶]|[{CJK}]{{1,2}}", cued))
    past = eventful and bool(re.search(r"\b(?:[a-z]{2,}[^e\W]ed|broke|blew|went|took|did)\b|^¶|恢复|正常", cued))
    wordy = length >= 8 and not flags & {"standard", "measure"}
    return bool((past or _TELLS.search(cued)) and length >= (2 if eventful else 3)) or wordy


def _intent(cued: str, flags: set[str], by: str | None, bounded: bool) -> str | None:
    grouped = by in ("asset", *TIME_UNITS)
    extreme = bool(flags & {"most", "least"})
    timely = bool(flags & {"last", "first", "before"})
    rules = (
        ("brief", _BRIEF.search(cued) and not flags & {"how", "why"}),
        ("recap", _RECAP.search(cued)),
        ("my_day", _MY_DAY.search(cued)),
        ("forecast", "forecast" in flags),
        ("open", "unfinished" in flags and not timely and "measure" not in flags),
        ("difference", "difference" in flags and not flags & {"measure", "count", "interval"} and not timely),
        ("how", re.search(r"\b(?:should|must)\b|应该|必须|应当", cued) and not timely),
        ("interval", "interval" in flags),
        ("usual", "usual" in flags and "measure" not in flags),
        ("common", "common" in flags and not grouped),
        ("last", timely and "first" not in flags and "count" not in flags and not extreme),
        ("first", timely and "count" not in flags and not extreme),
        (
            "difference",
            "number" in flags and not bounded and flags.isdisjoint({"count", "how", "fix", "list", "measure"}),
        ),
        ("figure", extreme or flags & {"count", "share", "average", "median", "measure", "common"}),
        ("figure", flags & {"total", "compare"} or ("each" in flags and grouped) or by == "asset"),
        ("last", "fix" in flags),
        ("how", "how" in flags),
        ("list", ("list" in flags and "standard" not in flags) or bounded),
        ("last", flags & {"when", "why"} or re.match(r"(?:has|have|did|was there|were there|any)\b", cued)),
    )
    return next((intent for intent, holds in rules if holds), None)
