"""Loading a sentence-transformers model, once in a process, and from the disk alone if it is there."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from passdown.models.resting import Down, foreign

INSTALL = "it needs the semantic extra: run `pip install '.[semantic]'` in passdown's folder"

_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_OWNERS = {"SentenceTransformer": "sentence-transformers", "CrossEncoder": "cross-encoder"}
_VOCABULARIES = ("tokenizer.json", "vocab.*", "*.model")
_loaded: dict[tuple[str, str], tuple[Any, threading.Lock]] = {}
_loading = threading.Lock()


def name_of(model: str | Path) -> str:
    """A name on the hub as it is, and a folder as its full path."""
    if isinstance(model, str) and _HUB_NAME.fullmatch(model) and not Path(model).is_dir():
        return model
    return str(Path(model).expanduser().resolve())


def obstacle(name: str) -> str | None:
    """What is sure to stop the model from loading, found without loading anything."""
    if not find_spec("sentence_transformers"):
        return INSTALL
    return "there is no such folder" if Path(name).is_absolute() and not Path(name).is_dir() else None


@contextmanager
def borrowed(kind: str, name: str, **options: object) -> Iterator[Any]:
    """A `SentenceTransformer` or a `CrossEncoder`, for one thread at a time: its tokenizer cannot be shared."""
    if (kind, name) not in _loaded:
        with _loading:
            if (kind, name) not in _loaded:
                _loaded[kind, name] = _load(kind, name, options), threading.Lock()
    model, lock = _loaded[kind, name]
    with lock:
        yield model


def _load(kind: str, name: str, options: dict[str, object]) -> Any:
    if reason := obstacle(name):
        raise Down(reason)
    with foreign(Down):
        import sentence_transformers
        from transformers.utils import logging

        make, had_bars = partial(getattr(sentence_transformers, kind), **options), logging.is_progress_bar_enabled()
        logging.disable_progress_bar()
        try:
            if Path(name).is_absolute():
                return make(name, local_files_only=True)
            if folder := _cached(name if "/" in name else f"{_OWNERS[kind]}/{name}"):
                with suppress(OSError, ValueError, TypeError):  # a download that was cut short is finished below
                    return make(str(folder), local_files_only=True)
            return make(name)
        finally:
            if had_bars:
                logging.enable_progress_bar()


def _cached(name: str) -> Path | None:
    """Its folder in the hub's cache. Given the name, the hub's client connects even with `local_files_only`."""
    from huggingface_hub import try_to_load_from_cache

    for marker in ("modules.json", "config.json"):
        if isinstance(found := try_to_load_from_cache(name, marker), str):
            folder = Path(found).parent
            # A model that lacks its vocabulary may load all the same, and then knows no word.
            return folder if any(any(folder.rglob(pattern)) for pattern in _VOCABULARIES) else None
    return None
