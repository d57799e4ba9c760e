"""An item's audio as listeners get it: at matched loudness, and small enough for a phone."""

import io
from functools import cache

import numpy as np
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.http import HttpRequest, HttpResponseBase
from numpy.typing import NDArray

from listening import examples
from listening.loudness import match_loudness
from listening.models import Item, Study
from workspace.downloads import audio_bytes, stored_audio

_MP3_RATES_HZ = (16_000, 22_050, 24_000, 32_000, 44_100, 48_000)
# LAME's variable-rate quality 3, of 0 (best) to 9.
_MP3_COMPRESSION = 0.3


def content_type(is_lossless: bool) -> str:
    return "audio/flac" if is_lossless else "audio/mpeg"


def _encode(samples: NDArray[np.floating], rate_hz: int, is_matched: bool, is_lossless: bool) -> bytes:
    import soundfile
    import soxr

    if is_matched:
        samples = match_loudness(samples, rate_hz)
    clip = io.BytesIO()
    if is_lossless:
        soundfile.write(clip, samples, rate_hz, format="FLAC")
        return clip.getvalue()
    mp3_rate_hz = next((rate for rate in _MP3_RATES_HZ if rate >= rate_hz), _MP3_RATES_HZ[-1])
    if mp3_rate_hz != rate_hz:
        samples = soxr.resample(samples, rate_hz, mp3_rate_hz)
    soundfile.write(clip, samples, mp3_rate_hz, format="MP3", compression_level=_MP3_COMPRESSION)
    return clip.getvalue()


@cache
def synthetic_clip(number: int, is_matched: bool, is_lossless: bool) -> bytes:
    """One of the tutorial's own examples. Every participant asks for it, and it takes 0.1 s to make."""
    return _encode(examples.synthesise(examples.EXAMPLES[number]), examples.RATE_HZ, is_matched, is_lossless)


def _render_clip(study: Study, item: Item) -> bytes:
    import soundfile

    with default_storage.open(item.audio.name) as stored:
        samples, rate_hz = soundfile.read(io.BytesIO(stored.read()), dtype="float32")
    return _encode(samples, rate_hz, study.match_loudness, study.lossless_audio)


def ensure_clip(study: Study, item: Item) -> str:
    """The clip's name in storage. A job makes it when the study opens, but no listener waits for that job."""
    if not item.clip:
        ending = "flac" if study.lossless_audio else "mp3"
        name = default_storage.save(
            f"{study.folder}/{item.pk}.{ending}", ContentFile(_render_clip(study, item))
        )
        # The name is recorded only once the file is whole, and the first of two makers wins.
        frozen = Item.objects.filter(pk=item.pk, clip="", study__opened_at=study.opened_at)
        if not frozen.update(clip=name):
            default_storage.delete(name)
        item.refresh_from_db(fields=["clip"])
    return item.clip.name


def clip_response(request: HttpRequest, study: Study, item: Item) -> HttpResponseBase:
    if study.state == Study.State.DRAFT:
        response = audio_bytes(request, _render_clip(study, item), content_type(study.lossless_audio))
        response["Cache-Control"] = "no-store"
        return response
    return stored_audio(request, ensure_clip(study, item), content_type(study.lossless_audio))
