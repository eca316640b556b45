"""Keeping a classifier in step with the skills and the ledger's feedback, and storing it in `maintain`."""

import threading
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from passdown.errors import Unavailable
from passdown.glossary import Language
from passdown.parts import Parts
from passdown.skills import shelf, weights
from passdown.skills.lessons import SMALL, UNRELATED, Feedback, Lessons, embedded
from passdown.skills.routes import Intent
from passdown.stateful import Outcome
from passdown.text import analyzer

# NumPy is slow to import, and a request that the rules settle needs none of these.
if TYPE_CHECKING:
    from passdown.skills.classifier import Classifier
    from passdown.skills.embedding import Embedder
    from passdown.skills.features import Floats
    from passdown.skills.layers import Layer
    from passdown.skills.relevance import Fit

_MOST_KEPT = 4
"""Classifiers: one for `select`, one for routing, and those with which drafts are tried."""


class Ranking(NamedTuple):
    fits: "list[Fit]"
    skipped: dict[str, str]


@dataclass
class _Learned:
    """All that this process holds of users' words. An erasure, or another vocabulary, calls for a new one."""

    erasure: int
    language: Language
    feedback: Feedback = field(default_factory=Feedback)
    embedder: "Embedder | None" = None
    label: shelf.Label | None = None
    stored: "tuple[Layer, ...]" = ()
    classifiers: "dict[tuple[tuple[str, str], ...], tuple[str | None, Classifier]]" = field(default_factory=dict)
    """By the kinds and names that each chooses among, with its embedder. The last was used last."""
    maintained: object = None

    @property
    def basis(self) -> str:
        pack, own = self.language.pack, [self.language.synonyms, self.language.aliases]
        return shelf.digest([weights.VERSION, analyzer.VERSION, pack.table("ids"), pack.synonyms, own])


