import io
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from typing import IO


class _Pipe(io.RawIOBase):
    """Holds what is written until it is taken. It cannot seek, so `zipfile` never goes back to a header."""

    def __init__(self) -> None:
        self._written: list[bytes] = []

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._written.append(data)
        return len(data)

    def take(self) -> bytes:
        written, self._written = self._written, []
        return b"".join(written)


def stream_zip(members: Iterable[tuple[str, bytes]]) -> Iterator[bytes]:
    """Names and contents as a zip, a member at a time."""
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members:
            archive.writestr(name, content)
            yield pipe.take()
    yield pipe.take()


def write_zip(members: Iterable[tuple[str, bytes]]) -> IO[bytes]:
    """The whole zip in a temporary file, so that a member's error can still be the response."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    file.writelines(stream_zip(members))
    file.seek(0)
    return file
