from django.apps import AppConfig


class ReviewConfig(AppConfig):
    name = "analysis.review"

    def ready(self) -> None:
        from analysis.review.flags import forget_participant
        from listening.signals import answers_erased

        answers_erased.connect(forget_participant)
