"""Trials and examples as the page draws them."""

import math
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from django.db.models import Avg, Count

from listening import examples
from listening.answers import trial_layers
from listening.matrix import Vote
from listening.models import Item, Study, Trial, TrialKind, count_slots
from listening.plans import count_checks
from listening.texts import fill_text

BATCH_TRIALS = 12
BATCH_WORDS = 1500

# Romportl's listeners played a sentence 2.33 times. The other figures are a guess that errs on the long side.
_PLAYS, _PER_WORD_S, _PER_TRIAL_S, _BEFORE_TRIALS_S = 2.33, 1.5, 5, 180


def find_direction(text: str) -> str:
    """Right to left if most letters are. A browser would go by the first letter alone."""
    classes = Counter(map(unicodedata.bidirectional, text))
    return "rtl" if classes["R"] + classes["AL"] > classes["L"] else "ltr"


def _describe_sentence(item: Item) -> dict[str, Any]:
    return {
        "words": item.shown_words,
        "direction": find_direction("".join(item.words)),
        "language": item.language,
    }


def _describe_passes(study: Study, trial: Trial) -> list[dict[str, Any]]:
    passes = []
    for layer in trial_layers(study.task, trial.kind):
        prompt = study.texts[f"prompt_{layer}"]
        if trial.kind == TrialKind.ATTENTION:
            word = trial.item.shown_words[trial.expected_marks.index(str(Vote.SURE.value))]
            prompt = fill_text(study.texts[f"attention_{layer}"], word=word, mark=study.texts["mark_sure"])
        passes.append({"layer": layer, "prompt": prompt, "slots": count_slots(trial.item.word_count, layer)})
    return passes


def describe_trials(
    study: Study, trials: Iterable[Trial], trial_count: int, audio_url: Callable[[Trial], str]
) -> list[dict[str, Any]]:
    """The first of `trials`, as many as keep the page small. Nothing tells a repeat from a test trial."""
    texts = study.texts
    practice_count = study.items.filter(role=Item.Role.PRACTICE).count()
    described: list[dict[str, Any]] = []
    word_count = 0
    for trial in trials:
        word_count += trial.item.word_count
        if described and word_count > BATCH_WORDS:
            break
        number = trial.position + 1 - practice_count
        if trial.kind == TrialKind.PRACTICE:
            title = fill_text(texts["practice_progress"], number=trial.position + 1, count=practice_count)
            note = texts["practice_note"]
        else:
            title = fill_text(texts["trial_progress"], number=number, count=trial_count - practice_count)
            note = texts["practice_over"] if practice_count and number == 1 else ""
        described.append(
            {
                "position": trial.position,
                "title": title,
                "note": note,
                "audio": audio_url(trial),
                "instructed": trial.kind == TrialKind.ATTENTION,
                "passes": _describe_passes(study, trial),
                **_describe_sentence(trial.item),
            }
        )
    return described


def describe_examples(study: Study, own: Sequence[Item]) -> list[dict[str, Any]]:
    """The study's own examples, once for each layer, or else the synthetic ones. `sound` names the audio."""
    if own:
        return [
            {
                "layer": layer,
                "marks": item.example_marks.get(layer, "0" * count_slots(item.word_count, layer)),
                "sound": f"example-{item.pk}",
                **_describe_sentence(item),
            }
            for layer in study.layers
            for item in own
        ]
    return [
        {
            "layer": example.layer,
            "marks": example.marks,
            "sound": f"synthetic-{number}",
            "words": [examples.WORD] * len(example.words),
            "direction": "ltr",
        }
        for number, example in enumerate(examples.EXAMPLES)
        if example.layer in study.layers
    ]


def estimate_length(study: Study) -> dict[str, int]:
    """How many recordings (`count`) a participant hears after the practice, and in about how many `minutes`."""
    items = study.test_items.aggregate(n=Count("id"), seconds=Avg("duration_s"), words=Avg("word_count"))
    tested = min(items["n"], study.items_per_listener or items["n"])
    count = tested + sum(count_checks(study, tested))
    plays = min(max(_PLAYS, study.min_plays), study.max_plays or math.inf)
    pass_s = (items["seconds"] or 0) * plays + (items["words"] or 0) * _PER_WORD_S + _PER_TRIAL_S
    total_s = _BEFORE_TRIALS_S + (count + study.practice_trials) * len(study.layers) * pass_s
    return {"count": count, "minutes": 5 * math.ceil(total_s / 300)}
