"""Options that several commands take, and how they print a time."""

from datetime import datetime, time
from typing import Annotated

import typer

At = Annotated[str | None, typer.Option("--at", help="As the world was at this date or time.")]
KnownAt = Annotated[str | None, typer.Option("--known-at", help="Going by what the store had been told by then.")]
User = Annotated[str | None, typer.Option("--user", help="Include this user's private memories.")]
Source = Annotated[str | None, typer.Option("--source", help="The system or sheet that a ref belongs to.")]


def when(moment: datetime) -> str:
    return moment.date().isoformat() if moment.time() == time.min else moment.isoformat(" ", "minutes")[:16]
