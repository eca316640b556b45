"""A local cross-encoder, which reads a query and a text together."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from passdown.models import embedding_files
from passdown.models.embedding import MOST_CHARACTERS, Floats
from passdown.models.resting import Failed, Resting, foreign

_BATCH = 8  # small, since a batch is padded to its longest text


class Reranker(Resting):
    def __init__(self, model: str | Path) -> None:
        super().__init__(embedding_files.name_of(model))
        if reason := embedding_files.obstacle(self.name):
            self.trouble = f"{self.name} failed: {reason}"

    def logits(self, query: str, texts: Sequence[str]) -> Floats:
        """Raises `Failed`."""
        pairs = [(query[:MOST_CHARACTERS], text[:MOST_CHARACTERS]) for text in texts]
        with self.attempt(), foreign(), embedding_files.borrowed("CrossEncoder", self.name) as model:
            given = model.predict(pairs, batch_size=_BATCH, show_progress_bar=False, activation_fn=lambda raw: raw)
            logits = np.asarray(given, np.float32)
            if logits.shape != (len(pairs),) or not np.isfinite(logits).all():
                raise Failed("it does not give one score for each text")
        return logits
