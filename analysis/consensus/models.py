import io
import json
from functools import cached_property
from typing import Any

import numpy as np
from django.db import models

from analysis.votes import Layer, Panel, Settings
from listening.matrix import Slot, VoteMatrix
from listening.models import Study
from workspace.models import StoredResult


class Options(models.Model):
    """How a study's votes are analysed. A study without a row has the defaults."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="analysis_options")
    include_unfinished = models.BooleanField(default=False)
    include_excluded = models.BooleanField(default=False)
    chosen = models.JSONField(default=dict, help_text="The fields of analysis.votes.Settings.")

    def __str__(self) -> str:
        return f"Options of {self.study}"

    @property
    def settings(self) -> Settings:
        return Settings(**self.chosen)


class VoteImport(models.Model):
    """What imported files held beside the votes. The files are not kept, so that erasing a listener is final."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="vote_import")
    warnings = models.JSONField(default=list)
    word_counts = models.JSONField(default=dict)
    pauses_s = models.JSONField(default=list, help_text="[item, word index, seconds] for each known pause.")

    def __str__(self) -> str:
        return f"Import of {self.study}"


class Result(StoredResult):
    """The analysis of one layer, with the very votes that it rests on, so that every export agrees with it.

    The parts are JSON in text fields, because PostgreSQL's own JSON would reorder the tables' columns.
    """

    study = models.ForeignKey(Study, models.CASCADE, related_name="results")
    layer = models.CharField(max_length=10)
    figures_json = models.TextField()
    items_json = models.TextField()
    heat_map_json = models.TextField()
    packed_votes = models.BinaryField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=["study", "layer"], name="one_result_per_layer"),)

    def __str__(self) -> str:
        return f"{self.layer} in {self.study}"

    @cached_property
    def figures(self) -> dict[str, Any]:
        """What `juncture consensus --json` prints, without the flags, and with `test` (Table 1)."""
        return json.loads(self.figures_json)

    @cached_property
    def items(self) -> list[dict[str, Any]]:
        """Each item that got votes, as `describe_items` gives it."""
        return json.loads(self.items_json)

    @cached_property
    def heat_map(self) -> dict[str, Any]:
        return json.loads(self.heat_map_json)

    @staticmethod
    def pack_votes(matrix: VoteMatrix) -> bytes:
        np.savez_compressed(file := io.BytesIO(), votes=matrix.votes, order=matrix.order)
        return file.getvalue()

    def load_panel(self) -> Panel:
        words, arrays = self.figures["words"], np.load(io.BytesIO(self.packed_votes))
        matrix = VoteMatrix(
            tuple(row["listener"] for row in self.figures["by_listener"]),
            tuple(Slot(word["item"], word["word_index"], word["word"]) for word in words),
            arrays["votes"],
            arrays["order"],
        )
        return Panel(
            matrix,
            Layer(self.layer),
            {
                (word["item"], word["word_index"]): word["pause_s"]
                for word in words
                if word["pause_s"] is not None
            },
            {item["name"]: item["word_count"] for item in self.items},
            self.figures["questionnaire"],
        )
