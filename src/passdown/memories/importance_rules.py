"""A pack's [importance] and [fading] tables, checked and ready to use."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Set
from typing import Any, NamedTuple

from passdown.errors import InvalidInput
from passdown.memories.strength import Policy, Weights, number
from passdown.packs import Pack, load
from passdown.text.vocabulary import Form, form_of

_NUMBERS = (
    "base",
    "novelty",
    "answer",
    "question",
    "small_talk",
    "entity",
    "knowledge",
    "hearsay",
    "substance",
    "chatter",
)
_RULE_KEYS = ("add", "why", "category", "kinds", "categories", "words", "patterns")


class Words:
    """Named lists of words and phrases, found among a text's index terms."""

    def __init__(self, lists: Mapping[str, Iterable[Form]]) -> None:
        self._by_first: dict[str, list[tuple[Form, str]]] = defaultdict(list)
        for name, forms in lists.items():
            for form in filter(None, forms):
                self._by_first[form[0]].append((form, name))

    def found(self, terms: Set[str]) -> list[tuple[Form, str]]:
        listed = (each for term in self._by_first.keys() & terms for each in self._by_first[term])
        return [(form, name) for form, name in listed if all(term in terms for term in form)]


class Rule(NamedTuple):
    add: float
    why: str
    category: str | None
    kinds: frozenset[str]
    lists: frozenset[str]
    """Names in `Rules.words`."""
    pattern: re.Pattern[str] | None


class Rules:
    def __init__(self, pack: Pack) -> None:
        # A pack that extends nothing, or was copied before these tables existed, has the general pack's.
        self.tables = {name: {**load("general").table(name), **pack.table(name)} for name in ("importance", "fading")}
        self._pack, self._lists = pack, dict[str, list[Form]]()
        try:
            self._read(self.tables["importance"], self.tables["fading"])
        except InvalidInput as error:
            raise InvalidInput(f"pack {pack.name}: {error}") from None

    def _read(self, importance: Mapping[str, Any], fading: Mapping[str, Any]) -> None:
        _only(importance, (*_NUMBERS, "listener", "pleasantries", "innocent", "signs", "rules"), "importance")
        _only(fading, ("chat_rate", "threshold", "half_lives", "categories", "weights"), "fading")
        self.weight = {name: number(importance[name], f"importance.{name}", -1, 1) for name in _NUMBERS}
        self.listener = _pattern(importance["listener"], "importance.listener")
        self.pleasantries, self.innocent = (
            frozenset(term for word in _strings(importance[name], f"importance.{name}") for term in form_of(word))
            for name in ("pleasantries", "innocent")
        )
        self.categories = tuple(_table(fading["categories"], "fading.categories"))
        for name, words in fading["categories"].items():
            self._lists[name] = self._forms(_strings(words, f"fading.categories.{name}"))
        self.signs, self.rules = (
            [self._rule(rule, f"importance.{part}.{name}") for name, rule in _table(importance[part], part).items()]
            for part in ("signs", "rules")
        )
        self.words = Words(self._lists)
        usual = load("general").table("fading")["half_lives"]
        half_lives = {**usual, **_table(fading["half_lives"], "fading.half_lives")}
        weights = _only(fading.get("weights", {}), Weights.__match_args__, "fading.weights")
        self.policy = Policy(
            fading["chat_rate"],
            dict.fromkeys(self.categories, half_lives["general"]) | half_lives,
            fading["threshold"],
            Weights(**weights),
        )

    def _rule(self, given: object, where: str) -> Rule:
        rule = _only(given, _RULE_KEYS, where)
        kinds, categories, words = (_strings(rule.get(k, []), f"{where}.{k}") for k in ("kinds", "categories", "words"))
        if unknown := set(categories) - set(self.categories):
            raise InvalidInput(f"{where}.categories names {min(unknown)}, which is not in fading.categories")
        self._lists[where] = self._forms(words)
        return Rule(
            number(rule.get("add"), f"{where}.add", -1, 1),
            str(rule.get("why", where.rpartition(".")[2])),
            str(rule["category"]) if "category" in rule else None,
            frozenset(kinds),
            frozenset([where, *categories]),
            _pattern(rule.get("patterns", []), f"{where}.patterns"),
        )

    def _forms(self, words: Iterable[str]) -> list[Form]:
        """Each word, with the pack's synonyms of it."""
        forms: list[Form] = []
        for word in words:
            concepts = self._pack.vocabulary.concepts(word)
            forms += concepts[0].forms if len(concepts) == 1 and concepts[0].kind == "phrase" else [form_of(word)]
        return list(dict.fromkeys(forms))


def _table(value: object, where: str) -> Mapping[str, Any]:
    if not isinstance(value, dict):
        raise InvalidInput(f"{where} must be a table")
    return value


def _only(value: object, keys: tuple[str, ...], where: str) -> Mapping[str, Any]:
    table = _table(value, where)
    if unknown := table.keys() - set(keys):
        raise InvalidInput(f"{where} has no {min(unknown)}; it has {', '.join(keys)}")
    return table


def _strings(value: object, where: str) -> list[str]:
    if not isinstance(value, list) or not all(isinstance(each, str) for each in value):
        raise InvalidInput(f"{where} must be a list of strings")
    return value


def _pattern(value: object, where: str) -> re.Pattern[str] | None:
    either = "|".join(f"(?:{each})" for each in _strings(value, where))
    try:
        # With ASCII, a word ends where Chinese starts.
        return re.compile(either, re.IGNORECASE | re.ASCII) if either else None
    except re.error as error:
        raise InvalidInput(f"{where} has a pattern that is not valid: {error}") from None
