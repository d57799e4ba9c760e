"""The database as lines of JSON, which SQLite and PostgreSQL both take.

Rows go out and come in through the models of the migrations that they were stored under, not today's.
That is how a backup from any earlier version can be restored, and then migrated.
"""

import base64
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model

from workspace.errors import InputError

Migration = tuple[str, str]

# Sign-in sessions and failed attempts are not worth keeping, and Django makes the others itself.
_PASSING_APPS = {"axes", "contenttypes", "sessions"}


def applied_migrations() -> list[Migration]:
    """The latest migration that each app has had. Empty in a new database."""
    loader = MigrationExecutor(connection).loader
    applied = {node for node in loader.applied_migrations if node[0] not in _PASSING_APPS}
    check_migrations_are_known(applied, "The database")
    return sorted(
        node
        for node in applied
        if not any(
            child.key in applied and child.key[0] == node[0] for child in loader.graph.node_map[node].children
        )
    )


def check_migrations_are_known(migrations: Iterable[Migration], subject: str) -> None:
    if set(migrations) - set(MigrationExecutor(connection).loader.graph.nodes):
        raise InputError(
            f"{subject} was written by a newer Juncture than this one. Upgrade Juncture to open it."
        )


def stored_models(migrations: list[Migration]) -> list[type[Model]]:
    state = MigrationExecutor(connection).loader.project_state(migrations)
    return [
        model
        for model in state.apps.get_models(include_auto_created=True)
        if model._meta.app_label not in {*_PASSING_APPS, "auth"} or model._meta.label == "auth.User"
    ]


@contextmanager
def snapshot() -> Iterator[None]:
    """Read the database as of one moment, without holding up anybody who writes."""
    begin = {"sqlite": "BEGIN DEFERRED", "postgresql": "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"}
    with connection.cursor() as cursor:
        cursor.execute(begin[connection.vendor])
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _encode(value: Any) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def dump_rows(model: type[Model]) -> Iterator[bytes]:
    """A line of column names, then a line for each row."""
    columns = [field.attname for field in model._meta.concrete_fields]
    encode = json.JSONEncoder(default=_encode, separators=(",", ":")).encode
    yield encode(columns).encode() + b"\n"
    for row in model._base_manager.order_by("pk").values_list(*columns).iterator(500):
        yield encode(row).encode() + b"\n"


@transaction.atomic
def replace_rows(tables: Iterable[tuple[type[Model], Iterator[bytes]]]) -> None:
    """All or nothing. Foreign keys are checked at the end, so the tables may come in any order."""
    for model, lines in tables:
        fields = {field.attname: field for field in model._meta.concrete_fields}
        for field in fields.values():
            field.auto_now = field.auto_now_add = False  # type: ignore[attr-defined]
        columns = json.loads(next(lines))
        rows = (
            model(
                **{
                    name: fields[name].to_python(cell)
                    for name, cell in zip(columns, json.loads(line), strict=True)
                }
            )
            for line in lines
        )
        with connection.cursor() as cursor:
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(model._meta.db_table)}")
            while batch := list(islice(rows, 500)):
                model._base_manager.bulk_create(batch)
            for statement in connection.ops.sequence_reset_sql(no_style(), [model]):
                cursor.execute(statement)
