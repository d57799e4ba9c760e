import os
import signal
import sys
import threading
from functools import partial
from pathlib import Path

import click

from juncture.cli.site import data_option, open_site
from workspace.errors import InputError


@click.command()
@click.option(
    "--processes", "process_count", type=click.IntRange(1), help="For long jobs. By default one per core."
)
@click.option("--check", is_flag=True, help="Only check that the database and Redis can be reached.")
@data_option
def command(process_count: int | None, check: bool, data: Path | None) -> None:
    """Run a lab server's background jobs, with Celery."""
    if not os.environ.get("REDIS_URL"):
        raise InputError("A worker needs REDIS_URL. Without Redis, `juncture serve` runs the jobs itself.")
    open_site(data, migrate=False)

    from juncture import processes
    from workspace.jobs.broker import is_redis_up

    if check:
        if not is_redis_up():
            raise InputError("Redis cannot be reached at REDIS_URL.")
        return
    processes.prepare_children()
    counts = {"quick": 1, "long": process_count or os.process_cpu_count() or 1}
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with processes.Supervisor([partial(processes.run_celery_worker, *share) for share in counts.items()]):
        click.echo("The worker is running.")
        threading.Event().wait()
