"""Telling the changes that a shift should hear of from a sheet being loaded."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from passdown.briefing.entries import FactChange
from passdown.briefing.period import Period
from passdown.records import Fact
from passdown.text.folding import key

_ONE_LOAD = timedelta(minutes=10)
"""Two past values that were recorded this close together came as a history: nobody worked to the first meanwhile."""
_FEW = 3
"""Up to this many first or past values were typed, and are news. More were loaded."""


def news(
    entries: Iterable[tuple[Fact | None, Fact]], period: Period, horizon: datetime
) -> tuple[list[FactChange], int]:
    """The changes to list, and how many more values were only loaded. Those due by `horizon` are announced."""
    listed: list[FactChange] = []
    loaded: list[FactChange] = []
    for old, new in entries:
        told_now = period.since <= new.recorded_at <= period.at
        if _says_the_same(old, new):
            continue
        if new.valid_from > period.at:
            if told_now or new.valid_from <= horizon:
                (listed if old else loaded).append(FactChange("upcoming", old, new))
        elif not (told_now or period.holds(new.valid_from)):
            continue
        elif old is None:
            loaded.append(FactChange("set", old, new))
        elif old.valid_from == new.valid_from and told_now:
            listed.append(FactChange("corrected", old, new))
        elif period.holds(new.valid_from):
            listed.append(FactChange("changed", old, new))
        else:
            is_history = abs(new.recorded_at - old.recorded_at) < _ONE_LOAD
            (loaded if is_history else listed).append(FactChange("late", old, new))
    if len(loaded) > _FEW:
        return listed, len(loaded)
    shown_as_old = {_identity(change.old) for change in [*listed, *loaded] if change.old}
    return listed + [change for change in loaded if change.old or _identity(change.new) not in shown_as_old], 0


def _says_the_same(old: Fact | None, new: Fact) -> bool:
    if old is None or old.retracted:
        return new.retracted
    return not new.retracted and old.value == new.value


def _identity(fact: Fact) -> tuple[str, str, int]:
    return key(fact.subject), key(fact.attribute), fact.version
