"""The settings of search by meaning."""

from dataclasses import dataclass, field
from pathlib import Path

from passdown import checks
from passdown.errors import InvalidInput

EMBEDDING_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"


@dataclass(frozen=True, kw_only=True)
class SemanticSettings:
    semantic: bool = False
    """Also search by meaning, with local embeddings. It needs the `semantic` extra."""
    embedding_model: str | Path | None = EMBEDDING_MODEL
    """A sentence-transformers model, by name or folder. None leaves only the endpoint."""
    embedding_url: str | None = None
    """An OpenAI-compatible endpoint. Memories and queries are sent to it when there is no working local model."""
    embedding_url_model: str | None = None
    """The model to ask that endpoint for."""
    embedding_key: str | None = field(default=None, repr=False)
    embedding_wait: float = 10.0
    """Seconds that the endpoint may take."""
    rerank: bool | str | Path | None = None
    """The cross-encoder that reorders the best candidates: a name, a folder, True for the default, or False.

    None gives the default one, which reads only English, if the embedding model comes from the hub too.
    """

    def _check_semantic(self) -> None:
        checks.flag(self.semantic, "semantic")
        if not isinstance(self.embedding_model, Path):
            checks.optional_name(self.embedding_model, "embedding_model")
        if not isinstance(self.rerank, bool | Path | None):
            checks.name(self.rerank, "rerank, unless it is True or False,")
        for name in ("embedding_url", "embedding_url_model"):
            checks.optional_name(getattr(self, name), name)
        if not isinstance(self.embedding_key, str | None):
            raise InvalidInput(f"embedding_key must be a string, not {type(self.embedding_key).__name__}")
        wait = self.embedding_wait
        if isinstance(wait, bool) or not isinstance(wait, int | float) or not 0 < wait <= 3600:
            raise InvalidInput(f"embedding_wait must be a number of seconds, above 0 and up to 3600; got {wait!r:.60}")
        if (self.embedding_url is None) != (self.embedding_url_model is None):
            raise InvalidInput("give embedding_url and embedding_url_model together")
        if self.embedding_url and not self.semantic:
            raise InvalidInput("embedding_url is used only with semantic=True")
        if self.semantic and not (self.embedding_model or self.embedding_url):
            raise InvalidInput("semantic=True needs an embedding_model or an embedding_url")
