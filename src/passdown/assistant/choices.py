"""Reading "X or Y" in a question: which words belong to each choice, and which to both."""

import itertools
import re
from collections.abc import Sequence

from passdown.assistant.lexicon import ACTION, FAULT, THING, Lexicon, Token

_OR = re.compile(r"(?:\bor\b|或者?|还是)\s*(?P<article>(?:(?:an?|the|its|any|on|in|at)\s+)*)$")
_WORDING = re.compile(r"\b(?:or|an?|the|its|any|on|in|at)\b|或者?|还是")
_VERBS = (ACTION, FAULT)
_MOST_ORS = 3


def are_choices(folded: str, left: Token, right: Token) -> bool:
    """Whether "or" stands between two words, or the comma of a list that ends in one."""
    gap = folded[left.end : right.start]
    listed = left.role == right.role and gap.strip() in (",", "、")
    if listed:
        return bool(re.match(r"[\w ,、-]*?(?:\bor\b|或)", folded[right.start :]))
    return bool(_OR.search(gap)) and not re.search(r"\w", _WORDING.sub("", gap))


def split(tokens: Sequence[Token], folded: str, lexicon: Lexicon) -> list[list[Token]]:
    """The words of each choice. Empty if there is no choice, or only one between single words."""
    ors = [at for at in range(1, len(tokens)) if are_choices(folded, tokens[at - 1], tokens[at])]
    for at in ors if len(ors) <= _MOST_ORS else ():
        if _is_whole(tokens[:at], lexicon) and _is_whole(tokens[at:], lexicon):  # boom cracks or bucket leaks
            return [list(tokens[:at]), list(tokens[at:])]
        start = at - len(_phrase(tokens[:at][::-1], folded))
        end = at + len(_phrase(tokens[at:], folded))
        left, right = list(tokens[start:at]), list(tokens[at:end])
        article = bool((match := _OR.search(folded, left[-1].end, right[0].start)) and match["article"])
        if not _is_of_words(left, right, lexicon, article=article):
            own = [_with_verbs(left, right), _with_verbs(right, left)]
            own += _with_noun(left, right, lexicon, article=article)
            return [[*tokens[:start], *each, *tokens[end:]] for each in own]
    return []


def _phrase(tokens: Sequence[Token], folded: str) -> list[Token]:
    """The first of these words, with those that follow it without a break."""
    found = [tokens[0]]
    for one, other in itertools.pairwise(tokens):
        if folded[min(one.end, other.end) : max(one.start, other.start)].strip(" -的"):
            break
        found.append(other)
    return found


def _is_whole(tokens: Sequence[Token], lexicon: Lexicon) -> bool:
    has_part = any(token.role == THING and token.word not in lexicon.media for token in tokens)
    return has_part and any(token.role in _VERBS for token in tokens)


def _is_of_words(left: list[Token], right: list[Token], lexicon: Lexicon, *, article: bool) -> bool:
    """Whether only the two words beside "or" differ: "left or right engine", "fuel or water pump"."""
    one, other = left[-1], right[0]
    before, after = ([token for token in side if token.role == THING] for side in (left, right))
    if one.role != other.role:
        return False
    if one.role in _VERBS:  # but not "oil leaks or cracks", nor "a leak or a burst hose"
        return not (any(token.word in lexicon.media for token in before) or (article and after))
    if one.role != THING or len(before) == len(after) == 1:
        return True
    alike = (one.word in lexicon.media) == (other.word in lexicon.media)
    shares = one.word in lexicon.media or (after[-1].word in lexicon.pieces and one.word not in lexicon.pieces)
    return len(before) == 1 and alike and shares and not article


def _with_verbs(own: list[Token], other: list[Token]) -> list[Token]:
    if any(token.role in _VERBS for token in own):
        return own
    return sorted([*own, *(token for token in other if token.role in _VERBS)], key=lambda token: token.start)


def _with_noun(left: list[Token], right: list[Token], lexicon: Lexicon, *, article: bool) -> list[list[Token]]:
    """Grammar cannot tell "slew or travel motor" from "alternator or starter motor", so both readings count."""
    before, after = ([token for token in side if token.role == THING] for side in (left, right))
    shares = len(before) == 1 < len(after) and left[-1].role == right[0].role == THING and not article
    alike = (left[-1].word in lexicon.media) == (right[0].word in lexicon.media)
    return [[*left, *right[1:]]] if shares and alike else []
