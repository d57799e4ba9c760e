from pathlib import Path
from typing import TYPE_CHECKING

import click

from juncture.cli.output import json_option, print_json, progress_bar, warn
from juncture.cli.site import data_option, open_site
from workspace.errors import InputError

if TYPE_CHECKING:
    from workspace.models import Project


@click.command("import")
@click.argument("corpus", type=click.Path(exists=True, path_type=Path))
@click.option("--project", "project_name", required=True, metavar="NAME", help="Made if there is none yet.")
@click.option("--owner", metavar="EMAIL", help="Whose project it is. By default the administrator's.")
@click.option(
    "--on-conflict",
    type=click.Choice(["keep", "replace", "add"]),
    default="keep",
    show_default=True,
    help="What to do where the project has other audio under a name, or edits that differ.",
)
@data_option
@json_option
def command(
    corpus: Path, project_name: str, owner: str | None, on_conflict: str, data: Path | None, as_json: bool
) -> None:
    """Load a folder, a zip or one audio file that is already on the server.

    Running it again adds no duplicates. Exits with 1 if a file could not be read or needs a decision;
    all the others are imported.
    """
    open_site(data)
    from corpus.importing import import_corpus
    from corpus.models import Outcome
    from workspace.projects import record_action

    project = _find_or_make_project(project_name.strip(), owner)
    with progress_bar(f"Importing {click.format_filename(corpus)}") as on_progress:
        upload = import_corpus(project, corpus, on_progress, on_conflict=on_conflict)
    record_action(project, None, f"Imported {upload.title} from the command line.")
    counts = upload.count_outcomes()
    lines = upload.lines.order_by("name").values("name", "outcome", "preview", "notes")
    if as_json:
        print_json(
            {"project": project.pk, "outcomes": counts, "warnings": upload.warnings, "files": list(lines)}
        )
    else:
        for warning in upload.warnings:
            warn(warning)
        for line in lines.exclude(notes=[]):
            note = " ".join(line["notes"])
            warn(note if note.startswith(line["name"]) else f"{line['name']}: {note}")
        summary = ", ".join(
            f"{Outcome(key).label.lower()}: {count:,}" for key, count in counts.items() if count
        )
        click.echo(f'Project "{project.name}": {summary}.')
    if counts[Outcome.CONFLICT]:
        warn("To take the new files, run this again with --on-conflict replace, or add to keep both.")
    if not any(counts[key] for key in (Outcome.ADDED, Outcome.UPDATED, Outcome.UNCHANGED, Outcome.CONFLICT)):
        raise InputError(f"{corpus} holds no recording that can be read.")
    if counts[Outcome.REFUSED] or counts[Outcome.CONFLICT]:
        raise SystemExit(1)


def _find_or_make_project(name: str, email: str | None) -> Project:
    from workspace.accounts import find_user, first_researcher
    from workspace.models import Project
    from workspace.projects import create_project

    if not 0 < len(name) <= 200:
        raise InputError("A project's name needs 1 to 200 characters.")
    user = find_user(email) if email else None
    if email and user is None:
        raise InputError(f"There is no account for {email}. Check the address.")
    projects = Project.objects.filter(name=name)
    found = list(projects.filter(memberships__user=user) if user else projects)
    if len(found) > 1:
        raise InputError(f'{len(found)} projects are called "{name}". Say whose with --owner, or rename one.')
    return found[0] if found else create_project(user or first_researcher(), name)
