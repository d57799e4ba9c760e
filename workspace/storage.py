"""Whole folders in Django's storage, which may be a disk or an S3 bucket."""

from collections.abc import Iterator

from django.core.files.storage import default_storage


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
