"""A caller's paths, and writing a file so that it appears whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from passdown import checks
from passdown.errors import InvalidInput, Unavailable


def path(given: object, what: str) -> Path:
    """The full path, with `~` and links resolved. It need not exist, but could."""
    if not isinstance(given, str | os.PathLike):
        raise InvalidInput(f"{what} must be a path, not {type(given).__name__}")
    try:
        found = Path(checks.text(os.fspath(given), what)).expanduser()
        found.exists()
        return found if found.is_fifo() or found.is_char_device() else found.resolve()
    except (OSError, RuntimeError) as error:
        raise InvalidInput(f"cannot use {os.fspath(given):.200}: {getattr(error, 'strerror', error)}") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch file beside the path, which takes its place if the block succeeds."""
    if path.is_dir():
        raise InvalidInput(f"cannot write {path}: it is a folder")
    if not path.parent.is_dir():
        raise InvalidInput(f"cannot write {path}: there is no folder {path.parent}")
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".passdown-") as folder:
            yield (scratch := Path(folder) / path.name)
            with scratch.open("rb+") as file:
                os.fsync(file.fileno())
            scratch.replace(path)
    except OSError as error:
        raise Unavailable(f"cannot write {path}: {error.strerror}") from error
