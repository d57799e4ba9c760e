from typing import Any

from rest_framework import serializers

from analysis.review.decisions import LONGEST_NOTE
from analysis.review.models import Decision, Subject
from listening.models import Participant
from listening.screening import Check
from workspace.api import JobSerializer


class FlagSerializer(serializers.Serializer):
    check = serializers.ChoiceField([check.value for check in Check])
    reason = serializers.CharField()
    layer = serializers.CharField(allow_null=True, help_text="Null for a flag from behaviour.")
    partner = serializers.CharField(allow_null=True, help_text="The other listener of a pair.")


class ReviewedParticipantSerializer(serializers.ModelSerializer):
    flags = FlagSerializer(
        source="assessment.flags", many=True, allow_null=True, help_text="Null until screened."
    )
    notes = serializers.ListField(source="assessment.notes", child=serializers.CharField(), allow_null=True)
    correlation = serializers.FloatField(source="assessment.correlation", allow_null=True)
    needs_review = serializers.BooleanField()

    class Meta:
        model = Participant
        fields = ("id", "code", "status", "flags", "notes", "correlation", "needs_review", *Subject.values)


class ReviewSerializer(serializers.Serializer):
    up_to_date = serializers.BooleanField()
    job = JobSerializer(allow_null=True)
    counts = serializers.DictField(child=serializers.IntegerField())


class ComparisonSerializer(serializers.Serializer):
    up_to_date = serializers.BooleanField()
    job = JobSerializer(allow_null=True)
    layers = serializers.ListField(child=serializers.DictField())


class DecisionSerializer(serializers.ModelSerializer):
    code = serializers.CharField(source="participant.code")
    user = serializers.CharField(allow_null=True)

    class Meta:
        model = Decision
        fields = ("id", "participant", "code", "subject", "value", "note", "user", "created_at")


class DecideSerializer(serializers.Serializer):
    participants = serializers.ListField(
        child=serializers.IntegerField(), allow_empty=False, help_text="Ids."
    )
    use_in_analysis = serializers.BooleanField(required=False, allow_null=True)
    pay = serializers.BooleanField(required=False, allow_null=True)
    note = serializers.CharField(max_length=LONGEST_NOTE, allow_blank=True, default="")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs.keys().isdisjoint(Subject.values):
            raise serializers.ValidationError("Give use_in_analysis, pay or both: true, false or null.")
        return attrs
