"""Whether words that name an action ask for it, or only ask about it, deny it, suppose it or report it.

Only wording that is known to be a request is sure. So wording that nobody foresaw earns a question, never a write.
"""

import re
from collections.abc import Callable
from enum import Enum
from functools import cache

from passdown.text.sentences import is_question

NAME = "§"
"""Stands in a text for each character of a name."""


class Stance(Enum):
    SURE = "sure"
    DOUBTFUL = "doubtful"
    ASKS = "asks"
    FORBIDS = "forbids"
    MENTIONS = "mentions"


@cache
def words(english: str, chinese: str = "(?!)", *, then: str = "") -> re.Pattern[str]:
    """Whole English words, or Chinese anywhere. It is compiled when first used, which a plain question never does."""
    return re.compile(rf"(?:(?<![a-z'])(?:{english})(?![a-z'])|{chinese}){then}", re.IGNORECASE)


POLITE = (
    r"please|pl[sz]|kindly|(?:can|could|would|will) (?:you|u|someone)|help me(?: to)?|go ahead and|let'?s"
    r"|(?:i|we)(?: want| need| have| would like|'d like)(?: you)?(?: to)?|i wanna|need to",
    "请(?!问)|麻烦|劳驾|帮忙|帮我?|替我|给我|我们?(?:想要|需要|要|想|来|得)|赶紧|赶快|(?<!不)需要",
)
_IDLE = (
    r"ok(?:ay)?|(?:we|you) can|(?:can|could) we|needs?|hi|hey|yes|so|now|just|also|and|then|first|quickly|actually"
    r"|instead|for|on|the|this|tool|machine",
    "能不能|可不可以|能否|可以|能|[你您]|把|将|给|为|对|这台|那台|这个|那个|它|的|设备|机台|马上|立即|立刻|现在|尽快"
    "|直接|顺便|(?<!不)一?下|先|再|也|就|那|(?<![上下进出过])去|快|想|要|得|还是|好",
)
_ASKS_A_FAVOUR = "please|pl[sz]|mind|(?:can|could|would|will) (?:you|u|someone)", "请(?!问)|麻烦|劳驾|帮|替我|给我"
"""With one of these, a question mark is only manners."""
_MAY = r"能|可以|(.)不\1"
_WHAT_WAS = (
    r"(?i)\b(?:(?:what|how|the way) it was(?: before)?|(?:the|its|that) (?:last|earlier) \w+)"
    "|改?(?:之前|以前|上次|上一[个次]|刚才|修改前)改?(?:的|那个)"
)
"""It names an earlier value, and says nothing of when the action is."""
_NEGATED = (
    r"[a-z]{2,6}n't|(?:do|wo|ca|did|should)nt|not|never|no|without|stop|cancel|avoid|skip"
    r"|hold off|rather than|instead of|cannot",
    "(?<![特分区级个识类])别|不(?![了对])|没|未|无需|无须|勿|甭|取消|撤销|禁止|暂缓",
)
_FORBIDS = r"don'?t|do not|never|no need", "(?<![特分区级个识类])别|不要|不用|不必|不需|不准|不许|无需"
_ASKING = (
    r"how|what'?s?|why|who|whom|which|where|whether|(?:^|(?<=me )|(?<=know ))when|explain"
    r"|(?:should|shall) (?:i|we|it|the|this|§+)|tell me|show me"
    r"|(?:can|could) (?:i|they|he|she|any\w+)|(?:did|have|has) you"
    r"|(?:may|do|did|must|have|has|will|would|am|was|were) (?:i|we|they|he|she|any\w+)"
    r"|^\W*(?:is|are|was|were|does|did|has|have|any)",
    "怎么|怎样|咋|如何|为何|什么|啥|哪|谁|多少|多久|几[次个张天回遍]|有人|是否|请问|何时"
    "|([是有要该用需会])[不没]\\1|(?<!检)查(?![了过出到])|看看(?=.)",
)
_SUPPOSING = (
    r"if|unless|in case|once|whenever|when|until|before|after|tomorrow|later|next \w+|will(?! you| u\b)|i'll|we'll"
    r"|going to|gonna|maybe|might|perhaps|remind|thinking|plan\w*",
    "如果|假如|要是|万一|若|一旦|的话|除非|否则|不然|等(?!级)|明[天早晚]|后天|下[周次午]|下个(?:月|班|星期|礼拜)"
    "|以后|回头|稍后|待会|晚点|打算|计划|准备|可能|也许|考虑|建议|提醒",
)
_QUOTING = (
    r"sa(?:y|ys|id|ying)|told|asked|wr[io]te\w*|reads|quote|means?|example|typed?",
    '说|写着|写的|提到|让我|叫我|比如|例如|["“「]',
)
_PAST = (
    r"already|yesterday|ago|last \w+|earlier|had|was|were|been|(?:i|we)(?:'ve| have)(?! to)|forgot",
    "已|刚|昨|前天|上[次回周个]|之前|以前|曾|忘",
)
_DONE = r"\s*(?:[了过](?![高低热滤载流压快慢大小多少])|[的后前时](?![级端门])|之[后前]|以[后前])"
_WAS_IT_DONE = r"(?:[了过][吗么没嘛]有?|没有?|了呢)\W*$"
_ASKS_POLITELY = r"(?:好|行|可以)?[吗么嘛]|\?"


