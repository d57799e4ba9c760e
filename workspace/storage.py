"""What Django's storage lacks, for a disk and an S3 bucket alike."""

import io
from collections.abc import Iterator
from typing import IO, Any

from django.core.files.storage import default_storage


class _S3Reader(io.RawIOBase):
    def __init__(self, s3_object: Any) -> None:
        self._object, self._position = s3_object, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._object.content_length)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        end = min(self._position + len(buffer), self._object.content_length)
        if end <= self._position:
            return 0
        part = self._object.get(Range=f"bytes={self._position}-{end - 1}")["Body"].read()
        buffer[: len(part)] = part
        self._position += len(part)
        return len(part)


def open_for_seeking(name: str) -> IO[bytes]:
    """A stored file of which only parts will be read. From S3, `default_storage.open` fetches all of it."""
    file = default_storage.open(name)
    return io.BufferedReader(_S3Reader(file.obj), 2**19) if hasattr(file, "obj") else file


def list_stored_files(folder: str = "") -> Iterator[str]:
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    prefix = f"{folder}/" if folder else ""
    yield from (prefix + name for name in files)
    for name in folders:
        yield from list_stored_files(prefix + name)


def delete_stored_folder(folder: str) -> None:
    for name in list_stored_files(folder):
        default_storage.delete(name)
