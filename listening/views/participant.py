"""A participant's way from the study's link to the completion code."""

from datetime import timedelta

from django.core.exceptions import BadRequest
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_POST

from listening import admission, headphones, steps
from listening.admission import TurnedAwayError
from listening.erasure import erase_participant
from listening.models import Participant, Study
from listening.questionnaire import QuestionnaireForm
from listening.recruitment import read_arrival
from listening.texts import fill_text
from listening.views import visitors
from listening.views.pages import Page, consent_version
from listening.views.trials import load_batch
from workspace.access import public_view
from workspace.addresses import public_link

BREAK_AFTER = timedelta(minutes=30)

Step, Status = Participant.Step, Participant.Status
page_methods = require_http_methods(["GET", "HEAD", "POST"])


def _go_on(study: Study) -> HttpResponse:
    return redirect("listening:take_part", study.slug)


def _turn_away(page: Page, error: TurnedAwayError) -> HttpResponse:
    return page.message("unavailable_title", error.text_key, error.status)


def _read_consent(request: HttpRequest, study: Study) -> bool | None:
    """None if there is no answer, or if the text has been reworded since it was shown."""
    version = consent_version(study)
    if request.POST.get("version", version) != version and request.POST.get("consent") == "yes":
        return None
    return {"yes": True, "no": False}.get(request.POST.get("consent", ""))


@public_view
@page_methods
def enter(request: HttpRequest, slug: str) -> HttpResponse:
    """The study's link. Looking at it stores nothing, since chat programs look at links too."""
    study = visitors.get_study(slug)
    page, arrival = Page(request, study), read_arrival(study, request.GET.dict())
    try:
        in_browser = visitors.find_in_study(study, visitors.read_key(request))
        participant = admission.find_returning(study, arrival, in_browser)
        if participant is None:
            consents = _read_consent(request, study)
            if consents is None:
                admission.check_newcomer(study, arrival)
                admission.check_room(study)
                return page.consent()
            participant = admission.admit(
                study, arrival, visitors.read_traces(request, study), consents=consents
            )
    except TurnedAwayError as error:
        return _turn_away(page, error)
    return visitors.remember(request, _go_on(study), participant)


def _own_page(request: HttpRequest, study: Study, participant: Participant | None) -> Page:
    urls = {name: reverse(f"listening:{name}", args=[study.slug]) for name in ("resume", "answers", "trials")}
    page = Page(request, study, participant, script_data={"urls": urls})
    if participant is None:
        return page
    # The code keeps two people at one computer from getting each other's sounds out of its cache.
    page.sound_url = f"{reverse('listening:sound', args=[study.slug])}?for={participant.code}&name="
    page.script_data |= {
        "key": participant.key,
        "code": participant.code,
        "isShared": study.shared_computers,
        "storage": f"{study.slug}:{participant.code}",
        "answered": participant.count_answered() if participant.step == Step.TRIALS else 0,
        "trialCount": participant.trial_count,
    }
    if participant.status in (Status.ACTIVE, Status.FINISHED, Status.SCREENED_OUT) or participant.can_be_paid:
        page.context["private_link"] = public_link(request, participant.private_path)
        page.context["own_code"] = fill_text(study.texts["participant_code"], code=participant.code)
    return page


@public_view
@page_methods
def take_part(request: HttpRequest, slug: str) -> HttpResponse:
    """Wherever the participant has got to. Without a cookie, its script follows the private link's key."""
    study = visitors.get_study(slug)
    participant = visitors.find_in_study(study, visitors.read_key(request))
    page = _own_page(request, study, participant)
    if participant is None:
        return page.render("base")
    if participant.status not in (Status.INVITED, Status.ACTIVE):
        return _go_on(study) if request.method == "POST" else page.ending()
    try:
        if participant.status == Status.INVITED or not study.lets_continue:
            admission.check_open(study)
        if request.method == "POST":
            return _complete_step(page, participant) or _go_on(study)
    except TurnedAwayError as error:
        return _turn_away(page, error)
    if participant.step == Step.TRIALS:
        page.script_data["trials"] = load_batch(participant, page.script_data["answered"])
        last = participant.answers.order_by("position").values_list("received_at", flat=True).last()
        page.context["is_back"] = last is not None and timezone.now() - last > BREAK_AFTER
    return page.step(participant.step)


def _complete_step(page: Page, participant: Participant) -> HttpResponse | None:
    """Take in a step's form. Returns a page only if the form has to be shown again."""
    data, study = page.request.POST, page.study
    if data.get("step") != participant.step:
        return None
    if participant.step == Step.CONSENT and (consents := _read_consent(page.request, study)) is not None:
        admission.admit_invited(participant, visitors.read_traces(page.request, study), consents=consents)
    elif participant.step == Step.QUESTIONNAIRE:
        form = QuestionnaireForm(study, data)
        if not form.is_valid():
            return page.render(Step.QUESTIONNAIRE, 400, form=form)
        steps.complete_step(participant, questionnaire=form.answers)
    elif participant.step == Step.HEADPHONES and data.get("attempt") == str(
        len(participant.headphone_scores)
    ):
        choices = [data.get(f"choice_{trial}", "") for trial in range(headphones.TRIAL_COUNT)]
        if not set(choices) <= {"1", "2", "3"}:
            raise BadRequest("Every sound of the headphone check needs a choice.")
        steps.score_headphones(participant, [int(choice) for choice in choices])
    elif participant.step == Step.TUTORIAL or (participant.step == Step.VOLUME and data.get("played")):
        steps.complete_step(participant)
    return None


@public_view
@page_methods
def withdraw(request: HttpRequest, slug: str) -> HttpResponse:
    study = visitors.get_study(slug)
    participant = visitors.find_in_study(study, visitors.read_key(request))
    if participant is None or participant.status in (Status.INVITED, Status.REFUSED):
        return _go_on(study)
    if request.method == "POST":
        # The form names whom it was shown to, in case another tab has since become someone else's.
        if request.POST.get("participant", participant.code) == participant.code:
            erase_participant(participant, keep_id="keep_id" in request.POST)
    elif participant.status != Status.WITHDRAWN:
        text = fill_text(study.texts["withdraw_text"], count=participant.count_answered())
        return Page(request, study, participant).render("withdraw", text=text)
    return _go_on(study)


@public_view
@require_POST
def hand_over(request: HttpRequest, slug: str) -> HttpResponse:
    """Free a laboratory's computer for the next person."""
    study = visitors.get_study(slug)
    if not study.shared_computers:
        raise Http404
    return visitors.forget(redirect("listening:enter", slug), study)
