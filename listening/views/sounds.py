"""The sounds of the steps before the trials, for a participant and for the preview."""

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponseBase

from listening import clips, examples, headphones
from listening.items import current_items
from listening.models import Item, Study
from workspace.downloads import audio_bytes


def _first(study: Study, items: QuerySet[Item]) -> Item | None:
    if study.state == Study.State.DRAFT:
        items = items.exclude(recording=None)
    return next(iter(current_items(study, items[:1])), None)


def sound_response(request: HttpRequest, study: Study, seed: int, name: str) -> HttpResponseBase:
    """`name` is the one that the page gave the sound."""
    kind, *digits = name.split("-")
    if not all(part.isdecimal() and len(part) < 19 for part in digits):
        raise Http404
    checks_headphones = study.headphone_check != Study.Headphones.NONE
    match kind, [int(part) for part in digits]:
        case "volume", []:
            item = _first(study, study.items.filter(role=Item.Role.PRACTICE)) or _first(
                study, study.test_items
            )
        case "example", [item_id]:
            item = _first(study, study.items.filter(role=Item.Role.EXAMPLE, pk=item_id))
        case "synthetic", [number] if number < len(examples.EXAMPLES):
            clip = clips.synthetic_clip(number, study.match_loudness, study.lossless_audio)
            return audio_bytes(request, clip, clips.content_type(study.lossless_audio))
        case "headphones", [attempt, trial] if checks_headphones:
            stimulus = headphones.make_stimulus(study.headphone_check, seed, attempt, trial)
            return audio_bytes(request, stimulus, "audio/wav")
        case _:
            item = None
    if item is None:
        raise Http404
    return clips.clip_response(request, study, item)
