"""Writes that need not wait for the disk. Every other commit does."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection


@contextmanager
def without_waiting_for_disk() -> Iterator[None]:
    """SQLite has one writer at a time, so a flush holds up everyone. Only a power cut can lose such a write,
    and only until the next ordinary commit, which flushes the whole log.
    """
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        yield
        return
    connection.ensure_connection()
    database = connection.connection
    (usual,) = database.execute("PRAGMA synchronous").fetchone()
    database.execute("PRAGMA synchronous=NORMAL")
    try:
        yield
    finally:
        database.execute(f"PRAGMA synchronous={usual}")
