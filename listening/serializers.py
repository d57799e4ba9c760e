"""Studies, participants and votes as the REST API gives and takes them."""

from typing import Any

from rest_framework import serializers

from corpus.models import Recording
from listening import items, studies
from listening.admission import MOST_INVITATIONS
from listening.models import Answer, Item, Layer, Participant, Study
from listening.recruitment import study_link
from workspace.addresses import public_link


class StudySerializer(serializers.ModelSerializer):
    link = serializers.SerializerMethodField(help_text="What participants follow once the study is open.")
    reworded_texts = serializers.DictField(
        child=serializers.CharField(max_length=20_000),
        required=False,
        help_text="Your own wording, by the text's name, such as `consent_text`.",
    )
    recordings = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**63 - 1),
        required=False,
        write_only=True,
        help_text="Recording ids. A new study takes all with a transcript, or a random 100 of more.",
    )

    class Meta:
        model = Study
        read_only_fields = ("state", "is_imported", "created_at", "opened_at")
        fields = ("id", "link", *read_only_fields, "recordings", *studies.SETTINGS)

    def get_link(self, study: Study) -> str | None:
        return None if study.is_imported else study_link(self.context["request"], study)

    def validate_recordings(self, ids: list[int]) -> list[Recording]:
        found = self.context["view"].project.recordings.defer("tiers").in_bulk(ids)
        if missing := set(ids) - set(found):
            raise serializers.ValidationError(f"The project has no recording {min(missing)}.")
        return list(found.values())

    def create(self, validated_data: dict[str, Any]) -> Study:
        project = self.context["view"].project
        if "recordings" not in validated_data:
            validated_data["recordings"] = self.validate_recordings(items.suggest_recording_ids(project))
        return studies.create_study(project, **validated_data)

    def update(self, instance: Study, validated_data: dict[str, Any]) -> Study:
        return studies.update_study(instance, self.context["request"].user, **validated_data)


class CloseSerializer(serializers.Serializer):
    let_finish = serializers.BooleanField(default=True, help_text="May those who have started go on?")


class ConfirmationSerializer(serializers.Serializer):
    answer_count = serializers.IntegerField(default=0, help_text="How many answers you expect to erase.")


class ItemSerializer(serializers.ModelSerializer):
    words = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = Item
        fields = ("id", "name", "role", "recording", "words", "duration_s")


class ParticipantSerializer(serializers.ModelSerializer):
    """What any member of the project may know."""

    answered = serializers.IntegerField()
    last_seen_at = serializers.DateTimeField(allow_null=True)
    is_dropout = serializers.BooleanField()
    platform_id = serializers.SerializerMethodField(help_text="Null for viewers.")

    class Meta:
        model = Participant
        fields = (
            *("id", "code", "source", "status", "step", "answered", "trial_count", "is_dropout"),
            *("consent_at", "last_seen_at", "finished_at", "questionnaire", "headphones_passed"),
            *("use_in_analysis", "pay", "platform_id"),
        )

    def get_platform_id(self, participant: Participant) -> str | None:
        return participant.platform_id if self.context["view"].can_edit else None


class InvitationsSerializer(serializers.Serializer):
    names = serializers.ListField(
        child=serializers.CharField(max_length=200, allow_blank=True),
        min_length=1,
        max_length=MOST_INVITATIONS,
    )


class InvitationSerializer(serializers.ModelSerializer):
    name = serializers.CharField(source="platform_id")
    link = serializers.SerializerMethodField()

    class Meta:
        model = Participant
        fields = ("id", "code", "name", "link")

    def get_link(self, participant: Participant) -> str:
        return public_link(self.context["request"], participant.private_path)


class AnswerSerializer(serializers.ModelSerializer):
    listener = serializers.CharField()
    item = serializers.CharField(source="item_name")

    class Meta:
        model = Answer
        fields = (
            *("listener", "position", "kind", "item", "boundary_marks", "prominence_marks"),
            *("plays", "time_ms", "received_at", "audio_fetched"),
        )


class VoteQuerySerializer(serializers.Serializer):
    layer = serializers.ChoiceField(Layer.choices, required=False, help_text="By default the study's first.")
    include_unfinished = serializers.BooleanField(default=False)
    include_excluded = serializers.BooleanField(default=False)


class VoteSerializer(serializers.Serializer):
    item = serializers.CharField()
    word_index = serializers.IntegerField()
    word = serializers.CharField()
    listener = serializers.CharField()
    vote = serializers.ChoiceField(["sure", "maybe", "none"])
    order = serializers.IntegerField(help_text="When the listener heard the item.")
