"""What a store would have kept active under another policy, worked out from its history."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import NamedTuple

import numpy as np

from passdown.memories.strength import LASTING, MINUTE, Decay, Policy, Signs, Weights, level, worth

MOST_STEPS = 64
"""Times in one stretch that the active set is chosen."""
_NO_WEIGHT = dict.fromkeys(asdict(Weights()), 0.0)
_UNITS = [Weights(**_NO_WEIGHT | {name: 1.0}) for name in _NO_WEIGHT]


class Spell(NamedTuple):
    """One memory between two events, during which its signs do not change."""

    memory: int
    signs: Signs
    first: int
    """The event that began it."""
    until: int
    """The event that ended it."""
    stands_for: float = 1.0
    """In a sample: how many memories it represents."""
    eligible: bool = True
    """False while it is dormant under any policy, as a merged repeat is."""
    precedence: float = 0.0
    """Added to the utility of what is pinned, current or open."""


class Use(NamedTuple):
    """A verified use."""

    seq: int
    at: int
    memory: int


class Trajectory(NamedTuple):
    """For each step: the uses that found their memory active, and the size of the active set."""

    found: list[int]
    active: list[float]


class Stretch:
    """Some consecutive uses, ready to be replayed under any policy.

    A step is a `maintain` and the uses up to the next. As in the store, what is written or used after a `maintain` is
    active until the next one. With few uses each has a step of its own.
    """

    def __init__(self, spells: Iterable[Spell], uses: Sequence[Use], capacity: int | None) -> None:
        every = -(-len(uses) // MOST_STEPS)
        steps = [uses[at : at + every] for at in range(0, len(uses), every)]
        self.capacity = capacity
        self.times, self.uses = [step[0].at for step in steps], [len(step) for step in steps]
        spells = [spell for spell in spells if spell.first < uses[-1].seq and spell.until >= uses[0].seq]
        spells.sort(key=lambda spell: -spell.memory)  # among equals, the newest is active
        starts = np.array([step[0].seq for step in steps])[:, None]
        first, until = (np.array([getattr(each, name) for each in spells]) for name in ("first", "until"))
        standing = (first < starts) & (starts <= until)
        signs = [spell.signs for spell in spells]
        self.categories = sorted({each.category for each in signs})
        self._category = np.array([self.categories.index(each.category) for each in signs], dtype=np.intp)
        # Worth is linear in the weights, and a level in the rate, so the store's own functions are called only here.
        still = Decay(Policy())
        self._parts = np.array([[worth(each, unit) for unit in _UNITS] for each in signs]).reshape(-1, len(_UNITS))
        self._peak = np.array([level(each._replace(category=LASTING), still) for each in signs])
        self._since = np.array([(each.since - self.times[0]) / MINUTE for each in signs])
        self._precedence = np.array([spell.precedence for spell in spells])
        self._lasting = np.array([each.category == LASTING for each in signs], dtype=bool)
        self._weight = np.array([spell.stands_for for spell in spells])
        self._eligible = standing & np.array([spell.eligible for spell in spells], dtype=bool)
        self.standing = float((standing @ self._weight).mean())
        """Memories that could have been active, on average."""

        of_memory: dict[int, list[int]] = {}
        for place, spell in enumerate(spells):
            of_memory.setdefault(spell.memory, []).append(place)
        self._fresh = np.zeros(len(steps), dtype=np.intp)
        asked = []
        for number, step in enumerate(steps):
            seen = set()
            for use in step:
                places = of_memory.get(use.memory, [])
                then = next((place for place in places if standing[number, place]), None)
                if then is None or use.memory in seen:
                    self._fresh[number] += 1
                else:
                    asked.append((number, then))
                seen.add(use.memory)
        self._asked = np.array(asked, dtype=np.intp).reshape(-1, 2).T

    def replay(self, policy: Policy) -> Trajectory:
        active = self._active(policy)
        steps, spells = self._asked
        found = self._fresh + np.bincount(steps[active[steps, spells]], minlength=len(self.times))
        return Trajectory(found.tolist(), (active @ self._weight).round(1).tolist())

    def _active(self, policy: Policy) -> np.ndarray:
        """For each step and spell."""
        rates = np.array([policy.rate(category) for category in self.categories])[self._category]
        levels = self._peak + rates * self._since
        active: np.ndarray = np.zeros_like(self._eligible)
        worths = self._parts @ np.array(list(asdict(policy.weights).values())) + self._precedence
        least = math.log(policy.threshold) if policy.threshold else -math.inf
        for step, eligible in enumerate(self._eligible):
            strengths = levels - rates * ((self.times[step] - self.times[0]) / MINUTE)  # as logarithms
            if self.capacity is None:
                active[step] = eligible & (self._lasting | (strengths >= least))
                continue
            places = np.flatnonzero(eligible)
            order = -(worths + policy.weights.strength * strengths)[places]
            if len(places) > self.capacity:
                near = order <= np.partition(order, self.capacity - 1)[self.capacity - 1]
                places, order = places[near], order[near]
            best = places[np.argsort(order, kind="stable")]
            active[step, best[np.cumsum(self._weight[best]) <= self.capacity]] = True
        return active
