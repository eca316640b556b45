"""The command line: parse, call the Store, print."""

import io
import sys

# Each of these adds its commands to the app.
from passdown.cli import (  # noqa: F401
    acting,
    asking,
    briefing,
    control,
    facts,
    importing,
    life,
    links,
    memories,
    models,
    operating,
    skills,
)
from passdown.cli.app import app


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a console that lacks Chinese must not crash an answer
    app(prog_name="passdown")
