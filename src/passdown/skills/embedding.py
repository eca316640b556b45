"""The vectors of lessons, each made once: held by this process, else stored by `maintain`, else asked for."""

from collections.abc import Sequence

import numpy as np

from passdown.errors import Unavailable
from passdown.parts import Parts
from passdown.skills import shelf
from passdown.skills.features import Floats


class Embedder:
    def __init__(self, parts: Parts, model: str, size: int) -> None:
        self._parts, self._model, self._size = parts, model, size
        self.name = f"{model}/{size}"  # two functions may have one name
        self._held: dict[str, bytes] = {}
        self.unsaved: dict[str, bytes] = {}

    def embed(self, texts: Sequence[str]) -> Floats:
        if wanted := [text for text in dict.fromkeys(texts) if text not in self._held]:
            with self._parts.database.read() as transaction:
                stored = shelf.saved_vectors(transaction, self.name, wanted)
            self._held |= {text: each for text, each in stored.items() if len(each) == 4 * self._size}
        if wanted := [text for text in wanted if text not in self._held]:
            vectors = self._parts.vectors.embed(wanted)
            if (self._parts.vectors.model, vectors.shape[1]) != (self._model, self._size):
                raise Unavailable("the embedder changed while the skills were being embedded")
            made = {text: vector.astype("<f4").tobytes() for text, vector in zip(wanted, vectors, strict=True)}
            self._held |= made
            self.unsaved |= made
        return np.frombuffer(b"".join(map(self._held.__getitem__, texts)), "<f4").reshape(len(texts), -1).copy()
