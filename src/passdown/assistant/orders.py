"""A work order's text as statements: what each says was wrong or was done, and to which part."""

import itertools
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from passdown.assistant.lexicon import ACTION, CODE, FAULT, MEASURE, SIDE, STOP, THING, TRAILING, WELL, Lexicon, Token
from passdown.text import clauses
from passdown.text.folding import fold

_HEADED = re.compile(r"([^\W\d][^:：\n\d]{0,29})[:：][ \t]*(?!\s*(?:none|nil|no|无|否)\W*$)(.*)", re.IGNORECASE)
_LONGEST = 20_000
"""Characters of an order that are read clause by clause."""
_MOST_JOINED = 80
_PREPOSITION = re.compile(
    "on|at|to|in|from|for|of|with|by|into|between|near|under|behind|above|below|inside|around|beside|after|before"
    "|during|because|due|when|while"
)
_CONJUNCTIONS = ("and", "&", "+", "以及")
_SEEKING = ("for", "whether", "if", "否", "无")
_PARTICIPLE = re.compile(r"[a-z]{3,}[^e]ed")
_PLURAL = re.compile(r"[a-rt-z]s$")
_PAUSE = re.compile(r"[(\[@>:~+-]")
_INTENDED = re.compile(
    r"(?:\b(?:will(?: be)?|(?:plan(?:ned)?|scheduled?|due) (?:to|for)(?: be)?|recommend(?:ed)?(?: to)?|await(?:ing)?)"
    r"|建议|计划|准备|待|拟|下次\w{0,6}) *$"
)
_NEEDED = re.compile(r"(?:\b(?:needs?(?: to(?: be)?)?|requires?|(?:to|should|must) be)|需要?) *$")
"""In the column of what was done, this says that it was not. Elsewhere it is how a job is asked for."""
_GAP = Token(",", STOP, "at", 0, 0, ",")
"""Stands between two clauses that are read as one, and ends a part's name as a preposition does."""


class Field(NamedTuple):
    header: str
    text: str


@dataclass(frozen=True, slots=True)
class Statement:
    tokens: tuple[Token, ...]
    text: str

    def has(self, *roles: str) -> bool:
        return any(token.role in roles for token in self.tokens)

    def part_of(self, at: int, lexicon: Lexicon) -> list[Token]:
        """The words that name the part which the action or fault at this place befell. The last says what it is."""
        before, after = self.tokens[:at], self.tokens[at + 1 :]
        # In "RH ENGINE - TURBO FAILED" the words before the dash only say where.
        starts = [n + 1 for n, token in enumerate(before) if token is _GAP]
        later = (first_name(before[start:], lexicon, direct=True) for start in reversed(starts))
        subject = next(filter(None, later), None) or first_name(before, lexicon)
        if subject and self.tokens[at].name == "will not" and self.tokens[at].written != "no":  # fan (not turning)
            return subject
        if after and after[0].word in lexicon.pieces and not self.tokens[at].written.endswith("ing"):
            return first_name(after, lexicon)  # motor blown hose
        if self.tokens[at].role == FAULT and before and before[-1].role in (THING, CODE, SIDE) and subject:
            is_a_piece = before[-1].word in lexicon.pieces - lexicon.assemblies  # hose LH valve o-ring blown
            placed = any(_PREPOSITION.fullmatch(token.written) for token in before)
            return [before[-1]] if is_a_piece and not placed and before[-1] not in subject else subject
        if len(after) > 2 and after[1].name == "damage" and after[0].role == THING and self.tokens[at].role == ACTION:
            after = after[2:] if first_name(after[2:], lexicon, direct=True) else after  # replace fire damaged cab
        if after and after[0].written in ("of", "to") and not subject:
            after = after[1:]
        return first_name(after, lexicon, direct=True) or subject

    def is_sought(self, at: int, lexicon: Lexicon) -> bool:
        """Whether the fault at this place was only looked for: "check for leaks", "leak test"."""
        following = self.tokens[at + 1 : at + 2]
        if following and following[0].name in lexicon.looking and not following[0].written.endswith("ed"):
            return True
        looks = [n for n, token in enumerate(self.tokens[:at]) if token.name in lexicon.looking]
        return bool(looks) and any(token.written in _SEEKING for token in self.tokens[looks[-1] : at])


def first_name(tokens: tuple[Token, ...], lexicon: Lexicon, *, direct: bool = False) -> list[Token]:
    """The first run of words that names a part. With `direct`, none if a preposition comes before it."""
    found: list[Token] = []
    for token, following in itertools.zip_longest(tokens, tokens[1:]):
        if found and following and following.role == THING and _says_what_for(token):  # track adjusting hose
            continue
        if token.word in lexicon.assemblies and found and found[-1].word in lexicon.pieces:  # cylinder boom
            break
        if found and _PARTICIPLE.fullmatch(token.written) and token.role == THING:  # cylinder scored
            break
        if token.role == THING and (len(token.written) > 1 or not token.written.isascii()):
            found.append(token)
            if _PLURAL.search(token.written) and token.word in lexicon.pieces:  # o-rings boom cylinder
                break
        elif token.written == "to" and found and found[-1].word in lexicon.assemblies:  # boom to bucket hose
            continue
        elif (found and not _is_inside_a_name(token, lexicon)) or (direct and _PREPOSITION.fullmatch(token.written)):
            break
    pieces = [at for at, token in enumerate(found[:-1]) if token.word in lexicon.pieces]
    return found[: pieces[0] + 1] if pieces and found[-1].word in lexicon.assemblies else found  # o-ring slew motor


