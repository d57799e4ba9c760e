"""The participant's pages, drawn alike for a participant and for the researcher's preview."""

from dataclasses import dataclass, field
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers

from listening import headphones, recruitment
from listening.admission import keyed_hash
from listening.items import current_items
from listening.models import Item, Participant, Study, make_key
from listening.presentation import describe_examples, estimate_length, find_direction
from listening.questionnaire import QuestionnaireForm
from listening.texts import fill_text

Step = Participant.Step

SCRIPT_TEXTS = (
    *("play", "play_again", "pause", "listen_first", "plays_needed", "plays_left", "loading", "audio_failed"),
    *("mark_none", "mark_maybe", "mark_sure", "gap_label", "word_label", "copied"),
    *("saving", "saved", "offline", "answered_elsewhere", "save_failed"),
)


def consent_version(study: Study) -> str:
    return keyed_hash(study, "consent", study.texts["consent_text"])


@dataclass
class Page:
    request: HttpRequest
    study: Study
    participant: Participant | None = None
    sound_url: str = ""
    """A sound's name goes on the end."""
    context: dict[str, Any] = field(default_factory=dict)
    script_data: dict[str, Any] = field(default_factory=dict)

    def render(self, template: str, status: int = 200, **context: Any) -> HttpResponse:
        texts = self.study.texts
        self.script_data |= {
            "texts": {key: texts[key] for key in SCRIPT_TEXTS},
            "csrf": get_token(self.request),
        }
        common = {
            "study": self.study,
            "participant": self.participant,
            "texts": texts,
            "direction": find_direction(texts["consent_text"]),
            "contact": self.study.contact and fill_text(texts["contact"], contact=self.study.contact),
            "sound_url": self.sound_url,
            "script_data": self.script_data,
        }
        path = f"listening/participant/{template}.html"
        response = render(self.request, path, common | self.context | context, status=status)
        add_never_cache_headers(response)
        return response

    def message(self, title_key: str, text_key: str, status: int = 200) -> HttpResponse:
        texts = self.study.texts
        return self.render("message", status, title=texts[title_key], text=texts[text_key])

    def consent(self) -> HttpResponse:
        length = fill_text(self.study.texts["consent_length"], **estimate_length(self.study))
        return self.render(Step.CONSENT, length=length, entry=make_key(), version=consent_version(self.study))

    def step(self, step: str) -> HttpResponse:
        if step == Step.CONSENT:
            return self.consent()
        if step == Step.QUESTIONNAIRE:
            return self.render(step, form=QuestionnaireForm(self.study))
        if step == Step.HEADPHONES:
            assert self.participant
            question = self.study.texts[f"headphones_{self.study.headphone_check}"]
            attempt, count = len(self.participant.headphone_scores), headphones.TRIAL_COUNT
            title = self.study.texts["trial_progress"]
            trials = [
                (trial, f"headphones-{attempt}-{trial}", fill_text(title, number=trial + 1, count=count))
                for trial in range(count)
            ]
            return self.render(step, question=question, attempt=attempt, trials=trials)
        if step in (Step.TUTORIAL, Step.TRIALS):
            self.add_examples()
        return self.render(step)

    def add_examples(self) -> None:
        own = current_items(self.study, self.study.items.filter(role=Item.Role.EXAMPLE))
        self.script_data["examples"] = described = describe_examples(self.study, own)
        self.script_data |= {"minPlays": self.study.min_plays, "maxPlays": self.study.max_plays}
        titles = (fill_text(self.study.texts["example"], number=n + 1) for n in range(len(described)))
        self.context["examples"] = [
            {"title": title, **example} for title, example in zip(titles, described, strict=True)
        ]
        self.context["own_examples"] = own

    def ending(self) -> HttpResponse:
        """The last page of someone who has finished, refused, withdrawn or been screened out."""
        assert self.participant
        texts, status = self.study.texts, self.participant.status
        self.script_data["isOver"] = True
        return self.render(
            "ending",
            title=texts[f"{status}_title"],
            text=texts[f"{status}_text"],
            completion_code=recruitment.completion_code(self.study, self.participant),
            return_url=recruitment.return_url(self.study, self.participant),
        )
