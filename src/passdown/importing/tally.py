"""The running account of one import."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from passdown.importing.report import ImportReport, Reading, Rejected, Skipped
from passdown.records import Location

Progress = Callable[[str, int, int | None], None]
"""Called with a file's name, the records done, and how many it has, or None while they are being counted."""


@dataclass
class Tally:
    progress: Progress
    skipped: list[Skipped]
    counts: Counter[str] = field(default_factory=Counter)
    rejected: list[Rejected] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    files: list[Reading] = field(default_factory=list)

    def reject(self, place: Location, reason: str, kept: bool) -> None:
        self.rejected.append(Rejected(place.file, place.line, reason, kept, place.sheet))

    def warn(self, file: str, warning: str) -> None:
        self.warnings.append(f"{file}: {warning}")

    def totals(self) -> dict[str, int]:
        return {name: self.counts[name] for name in ("added", "updated", "unchanged", "retired")}

    def report(self, number: int | None, *, dry_run: bool) -> ImportReport:
        rejected = sorted(self.rejected, key=lambda each: (each.file, each.sheet or "", each.line or 0))
        lists = rejected, self.warnings, self.skipped, self.files
        added, updated, unchanged, retired = self.totals().values()
        return ImportReport(number, added, updated, unchanged, retired, *lists, dry_run)
