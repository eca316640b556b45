"""What a request can be routed to, where it went and why, and the requests that went nowhere."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime


@dataclass(frozen=True, slots=True)
class Intent:
    """A skill or a procedure, as routing sees it. A procedure hides a skill of the same name."""

    name: str
    description: str
    examples: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    """Regular expressions, searched for in the half-width text without regard to case."""
    kind: str = "procedure"
    """Or `skill`."""


@dataclass(frozen=True, slots=True)
class Choice:
    name: str
    kind: str
    description: str
    relevance: float
    """From 0 to 1; 1 for a rule's match."""
    text: str
    """The request, or its part of a compound one. These are always the user's own words."""
    arguments: Mapping[str, str] = field(default_factory=dict, hash=False)
    """What the named groups of a rule's pattern matched."""


@dataclass(frozen=True, slots=True)
class Route:
    stage: str
    """What decided: `rule`, `classifier` or `model`; `clarify` if the user must; `none` if nothing is relevant."""
    why: str
    chosen: tuple[Choice, ...] = ()
    """What to do, in order: several for a compound request, and nothing for `clarify` and `none`."""
    candidates: tuple[Choice, ...] = ()
    """What passed the relevance gate, best first."""
    question: str | None = None
    """For `clarify`: what to ask, in the request's language. It numbers the candidates from 1."""
    skipped: Mapping[str, str] = field(default_factory=dict, hash=False)
    """The model or the embedder, if it failed, with the reason."""


@dataclass(frozen=True, slots=True)
class Miss:
    """A request that nothing served."""

    seq: int
    """Its event in the ledger."""
    at: datetime
    text: str
    user: str | None
    candidates: tuple[str, ...]
    """The names that were offered, if it was ambiguous."""
    resolved: str | None
    """The skill or procedure that later feedback gave for the same words."""
