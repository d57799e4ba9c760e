from django.apps import AppConfig


class SegmentationConfig(AppConfig):
    name = "segmentation"

    def ready(self) -> None:
        from corpus.signals import recordings_changed
        from segmentation.tasks import follow_changed_recordings

        recordings_changed.connect(follow_changed_recordings)
