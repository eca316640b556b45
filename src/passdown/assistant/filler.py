"""The words of a question that are only its wording, and not something that a record has to say."""

import itertools
import re
from collections.abc import Iterator

from passdown.assistant.lexicon import MEASURE, STOP, TRAILING, WELL, Token
from passdown.text.stopwords import CHINESE, ENGLISH, PARTICLES

_ENGLISH_WORDS = """
    able according accumulated across actually affected affecting ago along already altogether amount amounted
    anybody anymore anyone anything approximately around attended average back based besides bit booked calendar
    call called came carried carry cases caused combined come comes compare compared completed concerning conducted
    count cumulative curious current currently data date dated dates day days deal dealt describe detail details
    detected develop developed distinct doing done due earlier encounter encountered entire entries entry event
    events every everyone everything exactly exist existed experience experienced experiencing explain far figure
    file find fleet found gave get gets getting give given go goes going gone got handled happen happened happening
    happens hello help hey hi historical history idea incident incidents including incur incurred individual info
    information instance instances involve involved involves involving job jobs keep keeps kind kinds know known
    lately lifetime like list log logged long look looked looking made maintain maintained maintenance make mean
    means mention mentioned mentioning mentions month months need needed needing needs new next
    normally noticed now number
    observed occasion occasions occur occurred occurrence occurrences occurring occurs often ok okay one ones order
    orders originally ourselves over overall overview past per perform performed period plant pls plus previously
    put quick quickly racked raised rather really receive received record recorded records regarding related
    relating remember remind repairs report reported require required requires roughly row rows run say says see
    seen separate set show showed since single site somebody someone something sort spotted still suffer suffered
    suffering sum summarise summarize summary take taken takes tell thanks thing things think throughout together ticket
    tickets time times told took total totals trigger triggered type types undergo underwent unique use used using
    value values versus vs want wanted way week weeks went whats whole wise wonder wondering work worked workorder
    workorders worth wos wrong year years
"""
_CHINESE_WORDS = """
    一共 一直 一般 上次 不是 东西 为啥 之前 事件 事情 以前 任何 但是 使用 信息 做过 关于 具体 内容 出了 出现
    出过 分别 列出 到底 办法 原因 历史 发生 可能 告诉 多久 多长 每次 大概 如果 实际 已经 工作 工单 帮忙 帮我 平均 当前
    当时 总共 情况 想要 所有 数值 数据 方法 方面 时候 时间 显示 曾经 最近 有关 有点 有些 有过 查看 查询 次数 没有 涉及
    然后 现在 目前 相关 看看 知道 给我 统计 触发 记录 详情 详细 谢谢 还是 这台 这批 这次 这种 进行 那么 那台
    报修 需要 麻烦 处理 解决 经过 你好 全部 分钟 小时 类似 同样 刚才 刚刚 一次 今天
    回事 会儿 靠什么 瞧瞧 瞅瞅 碰到 遇到 打到 设到 调到 大家 来着 留的 登记 后来 多大 多高 加起来 当初 或者
"""
_CHINESE_EDGE = (
    "叫分过次做查看给说要想能会该吗哪几多少来去到从对跟比为着得地里上中下出已再才"
    "最每各共些咋啥呗嘛哦嗯将让用按于其此条张台没不时后前年月日天"
)
"""Characters that are grammar at either end of a word, and may be part of one in its middle."""

_AFTER_A_PART = re.compile(r"side|two|three|four|another|up|out|off|fine|good|near|(?:full )?set of|pair of")
# Where only a verb can stand. @ is the word.
_HOW_IT_WAS_DONE = (
    r"(?:怎么|怎样|如何|咋)样?[给去才]?@[过了来去上下]{0,2}(?:的?[呢啊呀吧]?\W*$|的[,，])",
    r"\bhow (?:was|were|is|are|did)\b.* @(?<=[^e]ed)(?: up| out)?\W*$",
    r"\bhow (?:did|do|have) (?:we|they|you|i) (?:last |usually )?@ (?:the|that|this|an?|its)\b",
)
_OF_A_FAULT = (
    r"@(?:(?<=过)|[过了])了?(?:几|多少)[次回]",
    r"\bwhen did\b.*(?<!the)(?<!its) last @(?: up)?\W*$",
)
_SPOKEN = re.compile("[闹犯整搞弄啦哈咯嘞哇呐哩喽哟噢呃哎诶]+[过了]?")
"""Chinese verbs that take their meaning from their object, and the particles of speech."""
_LONGEST_VERB = 3
_ENGLISH = frozenset(_ENGLISH_WORDS.split())
_CHINESE = re.compile(
    "|".join(sorted({*CHINESE, *_CHINESE_WORDS.split(), *PARTICLES}, key=lambda word: (-len(word), word)))
)


def meaningful(tokens: list[Token], folded: str) -> Iterator[Token]:
    """The tokens that carry the subject, with each run of unlisted Chinese as one."""
    for loose, grouped in itertools.groupby(tokens, key=lambda token: token.loose):
        run = list(grouped)
        if loose:
            yield from _chinese_words(run[0].start, run[-1].end, folded)
        else:
            yield from (token for token in run if not _is_wording(token))


def is_verb(word: str, question: str, of_a_fault: bool) -> bool:
    """Whether its place in the question makes a word a verb or a particle, and so no part's name.

    Without a fault the verb may be the event itself, so then only the verb of "how was it …" is taken.
    """
    places = [*_HOW_IT_WAS_DONE, *(_OF_A_FAULT if of_a_fault else ())]
    if of_a_fault and is_spoken(word):
        return True
    short = word.isascii() or len(word) <= _LONGEST_VERB
    return short and any(re.search(place.replace("@", re.escape(word)), question) for place in places)


def is_spoken(word: str) -> bool:
    return bool(_SPOKEN.fullmatch(word))


def _is_wording(token: Token) -> bool:
    if token.role in (TRAILING, WELL) and (token.written in ENGLISH or _AFTER_A_PART.fullmatch(token.written)):
        return True
    if token.written.isascii():
        return token.role in (STOP, MEASURE) or token.written.partition("'")[0] in _ENGLISH or token.written == "s"
    return token.role in (STOP, MEASURE) or token.written in _CHINESE_EDGE or bool(_CHINESE.fullmatch(token.written))


def _chinese_words(start: int, end: int, folded: str) -> Iterator[Token]:
    rest = _CHINESE.sub(lambda match: " " * len(match[0]), folded[start:end])
    for match in re.finditer(r"\w+", rest):
        # "对准" and "过载" begin with a character that is grammar elsewhere, so a word of two is kept whole.
        trimmed = match[0].strip(_CHINESE_EDGE)
        if word := (match[0] if trimmed and len(match[0]) == 2 else trimmed):
            at = start + match.start() + match[0].index(word)
            yield Token(word, "thing", word, at, at + len(word), word, loose=True)
