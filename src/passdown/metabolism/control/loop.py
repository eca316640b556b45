"""The controller's memory between rounds, and one turn of its loop. It is pure, so a simulation runs the same code."""

from typing import NamedTuple

from passdown.memories.strength import Policy
from passdown.metabolism.control import regulation
from passdown.metabolism.control.regulation import EVERY, NOTHING, THRESHOLD, WINDOW, Adjustment, Sample, Signals


class Reading(NamedTuple):
    """The store's totals."""

    active: int
    uses: int
    woken: int


class Aim(NamedTuple):
    free: frozenset[str]
    """Which of `chat_rate` and `threshold` may move."""
    resting: float
    target: int


class Loop(NamedTuple):
    rounds: int = 0
    """Since the last decision."""
    filling: Sample = NOTHING
    """Their sum."""
    earlier: tuple[Sample, ...] = ()
    """The rest of the window, a sum for each decision."""
    uses: int = 0
    woken: int = 0
    """The store's totals at the last decision."""
    ceiling: float = THRESHOLD.clamp[1]
    waiting: bool = False
    """The threshold has moved, and no `maintain` has yet shown what that did."""

    def after(self, sample: Sample, *, is_round: bool = True) -> "Loop":
        return self._replace(rounds=self.rounds + is_round, filling=regulation.summed([self.filling, sample]))

    @property
    def is_due(self) -> bool:
        return self.rounds >= EVERY

    def window(self, reading: Reading) -> tuple[Sample, ...]:
        # An erasure may lower the totals.
        uses, woken = max(reading.uses - self.uses, 0), max(reading.woken - self.woken, 0)
        return (*self.earlier, self.filling._replace(uses=uses, woken=min(woken, uses)))

    def decided(self, reading: Reading, policy: Policy, aim: Aim) -> tuple["Loop", Signals, list[Adjustment]]:
        window = self.window(reading)
        signals = regulation.signals_of(window, reading.active)
        ceiling = regulation.ceiling(signals, policy.threshold, self.ceiling)
        rate = regulation.chat_rate(signals, policy.chat_rate, policy.threshold)
        threshold = regulation.threshold(
            signals, policy.threshold, resting=aim.resting, target=aim.target, ceiling=ceiling
        )
        made = [each for each in (rate, None if self.waiting else threshold) if each and each.name in aim.free]
        waiting = self.waiting or threshold in made
        return (
            Loop(0, NOTHING, window[1 - WINDOW // EVERY :], reading.uses, reading.woken, ceiling, waiting),
            signals,
            made,
        )
