"""Loading a sentence-transformers model, once in a process, and from the disk alone if it is there."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from passdown.models.resting import Down, foreign

INSTALL = "it needs the semantic extra: run `pip install '.[semantic]'` in passdown's folder"

_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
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
def borrowed(kind: str, name: str) -> Iterator[Any]:
    """A `SentenceTransformer` or a `CrossEncoder`, for one thread at a time: its tokenizer cannot be shared."""
    if (kind, name) not in _loaded:
        with _loading:
            if (kind, name) not in _loaded:
                _loaded[kind, name] = _load(kind, name), threading.Lock()
    model, lock = _loaded[kind, name]
    with lock:
        yield model


def _load(kind: str, name: str) -> Any:
    if reason := obstacle(name):
        raise Down(reason)
    with foreign(Down):
        import sentence_transformers
        from transformers.utils import logging

        make, had_bars = getattr(sentence_transformers, kind), logging.is_progress_bar_enabled()
        logging.disable_progress_bar()
        try:
            return make(name, local_files_only=True)
        except OSError:
            if Path(name).is_absolute():
                raise
            return make(name)
        finally:
            if had_bars:
                logging.enable_progress_bar()
