"""The short messages by which a person steers a run: yes, no, cancel, undo, and a correction."""

import re

from passdown.assistant.acts.stance import NAME
from passdown.text.folding import fold

_AROUND = (
    r"(?:(?:ok(?:ay)?|oh|ah|u[mh]+|h+m+|er+|well|nah|on second thoughts?|please|pls|just|actually|wait|sorry|no"
    r"|thanks?|thank you|那|哦|啊|呃|额|哎呀?|还是|先|请|谢谢|帮我)\W*){0,3}"
)
_IT = (
    r"(?: (?:it|that|this)(?: one)?| (?:the|that|this|my) (?:last )?(?:\w+ )?(?:order|request|ticket|change|run|one))?"
)
_THIS = "(?:刚才|刚刚|这个|那个|这张|这次|上一)的?(?:那?[个张步])?"
_KINDS = {
    "yes": r"(?:(?:y|yes|yeah|yep|yup|ok|okay|sure|right|correct|confirm(?:ed)?|go ahead|go on|do it|proceed|please"
    r"|that's right|是的?|对的?|好的?|行|嗯+|可以|要|确认|确定|同意|没错|没问题|提交|执行|继续"
    r"|就这样)[吧啊呀]?\W*){1,3}",
    "undo": rf"/?(?:undo|cancel|abort|withdraw){_IT}|take (?:it|that) back|scra(?:p|tch) that"
    rf"|把?(?:{_THIS})?(?:取消|撤销|撤回|作废)掉?(?:{_THIS})?(?:的?(?:操作|申请|请求|修改|变更|工单|单子?))?",
    "stop": rf"never ?mind|nvm|(?:forget|drop|leave|skip)(?: about)?{_IT}|stop|don'?t(?: bother| do{_IT})?"
    r"|no need|not now|算了|不用了?|不要了?|不必了?|不需要了?|[不别][报弄改修做办查调关搞借]了|停止?|退出|放弃",
    "no": r"n|no|nope|nah|wrong|that's wrong|not that|否|不|不是|不对|不行|错了",
    "pause": r"wait|hold on|hang on|one (?:sec|moment)|h+m+|(?:i )?(?:don'?t know|dunno)|not sure|no idea"
    r"|等一?下|等等|稍等|[还暂]?时?不太?(?:知道|清楚|确定)|忘了",
}
_CORRECTS = (
    r"[^\w§]*(?:(?:oh|ah|u[mh]+|h+m+)\b[^\w§]*|[啊呃额哎噢]呀?[^\w§]*)?(?:(?:no+|nope|sorry|(?:wh|w)?oops|wait|actually"
    r"|my bad|typo|wrong(?: \w+)?|correction|不|不是|抱歉|不好意思|哦|等等)"
    rf"(?:\s*[,.!:;。-]+\s*|(?<!不是)\s+(?=[{NAME}\d]|wrong|i mean|it'?s|it is|it was|the \w+ is|make|not|是))"
    r"|(?:不对|(?:我?[说打写搞弄记填])?错了){1,3}(?:[^\w§]+|(?=是|应该|[§\d]))"
    r"|(?:i meant?|make (?:it|that)|(?:it )?should (?:be|have been))\b\s*"
    r"|我?(?:是说|说的是|指的是)|应该是|更正(?:一下)?[^\w§]*|(?:改成|改为|换成)\s*(?=§+\W*$))"
)
_DENIED = (
    rf"(?:不是|(?<![a-z])not )\s*(?:{NAME}+|\d[\d.]*(?: ?[a-z]+\b(?<!but))?)|^不是[^,;。]{{1,30}}?[,;\s]*(?=而?是)"
)
_OUTRIGHT = r"\b(?:meant?|wrong|typo|w?h?oops|correction|mistake)\b|不对(?![中准称])|不是|错了|是说|说的是|应该是|更正"
_STALLS = (
    r"\b(?:forget|never ?mind|cancel (?:it|that|this)|ignore|disregard|later|sorry|oops|no need|let me|lemme|let's|brb"
    r"|hang on|hold o(?:n|ff)|(?:one|a) (?:sec|second|min|minute|moment)\b(?! (?:after|into|delay))"
    r"|i'?ll|(?:i|we) (?:will|need to|have to)"
    r"|(?:i'?m|i am|we'?re|we are|still) \w+ing (?:it|on|for|with|into|the|them)|(?:sure|know) (?:if|whether)"
    r"|false alarm|kidding|(?:fine|ok|okay) now|will (?:add|check|fill|tell|update|confirm|get back|let))\b"
    r"|^\W*(?:wait|don'?t|checking|asking|looking|u[mh]+|h+m+|er+m?)\b"
    "|算了|不用|不要(?!紧)|先不|别报|取消(?!\\w\\w)|等一?[下会等]|等我|稍[等后]|待会|晚点|回头|没事|误报|自己好了|我[先去问再想看查得]"
    "|[说搞弄打]错|是不是|问问|问一?下|想想|确认一?下|再说|再[补填]|我.{0,3}[查找看问]一?下|我还没|开玩笑|^\\W*[嗯呃额]+\\b"
)
_HEDGES = (
    r"\b(?:still|yet|waiting|actually|maybe|perhaps|probably|not (?:\w+ )?(?:sure|certain|fixed|done|finished)|unsure"
    r"|(?:i|we) (?:think|guess|forgot)|(?:don'?t|do not|can'?t) (?:know|remember|say|tell)|dunno|idk|no (?:idea|clue)"
    r"|tomorrow|supposed to|needs? to|should have|going to|gonna|will(?! not)"
    r"|(?:did|have|has|could)(?:n'?t| not)(?: been)? (?:fix|replac|repair|chang|do|find|found|look|check|say|tell)\w*"
    r"|unknown|pending|tb[acd]|hard to (?:say|tell|describe))\b"
    "|还[没在不]|仍|可能|也许|好像|大概|不太?(?:知道|清楚|确定|好说|记得)|说不[清好准上]|记不[清得]|忘了|未知|待[定查补确]"
    "|没[修换处弄]|明天|准备|打算|应该是|[再要待][换修]"
)
_IS = r"[\s,]*(?:而?是|(?:but|it'?s|it is|it was|that'?s)\b)"


