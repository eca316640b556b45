"""The settings of search by meaning."""

from dataclasses import dataclass

from passdown.errors import InvalidInput


@dataclass(frozen=True, kw_only=True)
class SemanticSettings:
    semantic: bool = False
    """Also search by meaning, with local embeddings. It needs the `semantic` extra."""

    def _check_semantic(self) -> None:
        if not isinstance(self.semantic, bool):
            raise InvalidInput(f"semantic must be True or False; got {self.semantic!r:.60}")
