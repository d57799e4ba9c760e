import os
import socket
import threading
import time
from functools import partial
from pathlib import Path

import click

from juncture.cli.site import data_option, open_site
from workspace.errors import InputError


@click.command()
@click.option(
    "--demo", is_flag=True, help="Add a project to explore, with a synthetic voice and simulated listeners."
)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option(
    "--public-url", envvar="JUNCTURE_PUBLIC_URL", help="The address by which others reach the server."
)
@click.option(
    "--host", help="The interface to listen on. By default loopback, or all if there is a public URL."
)
@data_option
def command(demo: bool, port: int, public_url: str | None, host: str | None, data: Path | None) -> None:
    """Run Juncture: its pages, its API and its background jobs."""
    if public_url:
        os.environ["JUNCTURE_PUBLIC_URL"] = public_url
    host = host or ("0.0.0.0" if public_url else "127.0.0.1")
    port = _check_port(host, port)
    open_site(data)

    from django.conf import settings

    from juncture import processes

    lines = _greeting(settings.PUBLIC_URL or f"http://127.0.0.1:{port}", demo)
    threading.Thread(target=_announce, args=[host, port, lines], daemon=True).start()
    processes.prepare_children()
    queues = [] if settings.REDIS_URL else ["quick", *["long"] * min(os.process_cpu_count() or 1, 8)]
    with processes.Supervisor([partial(processes.run_local_worker, queue) for queue in queues]):
        processes.serve_site(str(settings.WSGI_APPLICATION), host, port)


def _check_port(host: str, port: int) -> int:
    """Granian would share a taken port with another Juncture, and answers would go to either at random."""
    try:
        with socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        ) as probe:
            return probe.getsockname()[1]
    except OSError as error:
        raise InputError(
            f"Port {port} on {host} cannot be used. If Juncture is not running already, choose another with --port."
        ) from error


def _greeting(address: str, with_demo: bool) -> list[str]:
    from django.conf import settings
    from django.urls import reverse

    from workspace.accounts import Purpose, create_link, first_researcher, needs_first_account

    lines = [f"Juncture is running at {address}/ (Ctrl-C stops it)", f"Data folder: {settings.DATA_FOLDER}"]
    if with_demo:
        from juncture.demo.project import prepare_demo

        study = prepare_demo(first_researcher())
        lines.append(f"Sign in: {address}{create_link(Purpose.SIGN_IN, first_researcher(), study.project)}")
        lines.append(f"Listening test: {address}{reverse('listening:enter', args=[study.slug])}")
    elif needs_first_account():
        lines.append(f"Create the first account: {address}{create_link(Purpose.FIRST_ACCOUNT)}")
    return lines


def _announce(host: str, port: int, lines: list[str]) -> None:
    """Print the links once they work."""
    while True:
        try:
            socket.create_connection(({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host), port)).close()
        except OSError:
            time.sleep(0.05)
        else:
            click.echo("\n".join(lines))
            return
