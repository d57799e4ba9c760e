"""The `juncture` command. Each subcommand imports its libraries when it runs, so that --help is quick."""

import importlib
import os
from typing import Any

import click

from workspace.errors import InputError

_MODULES = {
    "serve": "serve",
    "import": "import_corpus",
    "inspect": "inspect",
    "consensus": "consensus",
    "segment": "segment",
    "train": "train",
    "rhythm": "rhythm",
    "align": "align",
    "boundaries": "boundaries",
    "backup": "backup",
    "restore": "restore",
    "worker": "worker",
    "reset-password": "reset_password",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        return importlib.import_module(f"{__name__}.{_MODULES[cmd_name]}").command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise  # Click ends quietly when a pipe's reader has gone.
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from error


@click.group(cls=_Commands)
@click.version_option(package_name="juncture")
def main() -> None:
    """Listening tests, consensus phrase boundaries and rhythm analysis."""
    # Our parallelism is by process; BLAS threads on top of that only fight over the cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
