"""How a memory's strength fades and what keeping it active is worth: the policy, and pure functions of it."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import NamedTuple

from passdown import checks
from passdown.errors import InvalidInput

MINUTE = 60_000_000
DAY = 1440 * MINUTE
"""In the store's unit of time."""

CHATTER, GENERAL, LASTING = "chatter", "general", "lasting"
"""The categories that every pack has. Chatter fades at the chat rate, and what is lasting does not fade."""

REINFORCED = 0.6
"""A verified use closes this share of the gap to full strength, so one use clears any threshold of the controller."""
WEAKENED = 0.5
"""What is left of its strength after a memory did not help."""
_MOST_RECURRENCE = 6
"""More adds nothing, or a daily routine would outweigh any alarm."""
_FAINTEST = 1e-6
"""Strengths are compared by their logarithms, which an importance of 0 would not have."""


def number(value: object, what: str, least: float, most: float) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not least <= value <= most:
        raise InvalidInput(f"{what} must be a number from {least:g} to {most:g}; got {value!r:.60}")
    return float(value)


@dataclass(frozen=True, slots=True)
class Weights:
    """What counts towards utility. Chosen by `python -m benchmarks.metabolism DATA retention recurrence`."""

    importance: float = 1.0
    strength: float = 0.07
    """For each factor of e."""
    use: float = 0.33
    recurrence: float = 0.13
    covered: float = 1.0
    """Taken off when another memory says the same."""

    def __post_init__(self) -> None:
        for each in fields(self):
            number(getattr(self, each.name), f"the weight of {each.name}", 0, 100)


@dataclass(frozen=True, slots=True)
class Policy:
    """How fast memories fade, and which stay active."""

    chat_rate: float = 0.05
    """λ for chatter and working memory, per minute."""
    half_lives: Mapping[str, float] = field(default_factory=lambda: {GENERAL: 30.0}, hash=False)
    """In days, for each other category."""
    threshold: float = 0.15
    """Without a capacity, a memory that is weaker than this goes dormant."""
    weights: Weights = Weights()

    def __post_init__(self) -> None:
        number(self.chat_rate, "chat_rate", 1e-6, 10)
        number(self.threshold, "threshold", 0, 1)
        if not isinstance(self.weights, Weights):
            raise InvalidInput(f"weights must be a Weights, not {type(self.weights).__name__}")
        if not isinstance(self.half_lives, Mapping) or GENERAL not in self.half_lives:
            raise InvalidInput(f"half_lives must map categories, {GENERAL} among them, to days")
        for name, days in self.half_lives.items():
            if checks.name(name, "a category") in (CHATTER, LASTING):
                raise InvalidInput(f"{name} takes no half-life: chatter has chat_rate, and what is lasting never fades")
            number(days, f"the half-life of {name}, in days,", 1e-4, 1e6)
        object.__setattr__(self, "half_lives", dict(self.half_lives))

    def rate(self, category: str) -> float:
        """λ per minute. A category without a half-life of its own has the general one."""
        if category in (CHATTER, LASTING):
            return self.chat_rate if category == CHATTER else 0.0
        return math.log(2) / (self.half_lives.get(category, self.half_lives[GENERAL]) * 1440)


class Decay:
    """For each category, λ summed over time under successive policies, so that a change leaves the past as it was."""

    def __init__(self, first: Policy, changes: Iterable[tuple[int, Policy]] = ()) -> None:
        self._starts, self._policies = [0], [first]
        self._sums: dict[str, list[float]] = {}
        self._extend(changes)

    @property
    def policy(self) -> Policy:
        """The last one."""
        return self._policies[-1]

    @property
    def start(self) -> int:
        """Of the last policy."""
        return self._starts[-1]

    def then(self, changes: Iterable[tuple[int, Policy]]) -> "Decay":
        """With more policies, each from its start."""
        later = Decay(self.policy)
        later._starts, later._policies, later._sums = list(self._starts), list(self._policies), dict(self._sums)
        later._extend(changes)
        return later

    def _extend(self, changes: Iterable[tuple[int, Policy]]) -> None:
        for start, policy in changes:
            self._policies.append(policy)
            self._starts.append(max(start, self._starts[-1]))  # a clock that was set back does not reorder them

    def reading(self, category: str, moment: int) -> float:
        """The sum up to a moment. Only the difference between two readings means anything."""
        starts, policies = self._starts, self._policies
        place, sums = max(bisect_right(starts, moment) - 1, 0), self._sums.get(category, [0.0])
        if len(sums) <= place:
            sums = list(sums)  # another thread may be reading it
            for at in range(len(sums), place + 1):
                sums.append(sums[-1] + policies[at - 1].rate(category) * (starts[at] - starts[at - 1]) / MINUTE)
            self._sums[category] = sums
        return sums[place] + policies[place].rate(category) * (moment - starts[place]) / MINUTE


class Signs(NamedTuple):
    """All that a memory's strength and utility depend on."""

    category: str
    importance: float
    since: int
    """When its age starts: its `at`, or its last verified use."""
    uses: int = 0
    doubts: int = 0
    """How often it has not helped since it last did."""
    recurrence: float = 0.0
    """How many other memories told of the same thing. One that is only alike counts in part."""
    covered: float = 0.0
    """From 0 to 1: how far another memory stands in for it."""


def used(signs: Signs, moment: int, *, useful: bool) -> Signs:
    """After feedback. What has proved useful is no longer chatter."""
    if not useful:
        return signs._replace(doubts=signs.doubts + 1)
    category = GENERAL if signs.category == CHATTER else signs.category
    return signs._replace(category=category, since=max(signs.since, moment), uses=signs.uses + 1, doubts=0)


def peak(signs: Signs) -> float:
    """Its strength at age 0: its importance, as feedback has moved it."""
    reinforced = 1 - (1 - signs.importance) * (1 - REINFORCED) ** signs.uses if signs.uses else signs.importance
    return reinforced * WEAKENED**signs.doubts


def strength(signs: Signs, decay: Decay, moment: int) -> float:
    """importance x exp(-λ x age), with λ as it was at each time."""
    faded = decay.reading(signs.category, moment) - decay.reading(signs.category, signs.since)
    return peak(signs) * math.exp(-max(faded, 0.0))


def level(signs: Signs, decay: Decay) -> float:
    """The logarithm of its strength, plus its category's reading. Time does not change it, so it can be indexed."""
    return math.log(max(peak(signs), _FAINTEST)) + decay.reading(signs.category, signs.since)


def worth(signs: Signs, weights: Weights) -> float:
    """The part of its utility that does not fade."""
    return (
        weights.importance * signs.importance
        + weights.use * (math.log1p(signs.uses) - signs.doubts)
        + weights.recurrence * math.log1p(min(signs.recurrence, _MOST_RECURRENCE))
        - weights.covered * signs.covered
    )


def utility(signs: Signs, decay: Decay, moment: int) -> float:
    """Under a capacity, the memories with most of this are active. Within a category, time keeps their order."""
    weights = decay.policy.weights
    return worth(signs, weights) + weights.strength * (level(signs, decay) - decay.reading(signs.category, moment))
