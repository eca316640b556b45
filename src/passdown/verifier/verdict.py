"""What the verifier is given, and what it finds."""

from dataclasses import dataclass
from datetime import datetime

from passdown.records import Citation


@dataclass(frozen=True, slots=True)
class Evidence:
    """One thing that a reply may cite, by its mark in square brackets. Several may share a mark."""

    mark: str
    text: str
    citation: Citation | None = None
    lapsed: str | None = None
    """Why it no longer holds, or does not yet. It then supports only what is said of another time."""
    barred: str | None = None
    """Why it supports nothing at all."""
    disputed_by: tuple[str, ...] = ()
    """The refs of the records that it is in conflict with."""
    held: tuple[datetime, datetime] | None = None
    """When a fact's value held, up to now."""
    other_values: tuple[str, ...] = ()
    """A fact's superseded values."""


@dataclass(frozen=True, slots=True)
class Problem:
    kind: str
    """`uncited`, `unknown_citation`, `unsupported`, `retired`, `not_evidence`, `contradicted` or `disputed`."""
    detail: str
    claim: str = ""

    def __str__(self) -> str:
        return self.detail


@dataclass(frozen=True, slots=True)
class Verdict:
    problems: tuple[Problem, ...] = ()
    marks: tuple[str, ...] = ()
    """Those of the evidence that the reply cites, in order."""
    citations: tuple[Citation, ...] = ()
    """The store's records behind them."""

    @property
    def ok(self) -> bool:
        return not self.problems

    def __bool__(self) -> bool:
        return self.ok
