"""A local cross-encoder, which reads a query and a text together."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from passdown.models import embedding_files
from passdown.models.embedding import MOST_CHARACTERS, Floats
from passdown.models.resting import Failed, Resting, foreign
from passdown.settings import Settings
from passdown.settings.semantic import RERANKER

_BATCH = 8  # small, since a batch is padded to its longest text
_MOST_TOKENS = 256
_LATIN, _OTHER = re.compile("[a-zA-ZÀ-ɏ]"), re.compile(r"[^\W\d_a-zA-ZÀ-ɏ]")
_OTHER_WEIGHT = 3  # a Chinese character says about as much as this many Latin letters


def chosen(settings: Settings, *, own_embedder: bool) -> "Reranker | None":
    wanted = settings.rerank
    if wanted is None:  # whoever names a folder or an endpoint expects no download
        model = None if own_embedder else settings.embedding_model
        wanted = model is not None and not Path(embedding_files.name_of(model)).is_absolute()
    return Reranker(RERANKER if wanted is True else wanted, latin_only=wanted is True) if wanted else None


class Reranker(Resting):
    def __init__(self, model: str | Path, *, latin_only: bool) -> None:
        super().__init__(embedding_files.name_of(model))
        self._latin_only = latin_only
        if reason := embedding_files.obstacle(self.name):
            self.trouble = f"{self.name} failed: {reason}"

    def reads(self, query: str, texts: Sequence[str]) -> bool:
        """False if the query, or a quarter of the texts, is in a script that the model does not know."""
        return not (self._latin_only and (_not_latin(query) or 4 * sum(map(_not_latin, texts)) >= len(texts)))

    def logits(self, query: str, texts: Sequence[str]) -> Floats:
        """Raises `Failed`."""
        pairs = [(query[:MOST_CHARACTERS], text[:MOST_CHARACTERS]) for text in texts]
        with (
            self.attempt(),
            foreign(),
            embedding_files.borrowed("CrossEncoder", self.name, max_length=_MOST_TOKENS) as model,
        ):
            given = model.predict(pairs, batch_size=_BATCH, show_progress_bar=False, activation_fn=lambda raw: raw)
            logits = np.asarray(given, np.float32)
            if logits.shape != (len(pairs),) or not np.isfinite(logits).all():
                raise Failed("it does not give one score for each text")
        return logits


def _not_latin(text: str) -> bool:
    start = text[:MOST_CHARACTERS]
    return _OTHER_WEIGHT * len(_OTHER.findall(start)) > len(_LATIN.findall(start))
