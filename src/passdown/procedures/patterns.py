"""What counts as a habit: which sequences of runs and which misses repeat enough, and which pattern beats which."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from passdown.procedures.runs import Run

REPEATS = 3
"""Occurrences before anything is drafted."""
LONGEST = 5
"""Runs in a sequence."""
KEPT = 20
"""The latest occurrences of each sequence that are remembered."""
GAP_MINUTES = 15
"""Between one run and the next, or a miss and what the user did about it."""
MOST_DRAFTS = 20
"""Open at once. More would only bury the good ones."""
MISSES = 500
"""The latest misses, among which a new one's likes are sought."""
_FOLLOWS = {True: 0.3, False: 0.8}
"""How often the rest must follow the first run, if the runs hand values on and if they do not."""
_NEARLY = 0.75
_ALIKE = 0.6


class Unit(NamedTuple):
    """What a run ran: a version of a procedure, or with none a skill."""

    name: str
    version: int | None


class Habit(NamedTuple):
    units: tuple[Unit, ...]
    occurrences: list[list[int]]
    """Each is the numbers of its runs."""

    def beats(self, other: "Habit") -> bool:
        """A longer sequence beats its parts, and of the rotations of a cycle the commonest wins."""
        mine, theirs = len(self.occurrences), len(other.occurrences)
        if set(self.units) == set(other.units):
            return (mine, len(self.units)) > (theirs, len(other.units))
        return set(self.units) > set(other.units) and mine >= _NEARLY * theirs


def units_of(runs: Iterable[Run]) -> tuple[Unit, ...]:
    return tuple(Unit(run.procedure, run.version) for run in runs)


def apart(occurrences: Iterable[list[int]]) -> list[list[int]]:
    """The occurrences that share no run with an earlier one."""
    kept, used = [], set[int]()
    for runs in occurrences:
        if used.isdisjoint(runs):
            kept.append(runs)
            used.update(runs)
    return kept


def most_starts(occurrences: int, *, linked: bool) -> int:
    """How many runs of the first unit there may have been meanwhile, for this to be a habit and not chance."""
    return int(occurrences / _FOLLOWS[linked])


def alike(one: Collection[str], other: Collection[str]) -> bool:
    shared = len(set(one) & set(other))
    return bool(shared) and shared >= _ALIKE * len({*one, *other})


def usual_start(sequences: Sequence[tuple[Unit, ...]]) -> tuple[Unit, ...]:
    """The longest start that enough of the sequences share, and at least half of them."""
    starts = [each[:length] for each in sequences for length in range(1, len(each) + 1)]
    usual = [each for each in starts if starts.count(each) >= max(REPEATS, len(sequences) / 2)]
    return max(usual, key=len, default=())
