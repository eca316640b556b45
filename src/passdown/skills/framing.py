"""The words that frame a request, and so say nothing of which skill it is for."""

import re

from passdown.text import analyzer
from passdown.text.folding import fold
from passdown.text.stopwords import CHINESE

ENGLISH = frozenset(
    map(
        analyzer.stem,
        """able also anything assist assistance app based best certain comprehensive currently detail find get give good
        great hello help hey hi include info information just kindly know let like look make need new particular plugin
        possible provide really regarding related relevant request show something specific tell thank thing tool try use
        user various want way""".split(),  # noqa: SIM905
    )
)
_CHINESE = "帮我 帮忙 麻烦 谢谢 我要 我想 查询 查看 查找 告诉 需要 提供 信息 相关".split()  # noqa: SIM905
_RUNS = re.compile("|".join(sorted([*CHINESE, *_CHINESE], key=len, reverse=True)))


def chinese(folded: str) -> set[int]:
    """The places of the characters that frame."""
    return {at for match in _RUNS.finditer(folded) for at in range(*match.span())}


def keywords(text: str) -> list[str]:
    """The other words, once each. Chinese has none, since only a dictionary could tell where its words end."""
    folded = fold(text)
    units = (unit for unit in analyzer.units(folded) if unit.kind == "word" and unit.term not in ENGLISH)
    return list(dict.fromkeys(folded[unit.start : unit.end] for unit in units))
