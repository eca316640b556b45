"""Where sentences end, and whether a message asks rather than tells."""

import re

from passdown.text.folding import CJK, fold

_CLOSERS = "\"'”’)）\\]】」』》"
_END = re.compile(rf"[。！？]++[{_CLOSERS}]*+|(?<![.!?])[.!?]++[{_CLOSERS}]*+(?=\s|\Z|[{CJK}])|[\n\r\u2028\u2029]++")
# A full stop after one of these, or after the number of a step, ends no sentence.
_ABBREVIATION = re.compile(
    r"(?<![\w/-])(?:e\.g|i\.e|vs|approx|fig|dr|mr|mrs|ms|cf|ca)\Z|(?:^|[:：;；。.]\s*)\d{1,2}\Z", re.IGNORECASE
)
_CONTINUES = re.compile(r"\s{0,20}+[a-z]")
_NUMBER_FOLLOWS = re.compile(r"\s*+\d")
_BEFORE_NUMBER = re.compile(r"(?<![\w/-])(?:no|rev|ref|min|max|sec|ch|p|pp|vol)\Z", re.IGNORECASE)
_LAST_WORD = re.compile(r"[A-Za-z]+\Z")
_NEW_LINE = re.compile(r"[ \t]*+(?:[-*•#>|]|\(?\d{1,3}[.)、）])")
_SHORTHAND = 5
"""Letters in the longest word that is taken for shorthand when a full stop and a small letter follow: "dist. block"."""
_WRAPPED = 60, 30
"""The least length of a line that was broken at the margin, in letters and in Chinese characters."""
_CHINESE = re.compile(f"[{CJK}]")

_AUXILIARY = "is|are|was|were|do|does|did|has|have|had|can|could|should|would|will|shall|may"
_SUBJECT = r"i|you|we|they|he|she|it|there|this|that|these|those|any\w*|some(?:one|body)|my|our|your"
_ASKS_IN_ENGLISH = re.compile(
    rf"""(?:(?:hi|hello|hey|ok|okay|so|and|but|also|then|now|please|pls|thanks)[,\s]++){{0,4}}
    (?: (?:what|whats|why|how|who|whom|whose|which)\b
      | (?:when|where)(?:'s|\s++(?:{_AUXILIARY}))\b
      | (?:{_AUXILIARY})(?:n't)?\s++(?:{_SUBJECT})\b
      | (?:is|are|does|can|could|should|would|will|did|has|was|were)\s++(?:the|a|an|[a-z]++[-_]?\d)
          (?![^.?]{{0,80}}\b(?:today|yesterday)\.)(?<!did\sthe)(?<!did\sa)
      | (?:any\s++(?:idea|news|update|history|record)|anything|anyone|anybody)
      | (?:show|tell|give|remind|help)\s++(?:me|us)\b
      | (?:show|list|find|explain|describe|compare|summari[sz]e|look\s++(?:up|at)|search)\s
      | check\s++(?:the|its|on|if|whether|[a-z]++[-_]?\d)
      | i(?:\s++(?:wonder|(?:want|need|would\s++like)\s++to\s++know)|'d\s++like\s++to\s++know)\b
    )""",
    re.VERBOSE,
)
_ASKS_AFTER_COMMA = re.compile(rf"[,;:]\s*+(?:what|why|how)(?:'s|\s++(?:{_AUXILIARY}|many|much|often|long|about))\b")
# "没什么问题" and "不管怎么调都不行" have a question word, and ask nothing.
_NOT_ASKING = re.compile(
    r"(?:没有?|不)(?:什么|啥|怎么|多少|多久)|(?:不管|无论|不论)[^，,。]{0,12}|(?:什么|怎么|谁|哪[儿里个]?)[^，,。]{0,4}[都也]"
    r"(?![有是])|几乎|好几|[前这近]几[天次周个]|哪怕|(?:检查|调查|排查|查看|看|查)(?:了|过|完)"
)
_ASKS_IN_CHINESE = re.compile(
    r"什么|怎么|怎样|咋|如何|为何|为啥|啥|哪|谁|多少|多久|多长时间|是否|能否|可否|请问|何时"
    r"|几[次个天点号台条批片月]|([是有能要会对行可需])[不没]\1"
    r"|(?:[吗呢]|(?<![那这要多])么|[了过]没有?)\W*+(?:\Z|[，,])"
    r"|(?:^|[，,\s]|请|帮我|麻烦|再|先)(?:看看|看一?下|查查|查一?下|查询|查看|告诉我|列出|列一下|显示一下|说说|讲讲|介绍|总结一?下|解释)"
)
_QUESTION_MARK = re.compile(r"\?(?![\w%-]+=)")  # but not that of a URL


def sentences(text: str) -> list[str]:
    """The sentences of a text, each with its closing mark. Together they hold every character but the spaces between.

    A line is a sentence too, unless it was only broken at the margin.
    """
    found, start, line = [], 0, 0
    for end in _END.finditer(text):
        if end[0].isspace():
            ends, line = not _is_wrapped(text, line, end), end.end()
        else:
            ends = end[0] != "." or not _is_abbreviated(text, start, end)
        if ends:
            found.append(text[start : end.end()].strip())
            start = end.end()
    return [sentence for sentence in [*found, text[start:].strip()] if sentence]


def is_question(text: str) -> bool:
    """Whether any sentence asks for something, with or without a question mark: "看看压力" and "show me" do."""
    folded = fold(text).replace("’", "'")
    if _QUESTION_MARK.search(folded):
        return True
    return any(
        _ASKS_IN_ENGLISH.match(sentence)
        or _ASKS_AFTER_COMMA.search(sentence)
        or _ASKS_IN_CHINESE.search(_NOT_ASKING.sub("·", sentence))
        for sentence in sentences(folded)
    )


def _is_abbreviated(text: str, start: int, stop: re.Match[str]) -> bool:
    before = text[max(start, stop.start() - 12) : stop.start()].lstrip()
    if _ABBREVIATION.search(before):
        return True
    if _NUMBER_FOLLOWS.match(text, stop.end()):
        return bool(_BEFORE_NUMBER.search(before))
    word = _LAST_WORD.search(before)
    return bool(word and len(word[0]) <= _SHORTHAND and _CONTINUES.match(text, stop.end()))


def _is_wrapped(text: str, line: int, gap: re.Match[str]) -> bool:
    if gap[0] not in ("\n", "\r\n") or gap.start() == line or _NEW_LINE.match(text, gap.end()):
        return False
    last, length = text[gap.start() - 1], gap.start() - line
    if last in ",，、" or _CHINESE.match(last):
        return last in ",，、" or length >= _WRAPPED[1]
    return last.isalnum() and (length >= _WRAPPED[0] or bool(last.islower() and _CONTINUES.match(text, gap.end())))
