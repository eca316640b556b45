"""Where a tenant's sealed index lives: numbered generations, of which a pointer file names the current one."""

import json
import mmap
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

from passdown.recall import sealed
from passdown.recall.sealed import Sealed

_POINTER = "current"
_LOCK = "lock"


class Folder:
    def __init__(self, root: Path, tenant: str) -> None:
        # A digest, since tenants that differ by case or punctuation must not meet in a file system.
        self.path = root / sha256(tenant.encode()).hexdigest()[:24]
        self._sound: set[tuple[str, int, int]] = set()

    def generation(self) -> int:
        try:
            return int((self.path / _POINTER).read_text(encoding="ascii"))
        except (OSError, ValueError):
            return 0

    def current(self) -> Path:
        return self.path / str(self.generation())

    def published(self) -> datetime | None:
        """When the current generation was finished."""
        try:
            return datetime.fromtimestamp((self.path / _POINTER).stat().st_mtime, UTC)
        except OSError:
            return None

    def occupied(self) -> bool:
        return any(self.path.glob("[0-9]*"))

    def open(self) -> Sealed | None:
        """The current generation, or None if it is missing or damaged."""
        folder = self.current()
        try:
            self._check(folder)
            return Sealed(sealed.reopen(folder))
        except (OSError, ValueError, LookupError, TypeError):
            return None

    @contextmanager
    def locked(self, wait: float) -> Iterator[None]:
        """The right to write, which one process has at a time. Raises `TimeoutError`."""
        from filelock import FileLock  # slow to import, and most processes only read

        self.path.mkdir(parents=True, exist_ok=True, mode=0o700)
        with FileLock(self.path / _LOCK, timeout=wait):
            yield

    def fresh(self) -> Path:
        """An empty folder for the next generation."""
        folder = self.path / str(self.generation() + 1)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        return folder

    def publish(self, folder: Path | None) -> None:
        """Make this generation, or none, the current one, and delete the others."""
        if folder and folder != self.current():
            draft = self.path / f"{_POINTER}.new"
            draft.write_text(folder.name, encoding="ascii")
            draft.replace(self.path / _POINTER)
        for old in self.path.glob("[0-9]*"):
            if old != folder:
                shutil.rmtree(old)

    def _check(self, folder: Path) -> None:
        """Compare each segment file with the CRC in its footer: tantivy itself would read damage as data."""
        segments = json.loads((folder / "meta.json").read_bytes())["segments"]
        live = {segment["segment_id"].replace("-", "") for segment in segments}
        sound = set()
        for path in folder.iterdir():
            if path.name.partition(".")[0] in live:
                status = path.stat()
                stamp = (path.name, status.st_size, status.st_mtime_ns)
                if stamp not in self._sound:
                    _check_file(path)
                sound.add(stamp)
        self._sound = sound


def _check_file(path: Path) -> None:
    # The file ends with a JSON footer, the footer's length and a magic number, of four bytes each.
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
        end = len(mapped) - 8 - int.from_bytes(mapped[-8:-4], "little")
        with memoryview(mapped) as view:
            if end < 0 or zlib.crc32(view[:end]) != json.loads(mapped[end:-8])["crc"]:
                raise ValueError(f"{path} is damaged")
