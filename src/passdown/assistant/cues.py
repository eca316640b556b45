"""The wording, in English and Chinese, by which a question says what kind of answer it wants.

The patterns read a folded message in which a name is §, a period is ¶, and a word for any asset ("machine") is ¤.
What a cue matches is wording, and is taken out of the topic; what it only looks ahead at stays.
"""

import re
from functools import cache

NAME, PERIOD, ASSET = "§", "¶", "¤"

_FIXED = r"(?:fix(?:e[sd])?|(?:re)?solved?s?|handled?|dealt? with|cured?s?|sort(?:s|ed)|cleared|remed(?:y|ied))"
_FIXED_ZH = "(?:处理|解决|修好|修复|维修|修|处置|弄|搞定?|办)"
_RECORDS = r"(?:work ?orders?|orders?|jobs?|records?|tickets?|rows?|entries|repairs|work(?!ing)|maintenance)"
_USUALLY = r"(?:usual(?:ly)?|typical(?:ly)?|normally|generally|commonly|tends? to)"
_FLEET = (r"(?:all|any|every|each)(?: the| of the)? ¤|fleet|plant|site|anywhere|an? ¤", "[所全][有部厂]|整个|各¤")
_RUNNER_UP = r"(?:(?:second|third|2nd|3rd|next)[- ])?"
_TROUBLES = r"(?:faults?|problems?|failures?|issues?|defects?|breakdowns?|parts?|components?|repairs?|jobs?)"

