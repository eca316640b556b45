"""A store's chat model, if it has one."""

from passdown.settings import Settings


class Chat:
    def __init__(self, model: object, settings: Settings) -> None:
        self._model, self._settings = model, settings

    def degraded(self) -> dict[str, str]:
        return {}

    def close(self) -> None:
        self._model = None
