from collections import Counter
from datetime import timedelta

from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from listening.models import Answer, Item, Participant, Study, Trial
from listening.plans import REPEAT_DISTANCE, draw_trials
from tests.listening.factories import make_study, row_of, visitor


def make_items(count):
    return [Item(id=n, role="test", shown_words=["so", "so", "it", "ends"]) for n in range(count)]


@given(
    st.integers(1, 60), st.none() | st.integers(1, 60), st.integers(0, 9), st.integers(0, 9), st.integers(0)
)
def test_every_item_comes_once_and_before_its_checks(count, each, attention, repeats, seed):
    study = Study(items_per_listener=each, attention_trials=attention, repeated_trials=repeats)
    trials = draw_trials(study, make_items(count), seed, {})
    tested = min(count, each or count)
    first_heard = {trial.item_id: trial.position for trial in trials if trial.kind == "test"}
    assert len(first_heard) == tested
    assert Counter(trial.kind for trial in trials) == +Counter(
        test=tested, attention=min(attention, tested), repeat=min(repeats, tested)
    )
    assert [trial.position for trial in trials] == list(range(len(trials)))
    for trial in trials:
        if trial.kind == "attention":
            assert trial.expected_marks == "002"  # "so" would not say which gap is meant.
            assert trial.position > first_heard[trial.item_id]
        elif trial.kind == "repeat":
            distance = REPEAT_DISTANCE if tested >= repeats + REPEAT_DISTANCE else 0
            assert trial.position > first_heard[trial.item_id] + distance


def test_each_item_is_equally_likely_to_come_first():
    firsts = Counter(draw_trials(Study(), make_items(4), seed, {})[0].item_id for seed in range(1000))
    assert len(firsts) == 4 and all(205 < count < 295 for count in firsts.values())


def test_the_order_is_recorded_and_differs_between_listeners(project):
    study = make_study(project, 10, practice_trials=1)
    orders = []
    for listener in (visitor(study).start(), visitor(study).start()):
        listener.finish(hear=False)
        answers = row_of(listener).answers.order_by("position")
        assert Counter(a.kind for a in answers) == {"practice": 1, "test": 10, "attention": 2, "repeat": 1}
        assert [a.item_id for a in answers] == [a.trial.item_id for a in answers]
        orders.append([a.item_id for a in answers])
    assert orders[0] != orders[1]


def test_an_attention_trial_names_its_word_and_a_repeat_is_not_given_away(project):
    study = make_study(project, ["No, no, never again."], task="both", attention_trials=1, repeated_trials=1)
    test, attention, repeat = visitor(study).start().page["trials"]
    (only_pass,) = attention["passes"]
    assert "mark the gap after “never” as “sure”" in only_pass["prompt"]
    assert {key for key in test if test[key] != repeat[key]} == {"position", "title", "audio"}


def test_every_item_reaches_its_target_and_a_dropouts_items_are_handed_out_again(project):
    study = make_study(project, 6, items_per_listener=4, listeners_per_item=2)
    dropout = visitor(study).start()
    dropout.answer(1)
    for _ in range(2):
        visitor(study).start().finish(hear=False)
    assert study.texts["full"] in visitor(study).visit().html

    long_ago = timezone.now() - timedelta(hours=study.dropout_after_hours + 1)
    Participant.objects.update(consent_at=long_ago)
    Answer.objects.update(received_at=long_ago)
    successor = visitor(study).start()
    successor.finish(hear=False)
    given_to = [set(row_of(one).trials.values_list("item", flat=True)) for one in (dropout, successor)]
    assert given_to[0] == given_to[1]
    finished = Trial.objects.filter(participant__status="finished").values_list("item", flat=True)
    assert list(Counter(finished).values()) == [2] * 6
    assert study.texts["full"] in visitor(study).visit().html
    assert len(dropout.finish(hear=False)) == 3


def test_an_excluded_listeners_place_is_free(project):
    study = make_study(project, max_participants=1)
    visitor(study).start().finish(hear=False)
    Participant.objects.update(use_in_analysis=False)
    assert visitor(study).start().step == "trials"
