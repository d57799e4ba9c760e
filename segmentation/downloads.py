"""A whole project's segments as one file, sent while it is written: the largest have hundreds of megabytes."""

from collections import defaultdict
from collections.abc import Iterator
from typing import cast

from django.http import HttpRequest, StreamingHttpResponse

from segmentation import store
from segmentation.corrections import as_intervals, correct_intervals
from segmentation.edits import combine_corrections
from segmentation.exports import check_sonorants, write_segments_textgrid
from segmentation.models import Correction
from segmentation.segments import Sonorants
from segmentation.table import stream_segments_csv
from workspace.downloads import streamed_attachment
from workspace.errors import InputError
from workspace.models import Project
from workspace.zips import stream_zip

_SEGMENT_COLUMNS = {"V": ["measured_v"], "C": ["measured_c"], "N": ["recognised", "labelled"]}
_TIER_COLUMNS = (
    *(f"recording__{column}" for column in ("name", "audio_sha256", "duration_s", "language", "text")),
    *(f"recording__{column}" for column in ("words", "word_times", "tiers", "tier_roles")),
    *(f"recording__wordtiming__{column}" for column in ("fingerprint", "words", "fits", "reason")),
)


def download_table(request: HttpRequest, project: Project) -> StreamingHttpResponse:
    sonorants = cast(Sonorants, _check_request(request, project, "VC"))
    pieces = stream_segments_csv(store.load_segmented_recordings(project, sonorants))
    return streamed_attachment(request, pieces, "segments.csv")


def download_textgrids(request: HttpRequest, project: Project, filename: str) -> StreamingHttpResponse:
    """A zip with a TextGrid for each segmented recording, in the folders of the upload."""
    sonorants = _check_request(request, project, "VCN")
    return streamed_attachment(request, stream_zip(_write_textgrids(project, sonorants)), filename)


def _check_request(request: HttpRequest, project: Project, allowed_sonorants: str) -> str:
    """Returns what sonorants count as."""
    check_sonorants(sonorants := request.GET.get("sonorants", "V"), allowed_sonorants)
    if pending := store.count_pending(project):
        raise InputError(f"{pending} recordings are still being segmented. Download when they are done.")
    if not store.current_segmentations(project).exists():
        raise InputError("No recording has been segmented yet.")
    return sonorants


def _write_textgrids(project: Project, sonorants: str) -> Iterator[tuple[str, bytes]]:
    corrections = defaultdict(list)
    for correction in Correction.objects.filter(recording__project=project):
        corrections[correction.recording_id, correction.audio_sha256].append(
            as_intervals(correction.stretches)
        )
    rows = store.current_segmentations(project).select_related("recording__wordtiming")
    rows = rows.only(*_SEGMENT_COLUMNS[sonorants], *_TIER_COLUMNS).order_by("recording__name")
    for row in rows.iterator(50):
        recording = row.recording
        if sonorants == "N":
            corrected = combine_corrections(corrections.get((recording.pk, recording.audio_sha256), ()))
            segments = correct_intervals(row, corrected)
        else:
            segments = store.unpack_intervals(row.measured_v if sonorants == "V" else row.measured_c)
        times = store.choose_word_times(recording, getattr(recording, "wordtiming", None))
        yield f"{recording.name}.TextGrid", write_segments_textgrid(recording, segments, times, sonorants)
