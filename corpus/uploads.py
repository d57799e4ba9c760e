"""Receiving an upload part by part, so that it can be of any size and go on after an interruption."""

import io
from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils import timezone

from corpus.formats.members import check_totals, clean_path
from corpus.models import Outcome, Upload
from corpus.stored_files import NewFiles, discard_unreferenced, naming_a_full_disk
from workspace.errors import InputError
from workspace.fingerprints import digest
from workspace.models import Project

KEPT_FOR = timedelta(days=7)


def _title(paths: Sequence[str]) -> str:
    first, *others = dict.fromkeys(path.split("/")[0] for path in paths)
    return first[:150] + (f" and {len(others):,} more" if others else "")


def begin_upload(
    project: Project, user: User, files: Sequence[dict[str, Any]], on_conflict: str = Upload.OnConflict.KEEP
) -> Upload:
    """`files` have a `path`, a `size` and perhaps a time `modified`.

    If the same user was interrupted while sending the same files, this is that upload again.
    """
    listed = [[clean_path(file["path"]), file["size"]] for file in files]
    if not listed or not all(path for path, _ in listed):
        raise InputError("Choose at least one file, and give each a name.")
    size = sum(file["size"] for file in files)
    check_totals("The upload", len(listed), size)
    _discard_old_parts(project)
    # Without times, a file that was edited to the same size could be joined to its old beginning.
    times = [file.get("modified") for file in files]
    fingerprint = digest(listed, times) if all(times) else ""
    waiting = project.uploads.filter(user=user, state=Upload.State.RECEIVING, on_conflict=on_conflict)
    if fingerprint and (interrupted := waiting.filter(fingerprint=fingerprint).first()):
        waiting.filter(pk=interrupted.pk).update(created_at=timezone.now())  # Its week starts again.
        return interrupted
    with naming_a_full_disk():
        return project.uploads.create(
            user=user,
            title=_title([path for path, _ in listed]),
            files=listed,
            size=size,
            fingerprint=fingerprint,
            on_conflict=on_conflict,
        )


def receive_part(upload: Upload, number: int, content: bytes) -> None:
    """Sending a part twice does no harm."""
    if upload.state != Upload.State.RECEIVING:
        raise InputError("This upload is complete already.")
    if number >= upload.part_count:
        raise InputError(f"This upload has {upload.part_count} parts, counted from 0.")
    expected = min(upload.part_size, upload.size - number * upload.part_size)
    if len(content) != expected:
        raise InputError(
            f"Part {number} must hold {expected} bytes, and {len(content)} arrived. Send it again."
        )
    with naming_a_full_disk(), NewFiles(upload.project) as new_files:
        name = new_files.store("uploads", io.BytesIO(content))
        part, _ = upload.parts.get_or_create(number=number, defaults={"file": name})
        new_files.claim([part.file.name])


def receive_whole(project: Project, user: User, files: Iterable[UploadedFile], on_conflict: str) -> Upload:
    """For files that came in one request."""
    files = list(files)
    upload = begin_upload(project, user, [{"path": f.name, "size": f.size} for f in files], on_conflict)
    waiting, number = bytearray(), 0
    try:
        for chunk in (chunk for file in files for chunk in file.chunks()):
            waiting += chunk
            while len(waiting) >= upload.part_size:
                receive_part(upload, number, bytes(waiting[: upload.part_size]))
                del waiting[: upload.part_size]
                number += 1
        if waiting:
            receive_part(upload, number, bytes(waiting))
    except BaseException:
        delete_upload(upload)
        raise
    return upload


@transaction.atomic
def mark_complete(upload: Upload) -> bool:
    """Whether this call, and no earlier one, found the upload complete."""
    if missing := upload.missing_parts():
        raise InputError(f"{len(missing)} of {upload.part_count} parts have not arrived. Send them first.")
    receiving = Upload.objects.filter(pk=upload.pk, state=Upload.State.RECEIVING)
    return bool(receiving.update(state=Upload.State.IMPORTING))


def can_settle(upload: Upload) -> bool:
    """Whether it has conflicts, and still has the files to settle them with."""
    is_waiting = upload.state == Upload.State.DONE and upload.lines.filter(outcome=Outcome.CONFLICT).exists()
    return is_waiting and upload.parts.exists()


def discard_parts(upload: Upload) -> None:
    names = list(upload.parts.values_list("file", flat=True))
    upload.parts.all().delete()
    discard_unreferenced(names)


def _discard_old_parts(project: Project) -> None:
    old = project.uploads.filter(created_at__lt=timezone.now() - KEPT_FOR, parts__isnull=False)
    for upload in old.exclude(state=Upload.State.IMPORTING).only("project").distinct():
        discard_parts(upload)


def delete_upload(upload: Upload) -> None:
    """Removes its report and its parts. Its recordings stay."""
    discard_parts(upload)
    upload.delete()
