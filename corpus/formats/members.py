"""The files of a folder or a zip, under clean names."""

import io
import os
import re
import shutil
import stat
import struct
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import IO

import chardet
import regex

from corpus.formats.limits import MAX_FILES, MAX_TEXT_BYTES, MAX_UNPACKED_BYTES
from corpus.formats.pairing import ending_of
from workspace.errors import InputError

_JUNK = {"__macosx", "thumbs.db", "desktop.ini", "ehthumbs.db", "$recycle.bin", "@eadir", "icon\r"}
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, struct.error, ValueError)
_UTF8_FLAG, _PASSWORD_FLAG, _UNICODE_PATH_FIELD = 0x800, 0x1, 0x7075
# What Windows Explorer writes names in, by the language of the system.
_LATIN_ENCODINGS = ("utf-8", "cp437", "cp850", "cp852")
_OTHER_ENCODINGS = ("cp866", "cp932", "gb18030", "cp949", "big5")
_CAPITAL_INSIDE_A_WORD = regex.compile(r"[a-z](?![A-Z])\p{Lu}[a-z]")
# Speech shrinks to half or so and text to a tenth, but nothing real of this size shrinks a hundredfold.
_BOMB_BYTES, _BOMB_RATIO = 50 * 10**6, 100


@dataclass(frozen=True)
class Member:
    """A file by its path in the corpus. `stream` opens it, for reading from the start."""

    name: str
    size: int
    stream: Callable[[], AbstractContextManager[IO[bytes]]]

    @property
    def ending(self) -> str:
        return ending_of(self.name)

    def head(self) -> bytes:
        with self.stream() as file:
            return file.read(16)

    def read(self) -> bytes:
        if self.size > MAX_TEXT_BYTES:
            raise InputError(
                f"{self.name} is over {MAX_TEXT_BYTES // 10**6} MB, too large for text. Split it."
            )
        with self.stream() as file:
            return file.read(MAX_TEXT_BYTES)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The file where seeking is cheap, which it is not inside a zip."""
        with self.stream() as file:
            if not isinstance(file, zipfile.ZipExtFile):
                yield file
                return
            with tempfile.SpooledTemporaryFile(32 << 20) as copy:
                shutil.copyfileobj(file, copy, 1 << 20)
                copy.seek(0)
                yield copy


def clean_path(path: str) -> str:
    """A relative path with forward slashes, in NFC. One that climbs out of its folder is refused."""
    path = unicodedata.normalize("NFC", re.sub(r"[\x00-\x1f\ud800-\udfff]", "\ufffd", path)).replace(
        "\\", "/"
    )
    parts = [part for part in re.sub(r"^[A-Za-z]:/", "", path).split("/") if part not in ("", ".")]
    if ".." in parts:
        raise InputError(f'The path "{path}" leads out of its folder.')
    return "/".join(parts)


def is_junk(path: str) -> bool:
    """Whether an operating system or an editor left this behind."""
    parts = [part for part in path.replace("\\", "/").casefold().split("/") if part not in (".", "..")]
    return any(part in _JUNK or part.startswith((".", "~$")) or part.endswith("~") for part in parts)


def check_totals(name: str, count: int, size: int) -> None:
    if count > MAX_FILES:
        raise InputError(f"{name} holds more than {MAX_FILES:,} files. Split it into parts.")
    if size > MAX_UNPACKED_BYTES:
        raise InputError(f"{name} holds more than {MAX_UNPACKED_BYTES // 10**9} GB. Split it into parts.")


@contextmanager
def _open_path(path: Path, name: str) -> Iterator[IO[bytes]]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"{name} cannot be opened: {error.strerror}.") from error
    with file:
        yield file


def file_member(path: Path, name: str) -> Member:
    return Member(name, path.stat().st_size if path.exists() else 0, partial(_open_path, path, name))


def folder_members(folder: Path) -> list[Member]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename} cannot be opened: {error.strerror}.")

    members = []
    for parent, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        here = Path(parent)
        real, relative = here.resolve(), here.relative_to(folder).as_posix()
        above = {real, *(path.resolve() for path in here.parents)} if folders else set()
        folders[:] = [each for each in folders if not is_junk(each) and (real / each).resolve() not in above]
        for file in files:
            path = real / file
            if not is_junk(file) and (path.is_file() or not path.exists()):
                members.append(file_member(path, clean_path(f"{relative}/{file}")))
        check_totals(str(folder), len(members), 0)
    return members


def open_zip(file: IO[bytes] | Path, name: str) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(file)
    except _ZIP_ERRORS as error:
        raise InputError(
            f"{name} is an incomplete or damaged zip, as after an interrupted download. Zip or copy it again."
        ) from error


@lru_cache(maxsize=4)
def _shared_zip(path: Path, version: tuple[int, int], process: int) -> zipfile.ZipFile:
    """Listing a zip anew for each member would take quadratic time. Forked processes must not share one."""
    return open_zip(path, str(path))


def zip_at(path: Path) -> zipfile.ZipFile:
    status = path.stat()
    return _shared_zip(path, (status.st_mtime_ns, status.st_size), os.getpid())


def forget_zips() -> None:
    _shared_zip.cache_clear()


@contextmanager
def _open_zipped(archive: Callable[[], zipfile.ZipFile], position: int, name: str) -> Iterator[IO[bytes]]:
    damaged = InputError(f"{name} is damaged inside the zip. Zip it again.")
    info = archive().infolist()[position]
    if info.header_offset < 0:
        raise damaged
    try:
        file = archive().open(info)
    except (*_ZIP_ERRORS, OverflowError) as error:
        raise damaged from error
    try:
        with file:
            yield file
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise damaged from error


def zip_members(archive: Callable[[], zipfile.ZipFile], name: str, folder: str = "") -> list[Member]:
    """The files in the zip that `archive` returns, with `folder` before their names. Nothing is unpacked."""
    infos = archive().infolist()
    members = []
    for position, (info, path) in enumerate(zip(infos, _zipped_paths(infos), strict=True)):
        if path.endswith(("/", "\\")) or stat.S_ISLNK(info.external_attr >> 16) or is_junk(path):
            continue
        try:
            path = clean_path(f"{folder}/{clean_path(path)}")
        except InputError as error:
            raise InputError(f"{name} is refused. {error} Zip the folder again.") from error
        _check_readable(info, name)
        members.append(Member(path, info.file_size, partial(_open_zipped, archive, position, path)))
    size = sum(member.size for member in members)
    check_totals(name, len(members), size)
    if size > max(_BOMB_BYTES, _BOMB_RATIO * archive().start_dir):
        raise InputError(
            f"{name} would unpack to {size // 10**6:,} MB, over {_BOMB_RATIO} times its size, "
            "which no recordings do. If it is genuine, give the folder itself."
        )
    return members


def _check_readable(info: zipfile.ZipInfo, name: str) -> None:
    if info.flag_bits & _PASSWORD_FLAG:
        raise InputError(f"{name} has a password. Unpack it and give the folder, or zip it without one.")
    # The other methods cannot be unpacked within a bounded amount of memory, or not at all.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        method = {9: "Deflate64", 12: "bzip2", 14: "LZMA"}.get(info.compress_type, "an unusual")
        raise InputError(
            f"{name} uses {method} compression, which cannot be read. "
            "Unpack it and give the folder itself, or zip it again in parts under 2 GB."
        )


def _zipped_paths(infos: list[zipfile.ZipInfo]) -> list[str]:
    stated = [info.orig_filename if info.flag_bits & _UTF8_FLAG else _unicode_path(info) for info in infos]
    raw = [
        b"" if path else info.orig_filename.encode("cp437") for info, path in zip(infos, stated, strict=True)
    ]
    words = {word for path in raw for word in re.split(rb"[/.]", path) if not word.isascii()}
    sample = b" ".join(sorted(words))
    # A few names are little to go by: "élève" alone would pass for Japanese.
    letters = b"".join(run for run in re.findall(rb"[A-Za-z\x80-\xff]+", sample) if not run.isascii())
    is_latin = 2 * sum(byte < 128 for byte in letters) > len(letters)
    candidates = [
        each
        for each in _LATIN_ENCODINGS + (() if is_latin else _OTHER_ENCODINGS)
        if each == "utf-8" or not _CAPITAL_INSIDE_A_WORD.search(sample.decode(each, "replace"))
    ]
    encoding = chardet.detect(sample, include_encodings=candidates, no_match_encoding="cp437")["encoding"]
    return [
        path or data.decode(encoding or "cp437", "replace") for path, data in zip(stated, raw, strict=True)
    ]


def _unicode_path(info: zipfile.ZipInfo) -> str:
    """7-Zip and WinRAR repeat a name as UTF-8 in an extra field."""
    fields = io.BytesIO(info.extra)
    while len(head := fields.read(4)) == 4:
        kind, length = struct.unpack("<HH", head)
        body = fields.read(length)
        if kind == _UNICODE_PATH_FIELD:
            return body[5:].decode(errors="replace")
    return ""
