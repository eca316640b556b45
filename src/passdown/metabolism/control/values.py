"""A policy as a flat mapping of names to numbers."""

from collections.abc import Mapping
from dataclasses import asdict, replace

from passdown.memories.strength import Policy, Weights

Values = Mapping[str, float]
"""Parts of a policy by name, such as `threshold`, `half_lives.alarm` or `weights.use`."""


def values_of(policy: Policy) -> dict[str, float]:
    return {
        "chat_rate": policy.chat_rate,
        "threshold": policy.threshold,
        **{f"half_lives.{name}": days for name, days in policy.half_lives.items()},
        **{f"weights.{name}": weight for name, weight in asdict(policy.weights).items()},
    }


def with_values(policy: Policy, values: Values) -> Policy:
    merged = values_of(policy) | dict(values)

    def under(prefix: str) -> dict[str, float]:
        return {name.removeprefix(prefix): value for name, value in merged.items() if name.startswith(prefix)}

    return replace(
        policy,
        chat_rate=merged["chat_rate"],
        threshold=merged["threshold"],
        half_lives=under("half_lives."),
        weights=Weights(**under("weights.")),
    )