def kind_of(text: str) -> str | None:
    """`yes`, `no`, `undo`, `stop` or `pause`, if that is all that the text says."""
    said = fold(text).replace("’", "'").strip()
    if len(said) > 60:
        return None
    if re.fullmatch(r"(?:no\W*)+(?:thanks?|thank you|please)?\W*", said):
        return "no"
    said = re.sub(r"^(?:算了\W*(?![吧啊])|never ?mind\W+)(?=\w)", "", said)
    found = next(
        (kind for kind, how in _KINDS.items() if re.fullmatch(rf"{_AROUND}(?:{how})[吧了啊]?[^\w?]*{_AROUND}", said)),
        None,
    )
    return None if found == "yes" and re.search(r"\b(?:no|wait)\b", said) else found


def is_outright(text: str) -> bool:
    """Whether it says in so many words that something was wrong. "No," and "sorry," may begin anything."""
    return re.search(_OUTRIGHT, text, re.IGNORECASE) is not None


def stalls(text: str) -> bool:
    """Whether it puts something off or calls it off, among words that were not understood."""
    return re.search(_STALLS, text, re.IGNORECASE) is not None


def hesitates(text: str) -> bool:
    """Whether it stalls, is unsure, or says that something is not over."""
    return stalls(text) or re.search(_HEDGES, text, re.IGNORECASE) is not None


def unhedged(text: str) -> str:
    return re.sub(_HEDGES, " ", text, flags=re.IGNORECASE)


def correction(marked: str) -> list[tuple[int, int]]:
    """The spans that make a message a correction, such as "no, I meant" and "not ETCH-002". Empty if it is not one."""
    spans, at = list[tuple[int, int]](), 0
    while (opening := re.compile(_CORRECTS, re.IGNORECASE).match(marked, at)) and len(spans) < 5:
        spans.append((at, at := opening.end()))
    for denied in re.finditer(_DENIED, marked[at:], re.IGNORECASE):
        rest = marked[: at + denied.start()] + marked[at + denied.end() :]
        if spans or denied[0].startswith("不是") or re.search(rf"{NAME}|\d|^\W*$", rest):
            spans.append((at + denied.start(), at + denied.end()))
    ends = [0, *(end for _, end in spans)] if spans else []
    return spans + [each.span() for end in ends if (each := re.compile(_IS, re.IGNORECASE).match(marked, end))]
