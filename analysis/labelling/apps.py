from django.apps import AppConfig


class LabellingConfig(AppConfig):
    name = "analysis.labelling"

    def ready(self) -> None:
        from analysis.labelling.status import follow_changed_recordings
        from corpus.signals import recordings_changed

        recordings_changed.connect(follow_changed_recordings)
