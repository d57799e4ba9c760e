import numpy as np

from listening import panels
from listening.matrix import Slot, VoteMatrix
from listening.models import Participant
from tests.listening.factories import make_study, row_of, visitor


def test_the_panel_holds_each_test_trials_marks_and_no_check(project, django_assert_num_queries):
    study = make_study(project, task="both", practice_trials=1, attention_trials=1, repeated_trials=1)
    listener = visitor(study).start()
    sent = listener.finish()
    trials = row_of(listener).trials.filter(kind="test").order_by("item")
    for layer, slot_count in (("boundary", 16), ("prominence", 19)):
        with django_assert_num_queries(3):
            matrix = panels.load_panel(study, layer)
        assert matrix.votes.shape == (1, slot_count)
        assert "".join(map(str, matrix.votes[0])) == "".join(sent[t.position]["marks"][layer] for t in trials)
        assert list(dict.fromkeys(matrix.order[0])) == [trial.position for trial in trials]
    assert matrix.slots[0] == Slot("s000", 0, "When")


def test_the_fingerprint_follows_answers_and_exclusions(project):
    study = make_study(project)
    listener = visitor(study).start()
    seen = [panels.fingerprint(study)]
    for change in (listener.finish, lambda: Participant.objects.update(use_in_analysis=False)):
        change()
        seen.append(panels.fingerprint(study))
    assert len(set(seen)) == 3 and panels.fingerprint(study) == seen[-1]
    assert panels.load_panel(study).listeners == ()


def test_imported_votes_come_back_as_they_were_given(project):
    slots = (Slot("b", 1, "x"), Slot("b", 4, "y"), Slot("a", 0, "z"))
    votes = np.array([[2, -1, 0], [-1, -1, 1]], np.int8)
    boundary = VoteMatrix(("Q/1", "P"), slots, votes, np.array([[5, 0, 2], [0, 0, 9]], np.int32))
    prominence = VoteMatrix(("P",), slots[:1], np.array([[2]], np.int8), np.zeros((1, 1), np.int32))
    study = panels.create_imported_study(project, "Old", {"boundary": boundary, "prominence": prominence})
    for layer, given in (("boundary", boundary), ("prominence", prominence)):
        loaded = panels.load_panel(study, layer)
        assert (loaded.listeners, loaded.slots) == (given.listeners, given.slots)
        assert loaded.votes.tolist() == given.votes.tolist()
    assert panels.load_panel(study).order[0].tolist() == [1, 1, 0]
