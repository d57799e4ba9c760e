from pathlib import Path

import click

from juncture.cli.output import progress_bar, warn
from juncture.cli.site import data_option, open_site


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@data_option
def command(file: Path, data: Path | None) -> None:
    """Save the database and every stored file as FILE. The server may be running."""
    open_site(data, migrate=False)

    from juncture.backup.archive import write_backup

    with progress_bar("Copying") as on_progress:
        missing = write_backup(file, on_progress=on_progress)
    for name in missing:
        warn(f"{name} is not in the backup: it is missing from storage, or was deleted while the backup ran.")
    click.echo(
        f"Saved {file} ({file.stat().st_size / 1e6:,.1f} MB). It holds personal data: keep it private."
    )
