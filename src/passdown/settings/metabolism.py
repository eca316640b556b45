"""The settings of fading and consolidation."""

from dataclasses import dataclass

from passdown import checks


@dataclass(frozen=True, kw_only=True)
class MetabolismSettings:
    capacity: int | None = None
    """How many memories stay active. Without it, the threshold of strength decides."""
    consolidate: bool = True
    """Let `maintain` link, merge, supersede and summarise."""
    controller: bool = True
    """Let the controller adjust fading."""

    def _check_metabolism(self) -> None:
        if self.capacity is not None:
            checks.whole_number(self.capacity, "capacity", 1)
