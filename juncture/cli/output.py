"""Results go to standard output, and everything else to standard error."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON for other programs to read.")


def print_json(value: object) -> None:
    # Bytes, so that the output is UTF-8 whatever the console's encoding.
    click.echo(json.dumps(value, ensure_ascii=False, allow_nan=False).encode(errors="backslashreplace"))


def warn(message: str) -> None:
    click.echo(f"Warning: {message}", err=True)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Yields a function to call with the fraction done."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(title, total=1)
        yield lambda fraction: bar.update(task, completed=fraction)
