"""Bringing a stored database up to this version."""

import click
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from juncture.backup.archive import write_backup
from juncture.backup.rows import applied_migrations


def upgrade_database() -> None:
    is_in_use = bool(applied_migrations())
    executor = MigrationExecutor(connection)
    if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
        return
    if is_in_use:
        copy = settings.DATA_FOLDER / f"database-before-{settings.VERSION}-{timezone.now():%Y%m%d-%H%M%S}.zip"
        write_backup(copy, with_files=False)
        click.echo(f"Upgrading the database. Its present state is saved as {copy}", err=True)
    call_command("migrate", verbosity=0, skip_checks=True)