# For each cue: its English, which must stand as whole words, and its Chinese.
_CUES = {
    "forecast": (
        r"when (?:will|would|is(?=.* (?:due|going to)\b))|predict\w*|forecast\w*|will(?= §(?! not))"
        r"|how (?:much|many)(?=.* will\b)",
        "预测|预计|下次(?=.*(?:什么时候|何时))|(?:什么时候|何时)会|会不会",
    ),
    "except": (
        r"except|excluding|other than|apart from|not counting|but not|(?:were|are) not(?= [a-z]*\d)"
        r"|(?:that|which) (?:was|were|is|are|did|do|does)(?:n't| not)(?= (?:on|in|at|from|for|an?|the|involve)\b)"
        r"|not (?:including|related to|involving)|unrelated to|aside from|leaving out|ignoring"
        r"|(?:anywhere|anything|everything|all) but",
        "除了|不含|不包括|不算|[以之]外的|除外",
    ),
    "local_period": (  # its months differ from place to place
        r"(?:financial|fiscal) (?:year|¶)|fy ?[\d¶][\d/-]*"
        r"|(?:in|over|during|since|last|this) (?:the )?(?:summer|winter|autumn|(?:wet|dry) season|spring(?= ¶))",
        "财年|财政年度|[春夏秋冬][天季]",
    ),
    "difference": (
        r"differ(?:s|ence|ent)?|deviat\w+|delta|how far"
        r"|how much (?:over|under|off|out|too high|too low)(?! ?[¶\d$]| the)"
        r"|(?:match|meet|off|from|within|in|out of|against|to|with|vs\.?|above|below|over|under)"
        r"(?: the| its)? (?:spec|standard|target|set ?point|tolerance|nominal)s?",
        "差多少|差了多少|相差|偏差|差值|差异|差距|偏离|(?:有没有|是否)跑?偏(?![高低移])|[高低偏超]出?了?多少|[跟和与比]标准值?(?:相?比较?|对比)?|符合(?:标准|规格)|对得上|达标"
        "|超标了?[吗没]|(?:是否|有没有)超标|超差",
    ),
    "usual": (
        rf"{_USUALLY}(?=.*\b(?:{_FIXED}|do|done|repair\w*|works?|helps?|action|solution)\b)|what {_FIXED}(?<=s)"
        rf"|(?:{_FIXED}|do|done)(?=.*\b{_USUALLY})"
        rf"|(?:most )?(?:common(?:est)?|frequent|best|go-to|usual) (?:fix(?:es)?|remedy|solutions?|actions?)",
        rf"(?:通常|一般|平时|往往|大多|以往都|以前都)(?=.*(?:{_FIXED_ZH}|怎么))"
        rf"|最?常[用见]的?(?:{_FIXED_ZH}(?:方法|办法|措施|方式)?|措施|办法)|哪[种个](?:办法|方法)[^,?]{0, 4}最\w",
    ),
    "interval": (
        r"mtbf|mean time between|(?:time|days|gaps?|long|months|weeks|hours|intervals?) between(?! ¶)|intervals?"
        r"|how far apart"
        r"|how long (?:do|does|did)(?=.* last\W*(?:on §)?\W*$)",
        "间隔|多久(?=.*一次)|多长时间(?=.*一次)|每隔多久|隔多久|能用多久|寿命",
    ),
    "common": (
        r"(?:most )?(?:common(?:est|ly)?|frequent|recurring|recurrent|repeat(?:ed)?)|keeps?(?= \w+ing\b)"
        r"|(?:the )?most (?:often|frequently)"
        rf"|(?:main|top(?: \d+| three| five| ten)?|biggest|typical|usual)(?= {_TROUBLES}(?!.* by ))"
        rf"|(?:usually|typically) goes wrong",
        "最?常见|最?频繁|经常|最常|反复|老是|高频|主要(?=的?(?:故障|问题))|最容易",
    ),
    "count": (
        r"how many(?: times)?|how (?:often|frequently)|(?:the )?(?:number|count|frequency) of(?: times)?"
        r"|count(?= the| all| §|\W*$)|^count",
        "(?:多少|几)[次回个条张单起笔]|次数|数量|有多少(?!钱|费用)|频率(?=.*(?:故障|报警))",
    ),
    "share": (r"percent(?:age)?|share|proportion|fraction", "占比|比例|百分之|占多少"),
    "average": (r"(?:on )?average|avg|(?<!it )mean(?= \w)|typical(?=.*cost)", "平均|均值"),
    "median": ("median", "中位数"),
    "total": (r"(?:in )?total|sum|altogether|how much|overall", "总共|一共|合计|总计|累计|总(?!成)"),
    "last": (
        r"(?:the )?(?:last|latest|most recent(?:ly)?|newest|previous(?:ly)?)(?: time(?: a?round)?)?"
        r"|how recently|how long (?:ago|since|has it been(?: since)?)",
        "上一?[次回]|最近的?一[次回条]|最后一?[次回]?|最新|前一次|多久没",
    ),
    "first": (
        r"(?:the )?(?:first(?! year| month)|earliest|oldest)(?: time| ever)?",
        "第一[次回]|首次|最早一?次?|最初|[最一]开始",
    ),
    "most": (
        rf"(?:the )?{_RUNNER_UP}(?:most(?! recent)|highest|largest|biggest|greatest|longest|worst"
        r"|max(?:imum)?|more|higher|rank(?:ed|ing)?)"
        r"|busiest|top(?= \d| three| five| ten| ¤)",
        "最[多高大长久差]|最(?=贵)|更[多高]|排名|排行|排序",
    ),
    "least": (
        rf"(?:the )?{_RUNNER_UP}(?:least|lowest|smallest|fewest|shortest"
        r"|min(?:imum)?(?= [a-z])|less|fewer|lower(?= cost))",
        "最[少低小短]|最(?=便宜)|更[少低]",
    ),
    "compare": (r"compar\w+|versus|vs\.?", "比较|对比|相比"),
    "fix": (
        rf"how (?:was|were|did|we|they|the|that|it)(?=.*\b(?:{_FIXED}|repair(?:ed)?)\b)"
        rf"|what (?:was|were) (?:done|the (?:fix|solution|remedy|action))"
        r"|what did (?:we|they|you) do|what (?:fixed|solved|resolved|cured)",
        rf"(?:怎么|如何|怎样|咋){_FIXED_ZH}[好掉]?的|(?:怎么|如何|怎样|咋)(?={_FIXED_ZH}.{{1,20}}的\W*$)"
        rf"|采取了?什么措施",
    ),
    "how": (
        r"how (?:do|does|to|should|can|would|is|are)|what (?:should|do|must) (?:i|we|you|one)(?: do)?|what to do"
        r"|procedures?|steps(?= to| for)|instructions?|should|must",
        rf"(?:应该|该|要)?(?:怎么|如何|怎样|咋)(?!样|了|回事){_FIXED_ZH}?|步骤|流程|必须|应当",
    ),
    "why": (r"why|what caused|(?:root )?causes?", "为什么|为何|为啥|什么原因|原因"),
    "changes": (
        r"changed?s?|changing|history|over time|used to be|revis\w+|updated?|old|earlier|former|previous|original",
        "上一[个版]|原先|变更|变化|改过|[修更]改|改的|变过|调整过|历史|以前|之前|原来|历次",
    ),
    "list": (
        r"list|what(?:'s| has| had)? happened|what(?:'s| is| was| went) wrong|history|show(?: me)?(?= all| every)"
        r"|recent(?:ly)?|lately|anything"
        rf"|(?:what|which|any)(?= (?:\w+ )?{_RECORDS}\b)|what (?:has been|did we) (?:done|do)",
        "列出|列一下|哪些|发生了?过?什么|出[了过]什么|历史|记录|最近|近期|做[了过]什么|怎么了",
    ),
    "when": (
        r"when(?:'?s)?|what date|which (?:date|day)|ever|who",
        "什么时候|何时|哪一?天|有没有|是否|过吗|过没有?|谁",
    ),
    "who": (r"who", "谁"),
    "unfinished": (
        r"still open|outstanding|unfinished|unresolved|(?:not|n't)(?: yet)?(?: been)? (?:closed|finished|completed)",
        "[还尚仍]?(?:没有?|未)(?:关闭|完成|结案|解决|处理完)",
    ),
    "lasting": (r"how long (?:do|does|did)(?=.* last\W*(?:on §)?\W*$)", "能用多久|寿命"),
    "assets": (
        r"how many(?= ¤(?! (?:faults?|failures?|breakdowns?|problems?)))|number of(?= ¤\W*$)",
        "(?:多少|几)台|(?:多少|几)个(?=¤)",
    ),
    "define": (
        r"what(?:'s|s| is| are)|what does(?=.* mean)|meaning of|define|explain|describe|tell me about",
        "什么是|是什么|什么意思|介绍|解释|含义|定义",
    ),
    "standard": (
        r"standards?|spec(?:ification)?s?|set ?points?|targets?|nominal|settings?|parameters?|params"
        r"|(?:supposed|meant) to(?: be)?|(?:normal|operating|rated)(?= [a-z])|should(?=.* (?:be|run|sit)\b)",
        "标准值?|规格|设定值?|目标值|额定|参数|规定|应?该是|正常(?=应?该|是多少)|(?:正常|运行|工作)(?=压力|温度|功率|流量|转速)",
    ),
    "reading": (r"readings?|measured|actual", "读数|实测|实际"),
    "before": (
        r"(?:the (?:one|time) )?(?:before|prior to) (?:that|then|this)|^(?:and )?before\W*$",
        "再[上前]一?次|[那这再]之前|再往前|上上次",
    ),
    "fleet": _FLEET,
    "everything": (rf"{_FLEET[0]}|overall|in total|altogether|we|our", f"{_FLEET[1]}|我们"),
    "records": (_RECORDS, "工单|记录|报修"),
    "elliptical": (r"^\W*(?:and|what about|how about|same for|now)(?: for| on)?", r"^\W*那么?|呢\W*$"),
    "that": (r"that(?: one)?|this(?! ¤| lot| batch)|those|these|them", "[这那](?:个|种|次|些|类)(?!¤)|同样|类似"),
    "it": (r"it|its|it's|(?:this|that|the same|the) ¤", "它|[这那该][台个]?¤|[这那]台"),
    "batch": (r"(?:this|that|the) (?:lot|batch)", r"[这那该本]一?个?批次?(?: ?lot|货|片子)?|[这那该]个? ?lot"),
}
_TIME_UNITS = {"年": "year", "月": "month", "季度": "quarter", "annual": "year", "天": "day", "周": "week"}
_RECORD = _RECORDS.replace(" ", r"\ ")
_UNIT = r"(?:year|month|quarter|week)(?=s?\b)"
_BY = re.compile(
    rf"""\b(?P<each>by|per|(?:for\ |in\ )?each|every)\ (?P<a>{ASSET}|[a-z]+(?:\ type\b)?)
    | \b(?P<b>year|month|quarter|week|annual)ly\b | \bfirst\ (?P<g>year|month)\b
    | \b(?:which|what)\ (?:(?:one|two|three|four|five|ten|\d+)\ )?(?:of\ (?:the|our)\ )?
        (?P<c>{ASSET}|{_UNIT})s?(?![a-z])
    | \b(?:which\ (?:[a-z]+\ )?|top\ (?:\w+\ )?|rank\ (?:the\ |all\ )?)(?P<d>{ASSET})
    | (?:每一?|按|各|逐|哪一?)[个台]?(?P<e>{ASSET}|年|月|季度|周)份? | (?P<f>哪一?台|每台)
    | (?:(?<!lat)est|expensive|costly|worst|reliable|top\ \w+)\ (?P<k>{ASSET}|{_UNIT})(?!\ (?:job|order|repair))
    | \bwhich\ (?!(?:was|were|is|are|has|had|of|one|repair|{_RECORD})\b)(?=(?P<i>[a-z]+))
    | (?:按|各|哪一?[个种类位])\ ?(?=(?P<j>[a-z]+|\w\w))""",
    re.VERBOSE,
)
_TOP = re.compile(
    r"\b(?:top|last|latest|first|the|which) (\d{1,2}|two|three|four|five|ten)\b(?! ?(?:way|inch))"
    r"|\b(\d{1,2}|two|three|four|five|ten)(?= (?:most|least|worst|[a-z]{3,}est)\b)"
    r"|(?:前|最近)(\d{1,2}|[两三四五十])[名个条次]?"
)
_SMALL = {"two": 2, "three": 3, "four": 4, "five": 5, "ten": 10, "两": 2, "三": 3, "四": 4, "五": 5, "十": 10}
_BOUND = re.compile(
    r"(?:\b(?:(?P<above>over|above|more than|greater than|longer than|exceed(?:ing|ed)?)|(?P<from>at least)"
    r"|(?P<below>under|below|less than))|(?P<above_zh>超过|大于|高于|>)|(?P<below_zh>低于|小于|不到|<))"
    r" ?[$¥€£]?(?P<number>\d[\d,]{0,18}(?:\.\d+)?) ?(?P<times>k\b|万)?"
)


