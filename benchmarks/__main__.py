"""`python -m benchmarks NAME` calls `run()` in the module of that name and prints its figures."""

import importlib
import os
import pkgutil
from pathlib import Path

import click

from juncture.cli.output import json_option, print_json

NAMES = [
    module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]) if module.name[0] != "_"
]


@click.command()
@click.argument("name", type=click.Choice(NAMES))
@json_option
def main(name: str, as_json: bool) -> None:
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    figures = importlib.import_module(f"benchmarks.{name}").run()
    if as_json:
        print_json(figures)
    else:
        for key, value in figures.items():
            click.echo(f"{key}: {value}")


if __name__ == "__main__":
    main()
