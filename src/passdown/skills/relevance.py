"""From the classifier's signals to what passes the gate, and in what order."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from passdown.skills import weights
from passdown.skills.features import Floats
from passdown.skills.lessons import Lessons, rate
from passdown.skills.outcomes import wording


class Fit(NamedTuple):
    """A skill that passed the gate."""

    name: str
    relevance: float
    confidence: float
    """Relevance, or more if a machine with few examples is convinced: what acting without asking goes by."""
    score: float
    """Relevance, discounted by failures and misuses."""


def fits(
    text: str,
    skills: Sequence[Lessons],
    signals: Floats,
    *,
    meaning: bool,
    ruled: Collection[str],
    verdicts: Mapping[str, Mapping[str, int]],
) -> list[Fit]:
    """Best first. The gate never sees the verdicts, so no record of success lets an irrelevant skill through."""
    machine, profile, anchored, unfamiliar, vector_machine, vector_profile = signals
    if meaning:
        machine = machine + weights.MEANING * (vector_machine - machine)
        profile = profile + weights.MEANING * (vector_profile - profile)
    # A machine needs examples, and a profile does not. Every skill gets the same blend, or scores would not compare.
    examples = np.array([len(each.examples) for each in skills])
    taught = _taught(examples.mean())
    relevance = np.clip(taught * machine + (1 - taught) * profile, 0, 1)
    confidence = np.clip((machine + profile) / 2, relevance, 1)
    worded = wording(text)
    for place, each in enumerate(skills):
        if (serves := each.known.get(worded, each.name in ruled or None)) is not None:
            relevance[place] = confidence[place] = serves
    # Only many examples show where a skill ends: with few, a request unlike them all may still be for it.
    gate = weights.FLOOR + weights.TAUGHT_GATE * np.minimum(taught, _taught(examples)) ** weights.GATE_CURVE
    gate *= weights.MEANING_GATE if meaning else 1
    related = (anchored > 0) | (vector_profile >= weights.CLOSE) | (relevance >= weights.UNANCHORED)
    passing = related & (relevance * (1 - unfamiliar) >= gate)
    # A known wording is no reason to hide the skills that could stand in when its own keeps failing.
    best = relevance[passing & (relevance < 1)].max(initial=0)
    found = []
    for at in np.flatnonzero(passing & (relevance >= weights.BESIDE_BEST * best)).tolist():
        name, fit = skills[at].name, float(relevance[at])
        found.append(Fit(name, fit, float(confidence[at]), fit * rate(verdicts.get(name, {}))))
    return sorted(found, key=lambda fit: (-fit.score, fit.name))


def _taught(examples: Floats) -> Floats:
    return examples / (examples + weights.EVIDENCE)
