"""How participants arrive from a platform, and how they get back to it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from django.http import HttpRequest
from django.urls import reverse

from listening.models import Participant, Study
from listening.texts import fill_text
from workspace.addresses import public_link

PROLIFIC_RETURN_URL = "https://app.prolific.com/submissions/complete?cc={code}"
_PROLIFIC_DETAILS = ("STUDY_ID", "SESSION_ID")
# A platform that previews a link leaves its placeholder in it; that is nobody's ID.
_PLATFORM_ID = re.compile(r"[^\x00-\x1f%{}]{1,200}")


@dataclass(frozen=True)
class Arrival:
    """What a study's link says about the person who followed it."""

    platform_id: str = ""
    details: dict[str, str] = field(default_factory=dict)


def needs_platform_id(study: Study) -> bool:
    return study.recruitment not in (Study.Recruitment.LINK, Study.Recruitment.INVITATION)


def read_arrival(study: Study, query: Mapping[str, str]) -> Arrival:
    """An open link keeps Prolific's ID too: it cannot be had again if the setting was forgotten."""
    given = {name: value.strip() for name, value in query.items() if _PLATFORM_ID.fullmatch(value)}
    if study.recruitment in (Study.Recruitment.SONA, Study.Recruitment.OTHER):
        return Arrival(given.get(study.id_parameter, ""))
    if study.recruitment == Study.Recruitment.INVITATION or not given.get("PROLIFIC_PID"):
        return Arrival()
    return Arrival(given["PROLIFIC_PID"], {name: given[name] for name in _PROLIFIC_DETAILS if name in given})


def proves_identity(study: Study, arrival: Arrival, participant: Participant) -> bool:
    """Prolific's IDs are long and random. Others can be guessed, and would open someone else's test."""
    from_prolific = study.recruitment in (Study.Recruitment.PROLIFIC, Study.Recruitment.LINK)
    return from_prolific and arrival.details == participant.platform_details


def study_link(request: HttpRequest, study: Study) -> str:
    """The link to give out, with any placeholders that the platform fills in."""
    queries: dict[str, str] = {
        Study.Recruitment.PROLIFIC: "?"
        + "&".join(f"{name}={{{{%{name}%}}}}" for name in ("PROLIFIC_PID", *_PROLIFIC_DETAILS)),
        Study.Recruitment.SONA: f"?{study.id_parameter}=%SURVEY_CODE%",
        Study.Recruitment.OTHER: f"?{study.id_parameter}=",
    }
    return public_link(request, reverse("listening:enter", args=[study.slug])) + queries.get(
        study.recruitment, ""
    )


def _has_finished(participant: Participant) -> bool:
    """Also someone who then withdrew, but asked to be paid."""
    return participant.status == Participant.Status.FINISHED or participant.finished_at is not None


def completion_code(study: Study, participant: Participant) -> str:
    if _has_finished(participant):
        return study.completion_code
    return study.screened_out_code if participant.status == Participant.Status.SCREENED_OUT else ""


def return_url(study: Study, participant: Participant) -> str:
    """Where someone who has finished or was screened out goes next, or "" if nowhere."""
    code = completion_code(study, participant)
    if study.recruitment == Study.Recruitment.PROLIFIC:
        return fill_text(PROLIFIC_RETURN_URL, code=quote(code, safe="")) if code else ""
    if not _has_finished(participant) or not study.return_url:
        return ""
    if study.recruitment == Study.Recruitment.SONA:
        url = urlsplit(study.return_url)
        query = dict(parse_qsl(url.query)) | {"survey_code": participant.platform_id}
        return url._replace(query=urlencode(query)).geturl()
    return fill_text(study.return_url, id=quote(participant.platform_id, safe=""), code=quote(code, safe=""))
