from django.apps import AppConfig


class ConsensusConfig(AppConfig):
    name = "analysis.consensus"

    def ready(self) -> None:
        from analysis.consensus.tasks import forget_participant
        from listening.signals import answers_erased

        answers_erased.connect(forget_participant)
