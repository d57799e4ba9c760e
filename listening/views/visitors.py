"""Recognising a participant by their cookie. Participants have no account and no session."""

import re
from datetime import timedelta

from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse

from listening.admission import Traces, keyed_hash
from listening.models import Participant, Study, make_key
from workspace.addresses import address_key

COOKIE = "juncture_key"
_KEY = re.compile("[0-9a-f]{32}")
# Written out because nearly every request needs them, and the ORM is slow to list so many columns.
_READ_STUDY = "SELECT * FROM listening_study WHERE slug = %s AND NOT is_imported"
_READ_PARTICIPANT = "SELECT * FROM listening_participant p WHERE p.key = %s AND study_id = %s AND source = %s"


def _find_study(slug: str) -> Study | None:
    return next(iter(Study.objects.raw(_READ_STUDY, [slug])), None)


def get_study(slug: str) -> Study:
    study = _find_study(slug)
    if study is None:
        raise Http404("No such study.")
    return study


def clean_key(key: object) -> str:
    return key if isinstance(key, str) and _KEY.fullmatch(key) else ""


def read_key(request: HttpRequest) -> str:
    return clean_key(request.COOKIES.get(COOKIE))


def find_in_study(study: Study, key: str) -> Participant | None:
    if not key:
        return None
    rows = Participant.objects.raw(_READ_PARTICIPANT, [key, study.pk, Participant.Source.WEB.value])
    participant = next(iter(rows), None)
    if participant:
        participant.study = study
    return participant


def find_participant(slug: str, key: str) -> Participant | None:
    study = _find_study(slug) if key else None
    return find_in_study(study, key) if study else None


def remember(request: HttpRequest, response: HttpResponse, participant: Participant) -> HttpResponse:
    response.set_cookie(
        COOKIE,
        participant.key,
        max_age=timedelta(days=365),
        path=reverse("listening:enter", args=[participant.study.slug]),
        secure=request.is_secure(),
        httponly=True,
        samesite="Lax",
    )
    return response


def forget(response: HttpResponse, study: Study) -> HttpResponse:
    response.delete_cookie(COOKIE, path=reverse("listening:enter", args=[study.slug]))
    return response


def read_traces(request: HttpRequest, study: Study) -> Traces:
    address = address_key(request, study.slug)
    # The CSRF secret is random and stays with a browser, so no second cookie is needed to know it again.
    browser = request.META.get("CSRF_COOKIE") or make_key()
    make = (request.headers.get(name, "") for name in ("User-Agent", "Accept-Language"))
    return Traces(
        key=keyed_hash(study, "key", browser, request.POST.get("entry") or make_key()),
        address_hash=address,
        browser_hash=keyed_hash(study, "browser", browser),
        device_hash=keyed_hash(study, "device", address, *make),
    )
