"""Words that carry grammar and no subject matter."""

import re


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# "both", "down", "off", "out" and "up" are absent on purpose: both sides, a link is down, a pump is off.
ENGLISH = _words(
    """a about after again all also am an and any are as at be because been before being between but by can
    cannot could did do does doing during each either else ever for from had has have having he her here hers herself
    him himself his how i if in into is it its itself just let many may me might more most much must my myself no nor
    not of on once only or other our ours ourselves own please same shall she should so some such than that the
    their theirs them themselves then there these they this those through to too until upon us very was we were what
    when where whether which while who whom whose why will with would yet you your yours yourself yourselves"""
)

PARTICLES = frozenset("的了吗呢吧啊呀么是在和与及或又也都就还把被我你他她它这那有个请")
"""Chinese characters that are grammar on their own, though some are also part of a word."""

CHINESE = _words(
    """为什么 什么时候 怎么样 是不是 有没有 什么 怎么 怎样 如何 哪些 哪个 哪里 哪儿 多少 请问 一下 是否 我们 你们 他们
    这个 那个 这些 那些 可以 应该 以及 关于"""
)
"""Chinese words that only frame a question."""

RECENCY = re.compile(
    r"(?<![a-z])(?:last|latest|recent(?:ly)?|previous(?:ly)?)(?: time)?(?![a-z])|上一?次|上回|最近一?次?|最后一次|最新",
    re.IGNORECASE,
)
"""Wording that asks for the newest match, and is not something that a match has to say."""

ASKS_WHEN = re.compile(r"^\W*(?:when|how long|(?:what|which) (?:year|month|day|date))\b|什么时候|何时|哪一?[天年]|多久")

FRAMING = _words(
    """kind type sort mention tell say think know like use thing way make get total previous remind differ
    time day week month year ago last past"""
)
"""Stems that more often frame a question than say what it is about."""
