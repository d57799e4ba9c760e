from dataclasses import replace

from corpus.models import Recording
from segmentation import store
from segmentation.models import Segmentation


def store_segments(project, recordings):
    """Give the project these segments, as if it had found them in audio, and return them as it will load them."""
    recipe = store.describe_recipe(store.find_segmenter(project))
    rows = Recording.objects.bulk_create(
        Recording(
            project=project,
            name=each.name,
            speaker=each.speaker,
            language=each.language,
            style=each.style,
            text_id=each.text_id,
            duration_s=each.segments.end_s[-1],
            rate_hz=16_000,
        )
        for each in recordings
    )
    packed = [store.pack_segments(each.segments) for each in recordings]
    Segmentation.objects.bulk_create(
        Segmentation(
            recording=row,
            recipe=recipe,
            digest=str(row.pk),
            confidence=1,
            doubts=[],
            recognised=[],
            measured_v=segments,
            measured_c=segments,
        )
        for row, segments in zip(rows, packed, strict=True)
    )
    return [replace(each, sonorants="V", with_sonorants_as_c=each.segments) for each in recordings]
