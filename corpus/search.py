"""Finding recordings, the same way for the page and the API."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Q, QuerySet

from corpus.models import Recording, searchable
from workspace.models import Project

FILTERS = ("speaker", "language", "style")
BLANK = "(none)"
STATES = {
    "warnings": ("With warnings", ~Q(warnings=[])),
    "no_words": ("Without words", Q(word_count=0)),
    "words": ("With words", Q(word_count__gt=0)),
    "timed": ("With your own word times", Q(word_times__isnull=False)),
    "sentences": ("With a sentence tier", Q(tier_roles__has_key="sentences", cut_from=None)),
    "cut": ("Cut from a longer recording", Q(cut_from__isnull=False)),
    "edited": ("Edited here", ~Q(edited=[])),
}
ORDERS = {
    "doubt": ("Doubtful first", ("-doubt", "name")),
    "name": ("Sorted by name", ("name",)),
    "newest": ("Newest first", ("-pk",)),
    "speaker": ("Sorted by speaker", ("speaker", "name")),
    "longest": ("Longest first", ("-duration_s", "name")),
    "shortest": ("Shortest first", ("duration_s", "name")),
}
_MOST_TERMS = 20


def find_recordings(project: Project, query: Mapping[str, Any]) -> QuerySet[Recording]:
    """`query` may have `q` (words of the name or text), `speaker`, `language`, `style`, `show` and `sort`."""
    recordings = project.recordings.all()
    for term in query.get("q", "").split()[:_MOST_TERMS]:
        term = term[:200]
        recordings = recordings.filter(
            Q(search_text__contains=searchable(term)) | Q(speaker__iexact=term) | Q(text_id__iexact=term)
        )
    for detail in FILTERS:
        if value := query.get(detail):
            recordings = recordings.filter(**{detail: "" if value == BLANK else value})
    if query.get("show") in STATES:
        recordings = recordings.filter(STATES[query["show"]][1])
    return recordings.order_by(*ORDERS.get(query.get("sort", ""), ORDERS["name"])[1])


def values_in_use(project: Project) -> dict[str, list[str]]:
    """The project's speakers, languages and styles."""
    combinations = list(project.recordings.order_by().values_list(*FILTERS).distinct())
    return {detail: sorted({row[i] for row in combinations}) for i, detail in enumerate(FILTERS)}
