"""Asking a separate model whether each claim follows from what it cites. It is for evaluation, and gates nothing."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from passdown.models.chat import Chat
from passdown.models.jobs import MOST_CHARACTERS
from passdown.models.replies import Refused
from passdown.verifier.checking import Check

_INSTRUCTION = """Decide whether the claim follows from the evidence alone. Wording, language and units may differ.
It does not follow if any part of it is missing from the evidence, or is at odds with it.
Answer like {"supported": true, "reason": "..."}."""
_LONGEST_REASON = 300


@dataclass(frozen=True, slots=True)
class Ruling:
    claim: str
    supported: bool | None
    """None if the model gave no usable reply."""
    reason: str


@dataclass(frozen=True, slots=True)
class Judgement:
    rulings: tuple[Ruling, ...]

    @property
    def support(self) -> float | None:
        """The share of the judged claims that are supported, or None if none was judged."""
        judged = [each.supported for each in self.rulings if each.supported is not None]
        return sum(judged) / len(judged) if judged else None


def judge(check: Check, chat: Chat) -> Judgement:
    rulings = []
    for claim in (each for each in check.claims if each.role == "claim"):
        cited = [source.evidence for source in check.cited(claim.marks or claim.nearby)]
        if not cited:
            rulings.append(Ruling(claim.text, False, "it cites nothing that was given"))
            continue
        texts = [f"[{each.mark}] {each.text[: MOST_CHARACTERS // len(cited)]}" for each in cited]
        said = chat.json("judging", _INSTRUCTION, {"claim": claim.text, "evidence": texts}, _ruling)
        rulings.append(Ruling(claim.text, *(said.value or (None, str(said.reason)))))
    return Judgement(tuple(rulings))


def _ruling(reply: Mapping[str, Any]) -> tuple[bool | None, str]:
    if not isinstance(reply.get("supported"), bool):
        raise Refused("it says neither true nor false")
    return reply["supported"], str(reply.get("reason", ""))[:_LONGEST_REASON]