_ANCHOR = re.compile(
    r"(?<!long )(?<!days )(?<!been )(?<!time )\b(?P<side>since|(?:after|before)(?=.* (?:last|was|were)\b)) "
    r"(?!th(?:at|en|is)\b)(?P<event>[^,?]+)"
    r"|(?:自从?|(?=上一?次|最近一次))(?P<event_zh>[^,?。]{1,30}?)(?P<side_zh>以来|[之以]?后|[之以]前)"
)
_TIME_DOWN = re.compile(
    r"\b((?:how long|hours|minutes|how much time)\b[^,?]{0,40}?) (?:down|offline|out of service|los[et])\b"
)
_RENEWED = re.compile(
    r"\b(?:(?:get|gets|got|given?|have|had|needs?|needed|put|receive[ds]?|many) (?:an? )?new"
    r"|(?:go|goes|gone|went|been) through|put(?: in| on)? an?(?: new)?(?! (?:order|job|ticket|request)))\b"
)
_TURNS_TO = re.compile(
    r"(?:(?:ok|now|let's|please)\W+)*(?:(?:switch|change|move|go)(?: back| over| on)? to|look at|back to) §\W*"
    r"|(?:那|现在|请|再)*(?:切?换[成到]?|转到|回到|看[看下]|看一下) ?§\W*"
)
_HOW_HOT = re.compile(r"\bhow (?:hot|warm|cold)\b")
_COMES_TO = re.compile(r"^(what (?:did|do|does)\b.{0,80}) (?:come|add up|amount) to\b")
_TURNS_FIRST = re.compile(r"^(?:那|现在|请|再)*(?:切?换[成到]|转到|回到) ?§(?= ?,)")
_STOPPED = re.compile(r"\bstop(?:s|ped)?(?= (?!working|during)[a-z]{3,}ing\b)")
_LOOK_UP = re.compile(r"^(?:(?:please|now|and|can you|could you|let's)\W+)*check(?= (?:the|its|§) )(?!.* for )")


