"""The shapes of the REST API's requests and answers."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from segmentation.edits import CLASSES, RESTORE
from segmentation.forms import TRAINING_METHODS
from segmentation.models import RecogniserCheck, Segmenter, TrainedModel
from segmentation.phones import BROAD_CLASSES, Interval


@extend_schema_field({
    "type": "array",
    "items": {"oneOf": [{"type": "number"}, {"type": "string"}]},
    "minItems": 3,
    "maxItems": 3,
    "example": [0.42, 0.51, "V"],
})  # fmt: skip
class IntervalField(serializers.Field):
    def to_internal_value(self, data: Any) -> Interval:
        match data:
            case [int() | float() as start_s, int() | float() as end_s, str(label)] if (
                label in (*CLASSES, RESTORE) and abs(start_s) + abs(end_s) < 1e9
            ):
                return float(start_s), float(end_s), label
        raise serializers.ValidationError('Give [start_s, end_s, class], with the class C, N, V, S or "".')


class CorrectionSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    stretches = serializers.ListField(child=IntervalField(), allow_empty=False)


class SegmentsSerializer(serializers.Serializer):
    duration_s = serializers.FloatField()
    model = serializers.CharField()
    model_sha256 = serializers.CharField(help_text="A digest of the weights that cut the recording.")
    program_version = serializers.CharField()
    confidence = serializers.FloatField()
    segments = serializers.ListField(child=IntervalField())
    corrected = serializers.ListField(child=IntervalField())
    last_correction = CorrectionSerializer(allow_null=True)


class TimedWordSerializer(serializers.Serializer):
    word = serializers.CharField()
    start_s = serializers.FloatField()
    end_s = serializers.FloatField()
    confidence = serializers.FloatField()
    doubtful = serializers.BooleanField()


class SegmentsAndTiersSerializer(SegmentsSerializer):
    phones = serializers.ListField(child=IntervalField())
    words = TimedWordSerializer(many=True)
    word_times = serializers.DictField(
        allow_null=True, help_text="Their `source`, whether they `fits`, and the `reason` if not."
    )


class TextGridSerializer(serializers.Serializer):
    textgrid = serializers.FileField()


class ProjectModelField(serializers.PrimaryKeyRelatedField):
    def get_queryset(self) -> QuerySet[TrainedModel]:
        return TrainedModel.objects.filter(project=self.context.get("project")).defer("parameters")


class SegmenterSerializer(serializers.ModelSerializer):
    trained_model = ProjectModelField(allow_null=True, required=False)
    phone_table = serializers.DictField(child=serializers.ChoiceField(BROAD_CLASSES), required=False)
    progress = serializers.DictField(child=serializers.IntegerField(), read_only=True)

    class Meta:
        model = Segmenter
        fields = ("source", "trained_model", "alphabet", "phone_table", "progress")

    def validate_phone_table(self, table: dict[str, str]) -> dict[str, str]:
        return {
            serializers.CharField(max_length=200).run_validation(label): broad
            for label, broad in table.items()
        }


class TrainedModelSerializer(serializers.ModelSerializer):
    class Meta:
        model = TrainedModel
        fields = (
            "id",
            "name",
            "settings",
            "seed",
            "scores",
            "recording_ids",
            "program_version",
            "created_at",
        )


class SegmenterTrainingSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=100)
    method = serializers.ChoiceField(list(TRAINING_METHODS), default="adapt")


class RecogniserCheckSerializer(serializers.ModelSerializer):
    class Meta:
        model = RecogniserCheck
        fields = ("settings", "program_version", "fingerprint", "created_at", "results")
