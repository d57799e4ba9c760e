"""The files of an upload, read where they lie: in its parts, in storage."""

import io
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import accumulate
from typing import IO, Any

from django.core.files.storage import default_storage

from corpus.formats.members import Member, check_totals, is_junk, open_zip, zip_members
from corpus.models import Upload
from workspace.errors import InputError

# A remote storage fetches a part whole, and a recording, its transcript and its TextGrid may lie far apart.
_PARTS_KEPT_OPEN = 6


class _Parts:
    def __init__(self, upload: Upload) -> None:
        self._names = dict(upload.parts.values_list("number", "file"))
        self._part_size = upload.part_size
        self._open: OrderedDict[int, IO[bytes]] = OrderedDict()

    def read(self, position: int, count: int) -> bytes:
        """Up to `count` bytes, as far as the end of their part."""
        number, offset = divmod(position, self._part_size)
        if number not in self._open:
            self._open[number] = default_storage.open(self._names[number])
            if len(self._open) > _PARTS_KEPT_OPEN:
                self._open.popitem(last=False)[1].close()
        self._open.move_to_end(number)
        self._open[number].seek(offset)
        if data := self._open[number].read(min(count, self._part_size - offset)):
            return data
        raise OSError(f"Part {number} of the upload is shorter in storage than when it arrived.")

    def close(self) -> None:
        for file in self._open.values():
            file.close()


class _Stretch(io.RawIOBase):
    def __init__(self, parts: _Parts, start: int, size: int) -> None:
        self._parts, self._start, self._size, self._position = parts, start, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        position = offset + (0, self._position, self._size)[whence]
        if position < 0:
            raise OSError("Cannot seek to before the start of a file.")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        count = min(len(buffer), self._size - self._position)
        data = self._parts.read(self._start + self._position, count) if count > 0 else b""
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


def _open_stretch(parts: _Parts, start: int, size: int) -> IO[bytes]:
    return io.BufferedReader(_Stretch(parts, start, size), 1 << 16)


@contextmanager
def uploaded_members(upload: Upload, on_refusal: Callable[[str, str], None]) -> Iterator[list[Member]]:
    """The upload's files, with each zip that was dropped by itself opened. `on_refusal` hears of a bad zip."""
    with ExitStack() as stack:
        stack.callback((parts := _Parts(upload)).close)
        starts = accumulate((size for _, size in upload.files), initial=0)
        files = [
            Member(path, size, partial(_open_stretch, parts, start, size))
            for (path, size), start in zip(upload.files, starts, strict=False)
        ]
        zips = {
            file.name: file for file in files if "/" not in file.name and file.name.lower().endswith(".zip")
        }
        members = [file for file in files if file.name not in zips and not is_junk(file.name)]
        for name, file in zips.items():
            try:
                archive = stack.enter_context(open_zip(stack.enter_context(file.stream()), name))
                # Zips of one speaker each may well hold the same names.
                folder = name[: -len(".zip")] if len(zips) > 1 else ""
                members += zip_members(lambda archive=archive: archive, name, folder)  # type: ignore[misc]
            except InputError as error:
                on_refusal(name, str(error))
        check_totals(upload.title, len(members), sum(member.size for member in members))
        yield members