def _says_what_for(token: Token) -> bool:
    plain = token.written.isascii() and not token.written.endswith("ed")
    return token.role == ACTION and plain and token.name not in ("replace", "repair", "fit", "remove")


def _is_inside_a_name(token: Token, lexicon: Lexicon) -> bool:
    """As in "pump 2 seal", "engine top hose", "motor contamination switch" and "泵的软管"."""
    if token.role == FAULT:
        return (
            token.written.isascii()
            and not token.written.endswith(("ing", "ed", "s", "n't"))
            and token.name != "will not"
        )
    return (
        token.written == "的"
        or token.word in lexicon.places
        or (token.role in (CODE, THING) and len(token.written) <= 2)
    )


def fields(text: str, lexicon: Lexicon) -> list[Field]:
    """The lines of an order, without the headers that an import puts before several columns."""
    lines = text[:_LONGEST].splitlines()
    headed = [_HEADED.fullmatch(line) for line in lines]
    if len(lines) == 1 and headed[0]:
        header = fold(headed[0][1])
        if len(header) > 20 or not any(word in header for word in (*lexicon.fix_headers, *lexicon.problem_headers)):
            headed = [None]
    return [Field(m[1], m[2]) if m else Field("", line) for line, m in zip(lines, headed, strict=True)]


def is_fix(field: Field, lexicon: Lexicon) -> bool:
    header = fold(field.header)
    return any(word in header for word in lexicon.fix_headers) and not any(
        header.endswith(word) for word in ("现象", "原因", "request")
    )


def statements(text: str, lexicon: Lexicon) -> tuple[Statement, ...]:
    """What an order affirms. A clause that cannot stand alone is read with its neighbour."""
    return _remembered(text, lexicon) if len(text) <= 300 else _statements(text, lexicon)


def denied(text: str, lexicon: Lexicon) -> list[Statement]:
    """The clauses of an order that deny something, whole."""
    found = clauses.split(text[:_LONGEST])
    return [Statement(tuple(lexicon.tokens(clause.text)), clause.text) for clause in found if clause.negated]


def _statements(text: str, lexicon: Lexicon) -> tuple[Statement, ...]:
    found: list[Statement] = []
    for field, clause in ((each, clause) for each in fields(text, lexicon) for clause in clauses.split(each.text)):
        own = _statement(clause, lexicon, of_a_fix=is_fix(field, lexicon))
        joinable = found and not clause.negated and len(found[-1].tokens) < _MOST_JOINED
        found[-1:] = _joined(found[-1], own, clause.joint, lexicon) if joinable else [*found[-1:], own]
    return tuple(statement for statement in found if statement.tokens)


_remembered = lru_cache(maxsize=20_000)(_statements)


def _statement(clause: clauses.Clause, lexicon: Lexicon, *, of_a_fix: bool) -> Statement:
    text, tokens = clause.affirmed, list[Token]()
    for token in lexicon.tokens(text):
        if tokens and tokens[-1].role == THING and _PAUSE.search(text, tokens[-1].end, token.start):
            tokens += [] if text[tokens[-1].end : token.start] == "-" else [_GAP]
        lead = text[max(token.start - 24, 0) : token.start] if token.role == ACTION else ""
        if lead and (_INTENDED.search(lead) or (of_a_fix and _NEEDED.search(lead))):
            tokens.append(token._replace(planned=True))
        else:
            tokens.append(token._replace(role=TRAILING) if token.role == MEASURE else token)
    return Statement(tuple(tokens), text)


def _joined(first: Statement, second: Statement, joint: str, lexicon: Lexicon) -> list[Statement]:
    """Two neighbouring clauses as one statement, or as two."""
    text, listed = f"{first.text} {second.text}", joint in _CONJUNCTIONS
    apart, flowing = (Statement((*first.tokens, *gap, *second.tokens), text) for gap in ((_GAP,), ()))
    verbs = [at for at, token in enumerate(first.tokens) if token.role in (ACTION, FAULT)]
    if first.has(WELL) or second.has(WELL):
        return [first, second]
    if not first.has(THING) and not second.has(ACTION, FAULT):  # CHANGEOUT - FRONT IDLER; replace LH and RH turbo
        return [flowing]
    if first.has(ACTION) and not first.has(THING, FAULT):  # changeout / rebuild engine
        return [flowing]
    if not second.has(THING):  # turbo failed, replaced
        return [apart]
    if second.has(ACTION, FAULT):
        if verbs or not first.tokens:
            return [first, second]
        if not listed:  # RH ENGINE - OIL LEAK
            return [apart]
        if second.tokens[-1].role in (ACTION, FAULT):  # bucket and boom leaking
            return [Statement((*first.tokens, second.tokens[-1]), text), second]
        return [first, second]
    if not verbs or any(_PREPOSITION.fullmatch(token.written) for token in first.tokens[verbs[-1] :]):
        return [apart]  # leaks on boom and bucket
    action = next((token for token in first.tokens if token.role == ACTION), None)
    says_where = second.has(SIDE) or (
        first.tokens[-1].word in lexicon.pieces and second.tokens[-1].word in lexicon.assemblies  # bolt / bucket
    )
    if action and action.name not in lexicon.looking and (listed or (joint in (",", "/") and not says_where)):
        shares_its_noun = _is_plural(second) and len(first_name(second.tokens, lexicon)) > 1 and not _is_plural(first)
        if shares_its_noun:  # replace boom and stick hoses
            return [flowing]
        return [first, Statement((action, *second.tokens), f"{action.written} {second.text}")]  # tooth & keeper
    return [first, second] if listed else [apart]


def _is_plural(statement: Statement) -> bool:
    things = [token for token in statement.tokens if token.role == THING]
    return bool(things) and things[-1].written.endswith("s")
