"""What maintenance, erasure and health ask of every part that keeps state."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from passdown.ledger.redaction import Doomed


@dataclass(frozen=True, slots=True)
class Outcome:
    """What one part did in one `maintain`."""

    counts: Mapping[str, int] = field(default_factory=dict, hash=False)
    notes: tuple[str, ...] = ()
    """Decisions worth reading, each with its reason. They quote no memory's text."""
    skipped: Mapping[str, str] = field(default_factory=dict, hash=False)
    """What it could not do, or did by rule instead of by model, with the reason."""


class Stateful:
    def maintain(self) -> Outcome:
        """Catch up with the ledger. No other thread or process maintains the tenant meanwhile, but they may write."""
        return Outcome()

    def erasable(self, doomed: Doomed) -> Iterable[int]:
        """Inside the erasure's write: delete its derived rows of what is doomed, and name its events that hold any."""
        return ()

    def forget(self, wait: float) -> None:
        """After an erasure has committed: remove what its files and caches still hold."""

    def degraded(self) -> Mapping[str, str]:
        """What works less well than it should, with the reason."""
        return {}
