"""`passdown facts`: read and change exact values."""

import json
from collections.abc import Iterable
from typing import Annotated, Any

import typer

import passdown
from passdown.checks import to_json
from passdown.cli.app import Call, command
from passdown.cli.options import At, KnownAt, when

_VERBS = {"list": 0, "of": 1, "get": 2, "history": 2, "set": 3, "retract": 2}


@command("facts", context_settings={"ignore_unknown_options": True})  # so that a value can be -5
def facts(
    call: Call,
    words: Annotated[list[str] | None, typer.Argument(metavar="[VERB] [SUBJECT] [ATTRIBUTE] [VALUE]")] = None,
    at: At = None,
    known_at: KnownAt = None,
    valid_from: Annotated[
        str | None, typer.Option("--from", help="When the change takes effect. Default: now.")
    ] = None,
    valid_to: Annotated[str | None, typer.Option("--to", help="When it stops holding.")] = None,
    source: Annotated[str | None, typer.Option(help="Where the value comes from.")] = None,
    expected_version: Annotated[int | None, typer.Option(help="Refuse if it has changed since this version.")] = None,
    typed: Annotated[bool, typer.Option("--typed", help="Read VALUE as JSON, not as text.")] = False,
) -> None:
    """Read or change specs and profiles.

    \b
    facts                               every subject
    facts SUBJECT [ATTRIBUTE]           what holds now, or --at a time
    facts history SUBJECT ATTRIBUTE
    facts set SUBJECT ATTRIBUTE VALUE
    facts retract SUBJECT ATTRIBUTE
    """
    verb, named = _parse(words or [])
    writes = verb in ("set", "retract")
    if (at or known_at) if writes else (valid_from or valid_to or source or typed or expected_version is not None):
        raise typer.BadParameter("--at and --known-at are for reading; --from, --to and the like for set and retract")
    change: dict[str, Any] = {"valid_from": valid_from, "valid_to": valid_to, "source": source}
    with call.open(create=verb == "set") as store:
        if verb == "list":
            subjects = store.facts.subjects()
            call.show(subjects, "\n".join(subjects) or "No facts yet.")
        elif verb == "of":
            found = store.facts.of(named[0], at=at, known_at=known_at)
            call.show(found, _lines(found.values()) or f"No facts about {named[0]}.")
        elif verb == "get":
            fact = store.facts.get(*named, at=at, known_at=known_at)
            call.show(fact, _lines([fact]) if fact else f"{named[0]} has no {named[1]}{' then' if at else ''}.")
        elif verb == "history":
            entries = store.facts.history(*named, known_at=known_at)
            call.show(entries, _lines(entries, told=True) or f"{named[0]} never had a {named[1]}.")
        elif verb == "set":
            value = _json(named[2]) if typed else named[2]
            fact = store.facts.set(named[0], named[1], value, expected_version=expected_version, **change)
            call.show(fact, _lines([fact]))
        else:
            fact = store.facts.retract(*named, expected_version=expected_version, **change)
            call.show(fact, _lines([fact]))


def _parse(words: list[str]) -> tuple[str, list[str]]:
    if unknown := [word for word in words if word.startswith("--")]:
        raise typer.BadParameter(f"no such option: {unknown[0]}")
    verb, named = (words[0], words[1:]) if words and words[0] in _VERBS else ("get", words)
    if verb in ("get", "list", "of") and len(named) < 3:
        verb = ("list", "of", "get")[len(named)]
    if len(named) != _VERBS[verb]:
        expected = " ".join(["SUBJECT", "ATTRIBUTE", "VALUE"][: _VERBS[verb]])
        raise typer.BadParameter(f"facts {verb} takes {expected}; put quotes around anything that has a space")
    return verb, named


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise passdown.InvalidInput(f"the value is not JSON: {error}") from None


def _lines(found: Iterable[passdown.Fact], *, told: bool = False) -> str:
    lines = []
    for fact in found:
        value = fact.value if isinstance(fact.value, str) else to_json(fact.value)
        notes = [
            f"from {when(fact.valid_from)}" + (f" to {when(fact.valid_to)}" if fact.valid_to else ""),
            f"version {fact.version}",
            told and f"recorded {when(fact.recorded_at)}",
            fact.corrected and "since corrected",
            fact.location or fact.source,
        ]
        said = "has no value" if fact.retracted else f"= {value}"
        lines.append(f"{fact.subject} {fact.attribute} {said}  ({', '.join(str(note) for note in notes if note)})")
    return "\n".join(lines)