class Learning:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._learned: _Learned | None = None
        self._lock = threading.RLock()

    def rank(self, text: str, intents: Sequence[Intent], ruled: Collection[str] = ()) -> Ranking:
        """The intents that pass the gate, best first, having learned what has changed. A pattern matches `ruled`."""
        if not intents:
            return Ranking([], {})
        from passdown.skills import relevance

        vector, skipped = None, {}
        try:
            vector = self._parts.vectors.embed([text])[0] if self._parts.vectors.model else None
        except Unavailable as error:
            skipped["embedder"] = str(error)
        with self._lock:
            learned = self._current()
            lessons = [learned.feedback.lessons(each) for each in intents]
            try:
                classifier = self._classifier(learned, lessons, self._embedder(learned, vector))
            except Unavailable as error:
                if vector is None:
                    raise
                vector, skipped["embedder"] = None, str(error)
                classifier = self._classifier(learned, lessons, None)
            if vector is not None and not vector.any():
                vector, skipped["embedder"] = None, "it gave no vector for the request"
            signals, verdicts = classifier.signals(text, vector), learned.feedback.verdicts
            fits = relevance.fits(text, lessons, signals, meaning=vector is not None, ruled=ruled, verdicts=verdicts)
        return Ranking(fits, skipped)

    def verdicts(self) -> dict[str, dict[str, int]]:
        with self._lock:
            return {name: dict(counts) for name, counts in self._current().feedback.verdicts.items()}

    def maintain(self, intents: Sequence[Intent]) -> Outcome:
        if not intents:
            return Outcome()
        with self._lock:
            learned, model = self._current(), self._parts.vectors.model
            if learned.maintained == (state := (intents, learned.feedback.seq, model)):
                return Outcome()
            lessons = [learned.feedback.lessons(each) for each in intents]
            label = shelf.Label(learned.basis, shelf.digest([[each.name, each.digest] for each in lessons]), model, 0)
            with self._parts.database.read() as transaction:
                stored = shelf.label(transaction)
            if stored == learned.label and not learned.stored:  # found damaged
                stored = None
            if (stored and stored[:3] == label[:3]) or not (model or sum(map(len, lessons)) > SMALL):
                learned.maintained = state
                return Outcome()
            skipped = {}
            try:
                embedder = self._embedder(learned, self._parts.vectors.embed(UNRELATED[:1])[0] if model else None)
                classifier = self._classifier(learned, lessons, embedder)
            except Unavailable as error:
                if not model:
                    raise
                skipped["skill vectors"] = f"skills are chosen by their words alone: {error}"
                embedder, label = None, label._replace(embedder=None)
                classifier = self._classifier(learned, lessons, None)
            if stored and stored[:3] == label[:3]:
                return Outcome(skipped=skipped)
            trained = self._save(learned, label._replace(erasure=learned.erasure), classifier, embedder)
            learned.maintained = None if skipped else state
        return Outcome({"skills trained": trained} if trained else {}, skipped=skipped)

    def forget(self) -> None:
        with self._lock:
            self._learned = None

    def _current(self) -> _Learned:
        with self._parts.database.read() as transaction:
            erasure, language, learned = self._parts.log.last_erasure(), self._parts.glossary.current(), self._learned
            if not learned or learned.erasure != erasure or learned.language is not language:
                learned = self._learned = _Learned(erasure, language)
            learned.feedback.follow(transaction)
        return learned

    def _embedder(self, learned: _Learned, sample: "Floats | None") -> "Embedder | None":
        from passdown.skills.embedding import Embedder

        if sample is None:
            return None
        now = Embedder(self._parts, str(self._parts.vectors.model), len(sample))
        if not learned.embedder or learned.embedder.name != now.name:
            learned.embedder = now
        return learned.embedder

    def _classifier(self, learned: _Learned, lessons: list[Lessons], embedder: "Embedder | None") -> "Classifier":
        from passdown.skills.classifier import Classifier

        names, wanted = tuple((each.kind, each.name) for each in lessons), embedder.name if embedder else None
        made_with, classifier = learned.classifiers.get(names, (None, None))
        if not (classifier and made_with == wanted and classifier.skills == lessons):
            if self._load(learned):
                classifier = Classifier(learned.language.vocabulary, learned.stored)
            elif not classifier:
                # What is stored must owe nothing to procedures, whose examples may be erased without its knowing.
                kinds = {kind for kind, _ in names}
                latest = [
                    each.layers
                    for key, (_, each) in learned.classifiers.items()
                    if all(kind in kinds for kind, _ in key)
                ]
                classifier = Classifier(learned.language.vocabulary, latest[-1] if latest else learned.stored)
            classifier = classifier.updated(lessons, embedder)
        learned.classifiers.pop(names, None)
        learned.classifiers[names] = wanted, classifier
        if len(learned.classifiers) > _MOST_KEPT:
            del learned.classifiers[next(iter(learned.classifiers))]
        return classifier

    def _load(self, learned: _Learned) -> bool:
        """Read the stored layers if they are new to this process, and tell whether they were, and are of use."""
        from passdown.skills import layers

        with self._parts.database.read() as transaction:
            label = shelf.label(transaction)
            if label == learned.label:
                return False
            saved = shelf.saved_layers(transaction) if label and label.basis == learned.basis else []
        loaded = tuple(layer for each in saved if (layer := layers.load(each)))
        whole = loaded and len(loaded) == len(saved) and loaded[0].rarity
        learned.label, learned.stored, learned.maintained = label, loaded if whole else (), None
        return bool(whole)

    def _save(
        self, learned: _Learned, label: shelf.Label, classifier: "Classifier", embedder: "Embedder | None"
    ) -> int:
        """Store the layers that are not stored yet, and give the number of skills in them."""
        pairs = enumerate(zip(classifier.layers, (*learned.stored, None), strict=False))
        kept = next((place for place, (ours, stored) in pairs if ours is not stored), len(classifier.layers))
        added = [layer.saved() for layer in classifier.layers[kept:]]
        with self._parts.database.write() as transaction:
            if self._parts.log.last_erasure() != learned.erasure:
                return 0
            if kept and shelf.label(transaction) != learned.label:  # another process has stored its own since
                kept, added = 0, [layer.saved() for layer in classifier.layers]
            shelf.save_layers(transaction, label, kept, added)
            if embedder:
                wanted = set(embedded(classifier.skills))
                made = {text: embedder.unsaved.pop(text) for text in wanted & embedder.unsaved.keys()}
                shelf.save_vectors(transaction, embedder.name, made, wanted)
        learned.label, learned.stored = label, classifier.layers
        return sum(len(layer.digests) for layer in classifier.layers[kept:])