def plainer(text: str) -> str:
    """The text with an idiom in the pack's words: to get a new one is to have it replaced."""
    text = NAME if _TURNS_TO.fullmatch(text) else _LOOK_UP.sub("show", text)
    text = _STOPPED.sub("not", _TURNS_FIRST.sub(NAME, text))
    text = _HOW_HOT.sub("what temperature", text)
    text = _COMES_TO.sub(r"\1 cost", text)
    renewed = _RENEWED.sub(lambda match: "many replaced" if match[0].startswith("many") else "replaced", text)
    return _TIME_DOWN.sub(r"\1 downtime", renewed)


def anchor(text: str) -> tuple[tuple[str, str], tuple[int, int]] | None:
    """The side (`after` or `before`) and the event of "since the turbo was last replaced"."""
    match = _ANCHOR.search(text)
    if not match:
        return None
    side = "before" if (match["side"] or match["side_zh"]).endswith(("before", "前")) else "after"
    return (side, match["event"] or match["event_zh"]), match.span()


@cache
def _pattern(cue: str) -> re.Pattern[str]:
    english, chinese = _CUES[cue]
    return re.compile(rf"(?<![a-z0-9/-])(?:{english})(?![a-z0-9/-])|{chinese}")


def found(text: str) -> dict[str, list[tuple[int, int]]]:
    """Each cue that the text has, with its places."""
    return {cue: spans for cue in _CUES if (spans := [match.span() for match in _pattern(cue).finditer(text)])}


