"""Downloads that are whole and checked, or absent. No message holds more of an address than its host and path."""

import logging
import time
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from http.client import responses
from pathlib import Path
from threading import Thread
from typing import BinaryIO

from clfbench.errors import UserError
from clfbench.files import replacing
from clfbench.readers.limits import MAX_BYTES
from clfbench.study.datasets import without_credentials

TIME_LIMIT = 1800.0  # seconds for all attempts together
SILENCE_LIMIT = 30.0  # seconds without a byte that end one attempt
PAUSES = (0.0, 1.0, 3.0)  # seconds before each attempt
_WORTH_RETRYING = {408, 429, 500, 502, 503, 504}


@dataclass
class _AttemptError(Exception):
    reason: str
    is_final: bool = False


@dataclass
class _LimitedFile:
    file: BinaryIO

    def write(self, block: bytes) -> None:
        if self.file.tell() + len(block) > MAX_BYTES:
            raise _AttemptError(f"it is larger than the limit of {MAX_BYTES / 1e9:g} GB", is_final=True)
        self.file.write(block)

    def flush(self) -> None:
        self.file.flush()


def _describe(error: Exception) -> _AttemptError:
    """The libraries' own messages quote the whole address, so only the kind of error is used."""
    import requests

    if isinstance(error, _AttemptError):
        return error
    if isinstance(error, requests.HTTPError):
        status = error.response.status_code
        return _AttemptError(f"the server answered {status} {responses.get(status, '')}", status not in _WORTH_RETRYING)
    if isinstance(error, requests.exceptions.SSLError):
        return _AttemptError("the secure connection failed or the server's certificate is not trusted")
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return _AttemptError("the connection was cut")
    if isinstance(error, requests.ConnectionError | requests.Timeout):
        return _AttemptError("the server cannot be reached or stopped answering")
    return _AttemptError(f"the request failed with {type(error).__name__}", is_final=True)


def _transfer(url: str, file: BinaryIO, deadline: float) -> None:
    """A socket's timeout starts anew with each byte, so a thread does the waiting. It ends once `file` is closed."""
    import pooch

    logging.getLogger("urllib3").setLevel(logging.ERROR)  # it logs addresses with their query
    outcome: Future[_AttemptError | None] = Future()

    def run() -> None:
        try:
            pooch.HTTPDownloader(timeout=SILENCE_LIMIT, chunk_size=1 << 16)(url, _LimitedFile(file), None)
            outcome.set_result(None)
        except Exception as error:
            outcome.set_result(_describe(error))

    Thread(target=run, daemon=True).start()
    failure: _AttemptError | None = _AttemptError(f"it took longer than {TIME_LIMIT:g} seconds", is_final=True)
    with suppress(TimeoutError):
        failure = outcome.result(timeout=deadline - time.monotonic())
    if failure:
        raise failure


def download(url: str, path: Path, checksum: str | None, algorithm: str = "sha256") -> Path:
    """Make `path` hold the file at `url`. A file already there is used if it has the checksum."""
    import pooch

    def mismatch(file: Path) -> str | None:
        found = checksum and pooch.file_hash(file, algorithm)
        return found if checksum and found != checksum.lower() else None

    if path.is_file() and not mismatch(path):
        return path
    path.unlink(missing_ok=True)
    deadline = time.monotonic() + TIME_LIMIT
    for pause in PAUSES:
        time.sleep(pause)
        try:
            with replacing(path) as scratch:
                with scratch.open("wb") as file:
                    _transfer(url, file, deadline)
                if found := mismatch(scratch):
                    raise _AttemptError(f"its {algorithm} is {found}, not {checksum}")
            return path
        except _AttemptError as error:
            reason = error.reason.strip()
            if error.is_final:
                break
    raise UserError(
        f"cannot download {without_credentials(url)}: {reason}. "
        "Check the entry and the network, or fetch the file yourself and name it in `path`."
    )
