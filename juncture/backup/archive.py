"""Writing a backup, and restoring one into an empty installation."""

import json
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.models import FileField
from django.utils import timezone

from juncture.backup import rows
from workspace.accounts import needs_first_account
from workspace.errors import InputError
from workspace.models import Project
from workspace.storage import list_stored_files

FORMAT = 1
_CONTENTS = "juncture-backup.json"
_FILES = "files/"


def write_backup(
    path: Path, *, with_files: bool = True, on_progress: Callable[[float], None] = lambda _: None
) -> list[str]:
    """Safe while the server runs. Returns the names of any files that rows refer to but storage lacks."""
    migrations = rows.applied_migrations()
    if not migrations:
        raise InputError(
            f"There is nothing to back up in {settings.DATA_FOLDER}. Name the data folder with --data."
        )
    if path.exists() and path.stat().st_size:
        raise InputError(f"{path} exists already. Choose another name, or remove it first.")
    if not path.parent.is_dir():
        raise InputError(f"{path.parent} is not a folder.")
    # Written aside and moved into place, so that a file of that name is always a whole backup.
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder) / "backup.zip"
        draft.touch(mode=0o600)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            needed = _write_rows(archive, migrations)
            missing = needed - _write_files(archive, on_progress) if with_files else set()
        draft.replace(path)
    return sorted(missing)


def _write_rows(archive: zipfile.ZipFile, migrations: list[rows.Migration]) -> set[str]:
    """Returns the names of the stored files that the rows refer to."""
    contents = {
        "format": FORMAT,
        "program_version": settings.VERSION,
        "made_at": timezone.now().isoformat(),
        "migrations": migrations,
        # Participants' pseudonyms for platform IDs and browsers are keyed with it.
        "secret_key": settings.SECRET_KEY,
    }
    archive.writestr(_CONTENTS, json.dumps(contents, indent=1))
    needed: set[str] = set()
    models = rows.stored_models(migrations)
    with rows.snapshot():
        for model in models:
            with archive.open(f"rows/{model._meta.label_lower}.jsonl", "w", force_zip64=True) as member:
                member.writelines(rows.dump_rows(model))
            for field in model._meta.concrete_fields:
                if isinstance(field, FileField):
                    needed.update(filter(None, model._base_manager.values_list(field.attname, flat=True)))
    return needed


def _write_files(archive: zipfile.ZipFile, on_progress: Callable[[float], None]) -> set[str]:
    names, written = list(list_stored_files()), set()
    for done, name in enumerate(names):
        try:
            file = default_storage.open(name)
        except FileNotFoundError:
            continue  # Deleted since the listing, as the parts of an upload are.
        # A ZipInfo of our own is stored as it is: audio does not compress.
        with file, archive.open(zipfile.ZipInfo(_FILES + name), "w", force_zip64=True) as member:
            shutil.copyfileobj(file, member, 2**20)
        written.add(name)
        on_progress(done / len(names))
    return written


def restore_backup(path: Path, on_progress: Callable[[float], None] = lambda _: None) -> None:
    if Project._meta.db_table in connection.introspection.table_names() and (
        Project.objects.exists() or not needs_first_account()
    ):
        raise InputError(
            "This installation has accounts or projects, which a restore would replace. "
            "Restore into an empty data folder (--data) or an empty database."
        )
    try:
        with zipfile.ZipFile(path) as archive:
            _restore(archive, path, on_progress)
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise InputError(f"{path} is damaged, cut short or no backup ({error}).") from error
    call_command("migrate", verbosity=0, skip_checks=True)


def _restore(archive: zipfile.ZipFile, path: Path, on_progress: Callable[[float], None]) -> None:
    if _CONTENTS not in archive.namelist():
        raise InputError(f"{path} is not a backup made by `juncture backup`.")
    contents = json.loads(archive.read(_CONTENTS))
    migrations = [(app, name) for app, name in contents["migrations"]]
    rows.check_migrations_are_known(migrations, str(path))

    # Files first: until the rows are committed the installation is empty, and the restore can be repeated.
    members = [name for name in archive.namelist() if name.startswith(_FILES)]
    for done, member in enumerate(members):
        name = member.removeprefix(_FILES)
        default_storage.delete(name)
        with archive.open(member) as file:
            default_storage.save(name, File(file))
        on_progress(done / len(members))

    settings.SECRET_KEY_PATH.touch(mode=0o600)
    settings.SECRET_KEY_PATH.write_text(contents["secret_key"])
    MigrationExecutor(connection).migrate(migrations)
    rows.replace_rows(
        (model, archive.open(f"rows/{model._meta.label_lower}.jsonl"))
        for model in rows.stored_models(migrations)
    )