def grouping(text: str) -> tuple[str, bool, tuple[int, int]] | None:
    """What to group by (`asset`, a unit of time, or a word as written), whether each group is wanted, and the place."""
    for match in _BY.finditer(text):
        word = next(value for name, value in match.groupdict().items() if value and name != "each")
        word = "asset" if word == ASSET or match["f"] else _TIME_UNITS.get(word, word)
        span = match.span("k") if match["k"] else match.span()
        return word, bool(match["each"] or match["b"] or match[0][0] in "每按各逐"), span
    return None


def how_many(text: str) -> tuple[int, tuple[int, int]] | None:
    """The 5 of "top 5" and "the last five"."""
    match = _TOP.search(text)
    if not match:
        return None
    written = match[match.lastindex or 0]
    return _SMALL.get(written) or max(int(written), 1), match.span(1) if match[1] else match.span()


def bound(text: str) -> tuple[tuple[str, float], tuple[int, int]] | None:
    """The side and the number of "over 10,000"."""
    match = _BOUND.search(text)
    if not match:
        return None
    side = "from" if match["from"] else "above" if match["above"] or match["above_zh"] else "below"
    return (side, float(match["number"].replace(",", "")) * {"k": 1e3, "万": 1e4}.get(match["times"], 1)), match.span()
