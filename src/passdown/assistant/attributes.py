"""Which of a subject's attributes some words mean, in whatever language and spelling each is stored."""

from collections.abc import Iterable
from typing import NamedTuple

from passdown.assistant.lexicon import Lexicon
from passdown.assistant.topic import Topic
from passdown.text.quantities import unit_named

_STANDARD = "standard spec specification setpoint target nominal value 标准 值 设定 规格 目标"


class Meant(NamedTuple):
    attributes: list[str]
    unexplained: frozenset[str]
    """The topic's words that are in the name of none of them."""


def meant(attributes: Iterable[str], words: str, topic: Topic, lexicon: Lexicon) -> Meant:
    """The attributes that the words name in full; else those whose names hold the whole topic, as "power" is held."""
    asked, standard = lexicon.words(words), lexicon.words(_STANDARD)
    terms = [term for term in topic.terms if len(topic.terms) == 1 or not unit_named(term.written)]  # "in mTorr"
    wanted = frozenset(word for term in terms for word in lexicon.words(term.written)) - standard
    names = {each: lexicon.other_names(lexicon.words(each) - standard or lexicon.words(each)) for each in attributes}
    said = {each: frozenset().union(*(name for name in own if name <= asked)) for each, own in names.items()}
    full = [each for each, name in said.items() if name and not any(name < other for other in said.values())]
    unexplained = wanted.difference(*(said[each] for each in full))
    if full and not unexplained:
        return Meant(full, frozenset())
    asked_as = lexicon.other_names(wanted) if wanted else set()
    # A name of the pack's, such as "chamber pressure", does not make "chamber" a word for pressure.
    partial = [each for each in names if any(name <= lexicon.words(each) for name in asked_as)]
    return Meant(partial, frozenset()) if partial else Meant(full, unexplained)
