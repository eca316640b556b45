"""The controller's decisions, as pure functions: from rounds to signals, and from signals to adjustments."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

EVERY, WINDOW = 5, 20
"""Rounds between decisions, and rounds that one decision looks back on."""
TARGET = 5000
"""Active memories to aim for, unless a person says otherwise."""

_BAND = (0.15, 0.30)
"""Mean strength of working memory that calls for no change."""
_GAIN = 0.02
_CHURN, _WORTHY, _RELIEF = 0.40, 0.50, 0.002
"""With more than this share fading each round, and more than this share of them worth keeping, λ drops by this."""
SIZE_BAND = 1.25
"""The active set may be this many times its target, or its target this many times the set."""
_FULL_STEP_AT = 2.0
_RAISE, _LOWER = 0.02, 0.01
REGRET_BAND = (0.10, 0.15)
_SURE = 2.0
"""Standard errors by which regret must pass its band: a window holds only a handful of uses."""
_FEW_USES, _FEW_HITS = 3, 0.20
_UNGUARDED = 0.25
"""The highest that the threshold is raised with too few uses to show regret: above it, plain notes start dormant."""
_FORGIVEN = 0.0005
"""How far the ceiling that regret left rises at each later decision. Without one, size and regret take turns."""
_PULL = 0.25


@dataclass(frozen=True, slots=True)
class Knob:
    """A value that the controller turns.

    Between `easy` bounds it integrates freely. Beyond them a spring pulls back, so an error that the knob cannot
    remove brings it to rest short of its clamp, from where it can come back at once.
    """

    name: str
    clamp: tuple[float, float]
    easy: tuple[float, float]
    least_step: float
    """Where the spring acts, a smaller step is noise."""

    def turned(self, value: float, step: float, reason: str) -> "Adjustment | None":
        if beyond := value - _within(value, self.easy):
            pushed, step = step, step - _PULL * beyond
            if abs(step) < self.least_step and self.clamp[0] < value < self.clamp[1]:
                return None
            if step * pushed <= 0:
                reason = f"nothing calls for a value as {'high' if beyond > 0 else 'low'} as {value:.4f}"
        after = round(_within(value + step, self.clamp), 4)
        return Adjustment(self.name, value, after, reason) if step and after != round(value, 4) else None


CHAT_RATE = Knob("chat_rate", clamp=(0.01, 0.30), easy=(0.03, 0.10), least_step=0.003)
THRESHOLD = Knob("threshold", clamp=(0.05, 0.60), easy=(0.10, 0.40), least_step=0.005)


class Sample(NamedTuple):
    """What one round showed, or the sum of several."""

    cited: int = 0
    held: int = 0
    """Messages in working memory after the tick."""
    strength: float = 0.0
    """Their total."""
    faded: int = 0
    """Messages that fell below the threshold."""
    left: int = 0
    """Messages that left for any reason."""
    folded: int = 0
    uses: int = 0
    """Verified uses since the round before."""
    woken: int = 0
    """Those of them that had to wake a dormant memory."""
    spoken: int = 1
    """0 for a cycle of maintenance that stands in for a round."""


NOTHING = Sample(spoken=0)


@dataclass(frozen=True, slots=True)
class Signals:
    """A window of rounds. A rate is None when there was nothing to take a share of."""

    hit_rate: float | None = None
    """Rounds that cited a memory or a fact."""
    eviction_rate: float | None = None
    """Of the messages that a tick recomputed, those that had fallen below the threshold."""
    consolidation_rate: float | None = None
    """Of the messages that left working memory, those folded into a summary."""
    mean_strength: float | None = None
    """Of working memory."""
    active: int = 0
    """Memories that are active in the store."""
    regret: float | None = None
    """Verified uses that had to wake a dormant memory."""
    uses: int = 0

    @property
    def regretful(self) -> bool:
        """Whether regret is above its band by more than chance explains."""
        limit = REGRET_BAND[1]
        margin = _SURE * math.sqrt(limit * (1 - limit) / max(self.uses, 1))
        return self.uses >= _FEW_USES and (self.regret or 0) > limit + margin


@dataclass(frozen=True, slots=True)
class Adjustment:
    name: str
    before: float
    after: float
    reason: str

    def __str__(self) -> str:
        return f"{self.name} {self.before:.4f} -> {self.after:.4f}: {self.reason}"


def summed(samples: Sequence[Sample]) -> Sample:
    return Sample(*map(sum, zip(NOTHING, *samples, strict=True)))


def signals_of(window: Sequence[Sample], active: int) -> Signals:
    total = summed(window)
    return Signals(
        hit_rate=_share(total.cited, total.spoken),
        eviction_rate=_share(total.faded, total.held + total.left),
        consolidation_rate=_share(total.folded, total.left),
        mean_strength=_share(total.strength, total.held),
        active=active,
        regret=_share(total.woken, total.uses),
        uses=total.uses,
    )


def chat_rate(signals: Signals, rate: float, threshold: float = _BAND[0]) -> Adjustment | None:
    """The working-memory loop: how fast chat fades, a minute."""
    # Nothing weaker than the threshold is held, so a higher one lifts the mean whatever the rate is.
    low, high = _BAND[0], _BAND[1] + max(threshold - _BAND[0], 0)
    mean, evicted, folded = signals.mean_strength, signals.eviction_rate or 0, signals.consolidation_rate or 0
    if evicted > _CHURN and folded > _WORTHY:
        reason = f"{evicted:.0%} of working memory fades in a round, and {folded:.0%} of what leaves is worth keeping"
        return CHAT_RATE.turned(rate, -_RELIEF, reason)
    if mean is None or (mean > high and signals.regretful):
        return CHAT_RATE.turned(rate, 0.0, "")
    error = mean - _within(mean, (low, high))
    reason = f"mean strength {mean:.3f} is {'above' if error > 0 else 'below'} the band {low:.2f}-{high:.2f}"
    return CHAT_RATE.turned(rate, _GAIN * error, reason)


def threshold(
    signals: Signals, value: float, *, resting: float, target: int, ceiling: float = THRESHOLD.clamp[1]
) -> Adjustment | None:
    """The size loop. A higher threshold evicts more. `resting` is what the pack, a person or the tuner chose."""
    size, regret, resting = signals.active / target, signals.regret or 0, _within(resting, THRESHOLD.easy)
    is_known = signals.uses >= _FEW_USES
    room = (ceiling if is_known else min(ceiling, _UNGUARDED)) - value
    may_rise = regret <= REGRET_BAND[0] and room >= THRESHOLD.least_step
    count, step, reason = f"{signals.active:,} memories are active, for a target of {target:,}", 0.0, ""
    if signals.regretful:
        step, reason = -_LOWER, f"{regret:.0%} of {signals.uses} verified uses had to wake a dormant memory"
    elif size > SIZE_BAND and may_rise:
        step, reason = _RAISE * min(math.log(size, _FULL_STEP_AT), 1), count
        if is_known:
            reason += f", and regret is {regret:.0%}"
        elif (signals.hit_rate or 0) < _FEW_HITS:
            step, reason = step / 2, f"{count}; a half step, since little is cited or verified"
    elif size < 1 / SIZE_BAND and value > resting:
        step, reason = -min(_LOWER, value - resting), f"only {count}"
    elif value < resting and may_rise and is_known:
        step, reason = min(_LOWER, resting - value), f"regret is down to {regret:.0%}, so back toward {resting:.2f}"
    return THRESHOLD.turned(value, min(step, max(room, 0)), reason)


def ceiling(signals: Signals, value: float, before: float) -> float:
    """How high the threshold may go: below where regret last showed, which is slowly forgiven."""
    if signals.regretful:
        return round(min(before, value - _LOWER), 4)
    return round(min(before + _FORGIVEN * ((signals.regret or 0) <= REGRET_BAND[0]), THRESHOLD.clamp[1]), 4)


def _share(part: float, whole: float) -> float | None:
    return round(min(part / whole, 1.0), 4) if whole else None


def _within(value: float, bounds: tuple[float, float]) -> float:
    return min(max(value, bounds[0]), bounds[1])
