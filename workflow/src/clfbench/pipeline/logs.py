"""A job's log, which keeps the beginning and the end of what its workers print."""

import os
import threading
from pathlib import Path
from types import TracebackType
from typing import Self

KEPT_AT_EACH_END = 500_000  # bytes


class Log:
    """The file exists only if something was printed. Its beginning can be followed while the job runs."""

    def __init__(self, path: Path, link: Path | None = None) -> None:
        """`link` is a second path under which the log can be found."""
        self.path, self._link = path, link
        self._size = 0
        self._end = bytearray()
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        self.path.unlink(missing_ok=True)
        return self

    def write(self, printed: bytes) -> None:
        with self._lock:
            room = max(0, KEPT_AT_EACH_END - self._size)
            self._size += len(printed)
            self._append(printed[:room])
            self._end += printed[room:]
            del self._end[:-KEPT_AT_EACH_END]

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        if (left_out := self._size - 2 * KEPT_AT_EACH_END) > 0:
            self._append(f"\n[{left_out:,} bytes are left out here.]\n".encode())
        self._append(bytes(self._end))
        if self._link and self.path.exists():
            self._link.unlink(missing_ok=True)
            self._link.symlink_to(os.path.relpath(self.path, self._link.parent))

    def _append(self, text: bytes) -> None:
        if text:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                file.write(text)
