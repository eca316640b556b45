"""What a chat model is used for."""

from dataclasses import dataclass

from passdown.errors import InvalidInput


@dataclass(frozen=True, kw_only=True)
class ModelSettings:
    model_wait: float = 20.0
    """Seconds that a chat model may take before the rules answer instead."""

    def _check_model(self) -> None:
        if not isinstance(self.model_wait, int | float) or not self.model_wait > 0:
            raise InvalidInput(f"model_wait must be a number of seconds, above 0; got {self.model_wait!r:.60}")
