"""Moving a policy toward the candidates that beat their group, and judging the result on a later stretch."""

import math
import random
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from passdown.memories.strength import Policy
from passdown.metabolism.control.regulation import REGRET_BAND, SIZE_BAND, THRESHOLD
from passdown.metabolism.control.values import Values, values_of, with_values

if TYPE_CHECKING:
    from passdown.metabolism.control.replay import Stretch, Trajectory

SIZE_COST = 0.2
"""The share of uses found that is worth an active set of the whole store, or of the target size if that is less."""
_SPREAD, _NARROWING, _FURTHEST = 0.9, 0.88, math.log(16)
"""Candidates differ from their centre by factors of e to this, less in each group, and from the start by at most 16."""
_EARNS_ITS_CHANGE = 0.001
_LEAST_GAIN, _SURE = 0.002, 1.645
"""A win is this much reward, and this many standard errors."""
_BOUNDS = {"threshold": THRESHOLD.easy, "half_lives": (0.01, 36_500.0), "weights": (0.0, 100.0)}


@dataclass(frozen=True, slots=True)
class Score:
    reward: float
    found: float
    """The share of verified uses whose memory was active."""
    active: float
    """The mean size of the active set."""


def score(stretch: "Stretch", path: "Trajectory", target: int) -> Score:
    uses = sum(stretch.uses)
    active = sum(size * count for size, count in zip(path.active, stretch.uses, strict=True)) / uses
    return Score(
        round(sum(_gains(stretch, path, target)) / uses, 5), round(sum(path.found) / uses, 4), round(active, 1)
    )


def learn(
    stretch: "Stretch", start: Policy, free: Sequence[str], target: int, *, groups: int, size: int, seed: int
) -> tuple[dict[str, float], list[dict[str, Any]]]:
    """The values that did better than `start`, and every group's candidates with their trajectories."""
    chance, first = random.Random(seed), values_of(start)

    def valued(shifts: Sequence[float]) -> dict[str, float]:
        return {name: _shifted(name, first[name], shift) for name, shift in zip(free, shifts, strict=True)}

    def reward(values: Values) -> float:
        return score(stretch, stretch.replay(with_values(start, values)), target).reward

    centre, tried = [0.0] * len(free), []
    for number in range(groups if free else 0):
        noise = [[chance.gauss(0, _SPREAD * _NARROWING**number) for _ in free] for _ in range((size + 1) // 2)]
        # In mirrored pairs, so that a value which makes no difference does not drift.
        group = [
            [max(-_FURTHEST, min(at + sign * by, _FURTHEST)) for at, by in zip(centre, each, strict=True)]
            for each in noise
            for sign in (1, -1)
        ][:size]
        paths = [stretch.replay(with_values(start, valued(shifts))) for shifts in group]
        rewards = [score(stretch, path, target).reward for path in paths]
        ahead = advantages(rewards)
        if pull := [max(each, 0.0) for each in ahead if any(ahead)]:
            centre = [statistics.fmean(column, pull) for column in zip(*group, strict=True)]
        candidates = [
            {"policy": first | valued(shifts), "reward": got, "advantage": round(lead, 4), **path._asdict()}
            for shifts, path, got, lead in zip(group, paths, rewards, ahead, strict=True)
        ]
        steps = {"at": [at // 1_000_000 for at in stretch.times], "uses": stretch.uses}
        tried.append({"mean_reward": round(statistics.fmean(rewards), 5), **steps, "candidates": candidates})
    kept = {name: value for name, value in valued(centre).items() if value != first[name]}
    best = reward(kept)
    for name in list(kept):
        without = {other: value for other, value in kept.items() if other != name}
        if (got := reward(without)) > best - _EARNS_ITS_CHANGE:
            kept, best = without, max(best, got)
    return kept if best > reward({}) else {}, tried


def advantages(rewards: Sequence[float]) -> list[float]:
    """Each reward's lead over the group's mean, in the group's standard deviations."""
    mean, spread = statistics.fmean(rewards), statistics.pstdev(rewards)
    return [(reward - mean) / spread if spread else 0.0 for reward in rewards]


def trial(
    stretch: "Stretch", policy: Policy, values: Values, target: int, *, guarded: bool
) -> tuple[bool, str, Score, Score]:
    """Whether the values win and why, with the scores without and with them.

    While the controller has it `guarded`, a policy that it would have to work against does not win.
    """
    holder, challenger = stretch.replay(policy), stretch.replay(with_values(policy, values))
    before, after = score(stretch, holder, target), score(stretch, challenger, target)
    result = f"reward {before.reward:.3f} -> {after.reward:.3f} on {sum(stretch.uses):,} later uses"
    objections = [
        (not values, "no candidate beat the policy in force on the earlier uses"),
        (not _wins(stretch, challenger, holder, target), f"{result} is no clear win"),
        (guarded and after.found < min(before.found, 1 - REGRET_BAND[1]), f"{result}, but with too much regret"),
        (guarded and after.active > max(before.active, target * SIZE_BAND), f"{result}, but with too many active"),
    ]
    objection = next((text for stands, text in objections if stands), None)
    return objection is None, objection or result, before, after


def _wins(stretch: "Stretch", challenger: "Trajectory", holder: "Trajectory", target: int) -> bool:
    """Whether it is ahead by more than chance explains, the two being compared step by step."""
    leads = [a - b for a, b in zip(_gains(stretch, challenger, target), _gains(stretch, holder, target), strict=True)]
    error = statistics.stdev(leads) * math.sqrt(len(leads))
    return sum(leads) > max(_LEAST_GAIN * sum(stretch.uses), _SURE * error)


def _gains(stretch: "Stretch", path: "Trajectory", target: int) -> list[float]:
    cost = SIZE_COST / max(min(stretch.capacity or target, stretch.standing), 1)
    return [found - cost * size * uses for found, size, uses in zip(*path, stretch.uses, strict=True)]


def _shifted(name: str, value: float, shift: float) -> float:
    least, most = _BOUNDS[name.partition(".")[0]]
    return float(f"{min(max(value * math.exp(shift), least), most):.3g}") if shift else value
