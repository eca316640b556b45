"""A memory for AI agents that work for months in a fab, a plant or a network."""

from passdown.errors import Conflict, Denied, Error, InvalidInput, NotFound, Unavailable
from passdown.ledger.chain import Head
from passdown.records import Answer, Citation, Fact, Hit, Location, Memory
from passdown.settings import Settings
from passdown.store import Store, open

__all__ = [
    "Answer",
    "Citation",
    "Conflict",
    "Denied",
    "Error",
    "Fact",
    "Head",
    "Hit",
    "InvalidInput",
    "Location",
    "Memory",
    "NotFound",
    "Settings",
    "Store",
    "Unavailable",
    "open",
]
