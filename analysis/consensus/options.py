"""Reading and changing how a study is analysed."""

from dataclasses import fields, replace
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from analysis.consensus.models import Options
from analysis.votes import Settings
from listening.models import Participant, Study
from listening.panels import select_participants
from workspace.errors import InputError
from workspace.projects import record_action

_SETTINGS = {field.name for field in fields(Settings)}


def find_options(study: Study) -> Options:
    return Options.objects.filter(study=study).first() or Options(study=study)


def lock_options(study: Study) -> Options:
    """Inside a transaction: keeps changes of options, erasures and the storing of results in single file."""
    return Options.objects.select_for_update().get_or_create(study=study)[0]


def select_counted(options: Options) -> QuerySet[Participant]:
    return select_participants(
        options.study,
        include_unfinished=options.include_unfinished,
        include_excluded=options.include_excluded,
    )


def describe_options(options: Options) -> dict[str, Any]:
    selection = {
        "include_unfinished": options.include_unfinished,
        "include_excluded": options.include_excluded,
    }
    return selection | options.settings.to_json()


@transaction.atomic
def change_options(study: Study, user: User | None, **changes: Any) -> Options:
    """`changes` are any of the keys of `describe_options`. Those that change something are logged."""
    options = lock_options(study)
    before = describe_options(options)
    if weights := changes.get("weights"):
        known = {*study.participants.values_list("code", flat=True)}
        if unknown := sorted(weights.keys() - known):
            raise InputError(f"This study has no listener {', '.join(unknown[:10])}.")
    settings = replace(options.settings, **{name: changes[name] for name in changes.keys() & _SETTINGS})
    options.chosen = settings.to_json()
    options.include_unfinished = changes.get("include_unfinished", options.include_unfinished)
    options.include_excluded = changes.get("include_excluded", options.include_excluded)
    options.save()
    changed = [
        f"{name} = {value}" for name, value in describe_options(options).items() if value != before[name]
    ]
    if changed:
        record_action(study.project, user, f"Changed the analysis of “{study.title}”: {', '.join(changed)}.")
    return options
