"""Files in storage. None is ever overwritten, and none is deleted while any row still names it."""

import errno
import hashlib
import secrets
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import batched
from typing import IO, Any, Self

from django.apps import apps
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import OperationalError, models

from workspace.errors import InputError
from workspace.models import Project

_BATCH = 500


class DiskFullError(InputError):
    pass


def batches[T](values: Iterable[T], size: int = _BATCH) -> Iterator[list[T]]:
    """By default, few enough for one `IN` clause."""
    return map(list, batched(values, size, strict=False))


def sha256_of(file: IO[bytes]) -> str:
    file.seek(0)
    digest = hashlib.sha256()
    while block := file.read(1 << 20):
        digest.update(block)
    return digest.hexdigest()


@contextmanager
def naming_a_full_disk() -> Iterator[None]:
    try:
        yield
    except (OSError, OperationalError) as error:
        is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        if is_full or "disk is full" in str(error) or "No space left" in str(error):
            raise DiskFullError(
                "The server's disk is full. Free some space and try again: what was saved is complete, "
                "and the rest will be added."
            ) from error
        raise


class NewFiles:
    """Stores files ahead of the rows that will name them. On leaving, those that no row names are deleted."""

    def __init__(self, project: Project) -> None:
        self._folder = project.folder
        self._unclaimed: list[str] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        for name in self._unclaimed:
            default_storage.delete(name)

    def store(self, folder: str, file: IO[bytes], ending: str = "") -> str:
        name = f"{self._folder}/{folder}/{secrets.token_hex(16)}{ending}"
        self._unclaimed.append(name)  # First, because a failed write leaves the start of a file.
        file.seek(0)
        self._unclaimed[-1] = default_storage.save(name, File(file))
        return self._unclaimed[-1]

    def store_flac(self, write: Callable[[IO[bytes]], Any]) -> dict[str, str]:
        """A recording's `audio` and `audio_sha256`, from a function that writes the FLAC."""
        with tempfile.SpooledTemporaryFile(16 << 20) as flac:
            write(flac)
            return {"audio_sha256": sha256_of(flac), "audio": self.store("audio", flac, ".flac")}

    def claim(self, names: Iterable[str]) -> None:
        """Call once the rows that name these files are committed."""
        claimed = set(names)
        self._unclaimed = [name for name in self._unclaimed if name not in claimed]


def file_fields(model: type[models.Model]) -> list[str]:
    return [field.name for field in model._meta.concrete_fields if isinstance(field, models.FileField)]


def discard_unreferenced(names: Iterable[str]) -> None:
    """Deletes those of these files that no row of any model names. An open study keeps its audio this way."""
    unreferenced = set(names) - {""}
    for model in apps.get_models():
        for field in file_fields(model):
            rows = model._default_manager.order_by()
            if len(unreferenced) <= _BATCH:
                rows = rows.filter(**{f"{field}__in": unreferenced})
            unreferenced = unreferenced.difference(rows.values_list(field, flat=True).iterator())
    for name in unreferenced:
        default_storage.delete(name)
