from pathlib import Path

import click

from juncture.cli.output import progress_bar
from juncture.cli.site import data_option, open_site


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@data_option
def command(file: Path, data: Path | None) -> None:
    """Load the backup FILE into an empty data folder or database."""
    open_site(data, migrate=False)

    from juncture.backup.archive import restore_backup

    with progress_bar("Restoring") as on_progress:
        restore_backup(file, on_progress)
    serve = f'juncture serve --data "{data}"' if data else "juncture serve"
    click.echo(f"Restored {file}. Start Juncture with `{serve}`.")
