"""Mined drafts: reviewing one by replay and by its effect on routing, and a person's decision on it."""

import builtins
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from passdown import checks
from passdown.errors import Conflict
from passdown.parts import Parts
from passdown.procedures import definition, listing, mining, patterns, replay
from passdown.procedures.catalog import Catalog, Line, defining, event
from passdown.procedures.control import Control
from passdown.procedures.definition import Procedure
from passdown.procedures.generalising import DESCRIPTION
from passdown.procedures.journal import Journal
from passdown.procedures.patterns import Unit
from passdown.procedures.sightings import Sightings
from passdown.skills.registry import Registry
from passdown.skills.router import Router
from passdown.skills.routes import Intent

_MOST_EXAMPLES, _RECENT_RUNS = 1000, 200
"""Requests whose routes are compared: the examples of what exists, thinned evenly, and those that began runs."""


@dataclass(frozen=True, slots=True)
class Review:
    draft: Procedure
    recordings: int
    reproduced: int
    routes: int
    """Requests that go somewhere today, and were routed again with the draft present."""
    broken: int
    problems: tuple[str, ...]
    """Why it cannot be promoted."""


class Drafts:
    def __init__(self, parts: Parts) -> None:
        self._parts, self._catalog, self._control = parts, parts.one(Catalog), parts.one(Control)

    def list(self) -> builtins.list[Procedure]:
        """Those that wait for a decision."""
        return [line.version(line.draft.version) for line in self._catalog.current().lines.values() if line.draft]

    def review(self, name: str) -> Review:
        """Replay the draft against recorded runs, and route known requests with and without it. Nothing is run."""
        line, draft = self._open(name)
        recordings = self._parts.one(Sightings).recordings(self._occurrences(line, draft)) if draft.steps else []
        departures = [
            f"{', '.join(run.id for run in recording)}: {difference}"
            for recording in recordings
            if (difference := replay.difference(self._parts, draft, recording))
        ]
        routes, broken = self._routes(draft)
        problems = [*departures, *broken]
        if not draft.steps:
            problems.insert(0, "it has no steps; revise it to give it some")
        elif len(recordings) < patterns.REPEATS:
            problems.insert(0, f"it needs {patterns.REPEATS} recorded uses to replay, and has {len(recordings)}")
        if name in self._parts.one(Registry).catalog().skills:
            problems.append(f"it would hide the skill {name}")
        return Review(draft, len(recordings), len(recordings) - len(departures), routes, len(broken), tuple(problems))

    def promote(self, name: str, *, by: str, version: int | None = None) -> Procedure:
        """A person's approval, which makes a draft active if its review finds nothing. `version` is what they read."""
        self._control.require(checks.name(by, "by"), "promote")
        review = self.review(name)
        if review.problems:
            more = f" (and {len(review.problems) - 1} more)" if len(review.problems) > 1 else ""
            raise Conflict(f"{name} cannot be promoted: {review.problems[0]}{more}")
        with self._parts.database.write():
            latest = self._open(name)[1].version
            if {review.draft.version, latest if version is None else version} != {latest}:
                raise Conflict(f"the draft {name} is now at version {latest}; review that one")
            found = {"reproduced": review.reproduced, "routes": review.routes}
            self._parts.log.append(
                [event(name, "promoted", latest, found, by), event(name, "activated", latest, by=by)]
            )
        return self._catalog.current().version(name, latest)

    def revise(self, name: str, data: Mapping[str, Any], *, by: str | None = None) -> Procedure:
        """Put a person's edit in the draft's place. It must pass the same review, and mining leaves it alone."""
        edited = definition.written(name, data, self._parts.glossary.current().pack)
        with self._parts.database.write():
            line, draft = self._open(name)
            evidence, version = line.evidence.get(draft.version, []), line.highest + 1
            # Users' own words stay with the evidence, where erasure finds them.
            theirs = {each.get("example") for each in evidence}
            own = replace(
                edited, origin="mined", examples=tuple(each for each in edited.examples if each not in theirs)
            )
            kept = [each if each.get("example") in edited.examples else each | {"example": None} for each in evidence]
            self._parts.log.append(
                [
                    event(name, "dismissed", draft.version, by=by),
                    defining(own, version, by, pattern=line.pattern | {"revised": True}),
                    *(event(name, "evidenced", version, each) for each in kept),
                ]
            )
        return self._catalog.current().version(name, version)

    def dismiss(self, name: str, *, by: str | None = None) -> None:
        """Drop a draft. The same sequence is not drafted again."""
        if by is not None:
            self._control.require(by, "promote")
        with self._parts.database.write():
            self._parts.log.append([event(name, "dismissed", self._open(name)[1].version, by=by)])

    def _open(self, name: str) -> tuple[Line, Procedure]:
        line = self._catalog.current().line(name)
        if not line.draft:
            raise Conflict(f"{name} has no open draft")
        return line, line.version(line.draft.version)

    def _occurrences(self, line: Line, draft: Procedure) -> builtins.list[builtins.list[int]]:
        """Those that it was mined from, and the latest. One that was mined without steps has its skills' own uses."""
        units = mining.units_in(line) or tuple(Unit(step.skill, None) for step in draft.steps)
        mined = [each["runs"] for each in line.evidence.get(draft.version, ()) if each["runs"]]
        # Runs that followed no such miss say nothing of a draft that has enough of those that did.
        enough = line.pattern.get("missed") and len(mined) >= patterns.REPEATS
        return patterns.apart([*mined, *([] if enough else self._parts.one(Sightings).occurrences(units))])

    def _routes(self, draft: Procedure) -> tuple[int, builtins.list[str]]:
        present = [each.intent() for each in self._catalog.current().active()]
        known = [*self._parts.one(Registry).catalog().intents, *present]
        examples = [text for each in known for text in each.examples or [each.description] if text != DESCRIPTION]
        # A request is named by its run, since its words are its user's.
        runs = [entry.run for entry in listing.newest(self._parts.one(Journal), _RECENT_RUNS, state="done")]
        probes = {
            run.text: f"the request of {run.id}" for run in runs if run.text and len(run.text) <= checks.MAX_QUERY
        }
        probes |= {text: f"{text!r:.80}" for text in examples[:: len(examples) // _MOST_EXAMPLES + 1]}
        before = {text: chosen for text in probes if (chosen := self._chosen(text, present))}
        after = {text: self._chosen(text, [*present, draft.intent()]) for text in before}
        return len(before), [
            f"{probes[text]} goes to {was} today, and would go {f'to {after[text]}' if after[text] else 'nowhere'}"
            for text, was in before.items()
            if after[text] != was
        ]

    def _chosen(self, text: str, intents: builtins.list[Intent]) -> str:
        route = self._parts.one(Router).route(text, intents, stages=("rule", "classifier"))
        return " and ".join(choice.name for choice in route.chosen)