def lead_of(before: str) -> int:
    """Where the politeness, names and idle words that lead up to an action begin."""
    start, word = len(before), words(f"{POLITE[0]}|{_IDLE[0]}", f"{POLITE[1]}|{_IDLE[1]}|{NAME}+", then=r"\W*$")
    while match := word.search(before, max(start - 80, 0), start):
        start = match.start()
    return start if re.search(r"[\w\"“「]", before[:start]) else 0


def of_a_write(earlier: str, before: str, action: str, after: str, is_fault: Callable[[str], bool]) -> Stance:
    """`action` is what a pattern matched, `before` and `after` the rest of its clause, `earlier` of its sentence."""
    start = lead_of(before)
    unknown, lead = before[:start].strip(), before[start:]
    action = re.sub(_WHAT_WAS, " ", action)
    polite = bool(words(*POLITE).search(lead + action))
    # "ETCH-03 won't start please raise an order" tells of a fault, and then asks.
    set_apart = polite or (not unknown.isascii() and before[start - 1 : start].isspace())
    told = set_apart and is_fault(unknown)
    own = f"{unknown} {action}".strip()
    if (
        words(*_ASKING).search(before + action)
        or re.search(_WAS_IT_DONE, after)
        or is_question(re.sub(_ASKS_POLITELY, "", after))
    ):
        return Stance.ASKS
    questioning = re.search(_ASKS_POLITELY, action + after) or re.search(_MAY, before[max(start - 2, 0) :])
    if questioning and not words(*_ASKS_A_FAVOUR).search(lead + action):
        return Stance.ASKS
    if words(*_FORBIDS).search(own) or words(*_NEGATED, then=r"\W*$").search(unknown):
        return Stance.FORBIDS
    if words(*_NEGATED).search(action if set_apart else own):
        return Stance.FORBIDS
    if words(*_SUPPOSING).search(own) or words(*_QUOTING).search(unknown) or re.match(_DONE, after):
        return Stance.MENTIONS
    if words(*_PAST).search(action if told else own):
        return Stance.MENTIONS
    if re.match(
        r"\W*(?:if|unless|in case|once|should)\b|.*(?:如果|假如|要是|万一|一旦|的话|除非)", earlier, re.IGNORECASE
    ):
        return Stance.MENTIONS
    hedged = words(*_QUOTING).search(earlier) or words(*_SUPPOSING).search(f"{earlier} {after}")
    return Stance.DOUBTFUL if hedged or (unknown and not told) else Stance.SURE


def of_a_read(before: str, after: str) -> Stance:
    """A read may well be worded as a question. One about its history or its rules is another question."""
    around = f"{before[: lead_of(before)]} {after}".strip()
    if words(*_FORBIDS).search(around):
        return Stance.FORBIDS
    about = words("how|why|who|when|which|policy|rules?", "怎么|如何|为什么|什么|谁|哪|几次|多少次|流程|规定|记录")
    return Stance.MENTIONS if about.search(around) or words(*_PAST).search(around) else Stance.SURE


def rules_out(text: str) -> bool:
    """Whether a whole message asks, forbids, supposes, quotes or looks back."""
    return any(words(*each).search(text) for each in (_ASKING, _FORBIDS, _SUPPOSING, _QUOTING, _PAST))


def asks_how(text: str) -> bool:
    return (
        words(
            "how (?:do|to|can|would|should)|can i|where (?:do|can)", "(?<!会)(?:怎么|如何|怎样|咋)|在哪|可以|能"
        ).search(text)
        is not None
    )


def is_a_demand(text: str) -> bool:
    """Whether a message that names no known action still seems to ask for one."""
    opens = re.match(
        r"(?:get|have(?= some)|send|make|put|give(?! me)|book|call|order|file|log|raise|open|close|create|start|set"
        r"|change|update|switch|move|mark|revert|restore|bump|lower|increase|reduce|drop|cut|schedule|run|add|need"
        r"|request|submit|assign|lend|borrow|fix|repair|wrap|sign|take|roll|go)\b|[把将给找叫派让]|安排|申请"
        r"|提交|创建|新建|登记",
        text.strip(),
        re.IGNORECASE,
    )
    if not (opens or words(*POLITE).search(text)):
        return False
    return not rules_out(text) and not is_question(re.sub(_ASKS_POLITELY, "", words(*POLITE).sub("", text)).strip())
