from pathlib import Path

import click

from juncture.cli.site import data_option, open_site
from workspace.errors import InputError


@click.command()
@click.argument("email")
@click.option("--port", default=8000, show_default=True, help="The server's port, if it has no public URL.")
@data_option
def command(email: str, port: int, data: Path | None) -> None:
    """Print a link with which a researcher chooses a new password."""
    open_site(data)

    from django.conf import settings

    from workspace.accounts import find_user, password_reset_path

    user = find_user(email)
    if user is None:
        raise InputError(f"No account in {settings.DATA_FOLDER} has the address {email}.")
    click.echo((settings.PUBLIC_URL or f"http://127.0.0.1:{port}") + password_reset_path(user))
