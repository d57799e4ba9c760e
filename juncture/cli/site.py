"""What the commands that need the database share."""

import os
from pathlib import Path

import click

from workspace.errors import InputError

data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    help="The data folder. By default JUNCTURE_DATA, or else juncture-data in your home folder.",
)


def open_site(data: Path | None = None, *, migrate: bool = True) -> None:
    """Set Django up on a data folder, and bring its database up to date."""
    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.db import DatabaseError, connection

    if data:
        os.environ["JUNCTURE_DATA"] = str(data.resolve())
    os.environ["DJANGO_SETTINGS_MODULE"] = "juncture.settings"
    try:
        import juncture.celery  # noqa: F401

        django.setup()
        connection.ensure_connection()
        if migrate:
            from juncture.upgrade import upgrade_database

            upgrade_database()
    except ImproperlyConfigured as error:
        raise InputError(str(error)) from error
    except DatabaseError as error:
        raise InputError(f"The database cannot be opened: {error}") from error
