"""The classifier as layers: one trained on every skill, and later ones on only the skills that have changed since."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from passdown.skills import features, layers, weights
from passdown.skills.embedding import Embedder
from passdown.skills.features import Floats, Ints
from passdown.skills.layers import Layer
from passdown.skills.lessons import SMALL, Lessons
from passdown.text.vocabulary import Vocabulary

_MOST_LAYERS = 32
_MOST_CHANGED = 0.3
"""The share of all lessons that later layers may hold before everything is trained afresh."""


@dataclass(frozen=True, eq=False)
class Classifier:
    vocabulary: Vocabulary
    layers: tuple[Layer, ...] = ()
    skills: Sequence[Lessons] = ()
    """The order of its scores."""

    def signals(self, text: str, vector: Floats | None = None) -> Floats:
        """A row for each of `layers.SIGNALS`, and a column for each skill."""
        return self._everything(text, vector)[:, self._columns]

    def updated(self, skills: Sequence[Lessons], embedder: Embedder | None) -> "Classifier":
        """One for these skills, which keeps every layer that still holds."""
        total = sum(map(len, skills))
        stale = [each for each in skills if not self._knows(each, embedder)]
        changed = {each.name for each in stale}
        used = {self._places[each.name][0] for each in skills if each.name not in changed}
        if not stale and self.layers and (total > SMALL or len(self._places) == len(skills)):
            return Classifier(self.vocabulary, self.layers, skills)
        kept = tuple(layer for layer in self.layers if layer in used or layer.rarity)
        in_first = sum(
            len(each) for each in skills if each.name not in changed and self._places[each.name][0] is self.layers[0]
        )
        if total <= SMALL or in_first < (1 - _MOST_CHANGED) * total or len(kept) >= _MOST_LAYERS:
            return Classifier(self.vocabulary, (layers.train(skills, (), None, self.vocabulary, embedder),), skills)
        rivals = self._rivals(stale, [each for each in skills if each.name not in changed])
        layer = layers.train(stale, rivals, kept[0].rarity, self.vocabulary, embedder)
        return Classifier(self.vocabulary, (*kept, layer), skills)

    def _knows(self, lessons: Lessons, embedder: Embedder | None) -> bool:
        if lessons.name not in self._places:
            return False
        layer = self._places[lessons.name][0]
        return layer.digests[lessons.name] == lessons.digest and (not embedder or layer.embedder == embedder.name)

    def _rivals(self, stale: Sequence[Lessons], others: Sequence[Lessons]) -> list[Lessons]:
        """For each changed skill, enough of the skills that its own words would be taken for."""
        columns, found = [self._places[each.name][1] for each in others], set[int]()
        for each in stale:
            likeness = self._everything(" ".join([each.description, *each.examples[-20:]]), None)[1, columns]
            wanted = 2 * weights.RIVALS
            for place in np.argsort(-likeness, kind="stable"):
                found.add(int(place))
                if (wanted := wanted - len(others[place])) <= 0:
                    break
        return [others[place] for place in sorted(found)]

    def _everything(self, text: str, vector: Floats | None) -> Floats:
        rarity = self.layers[0].rarity
        assert rarity
        request = rarity.applied(features.counted([text], self.vocabulary))
        # A layer that serves none of these skills may hold another embedder's vectors.
        return np.hstack([layer.signals(request, vector if layer in self._used else None) for layer in self.layers])

    @cached_property
    def _places(self) -> dict[str, tuple[Layer, int]]:
        """The newest layer that has each skill, and its column among those of all the layers."""
        listed = [(name, layer) for layer in self.layers for name in layer.digests]
        return {name: (layer, column) for column, (name, layer) in enumerate(listed)}

    @cached_property
    def _used(self) -> set[Layer]:
        return {self._places[each.name][0] for each in self.skills}

    @cached_property
    def _columns(self) -> Ints:
        return np.array([self._places[each.name][1] for each in self.skills])
