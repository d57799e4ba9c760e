import numpy as np
import pytest

from corpus.formats.textgrid import write_textgrid
from corpus.formats.tiers import Tier
from listening.matrix import VoteMatrix
from listening.panels import add_panel
from listening.studies import create_study, open_study
from tests.segmentation.recordings import PAUSE_S, PHONE_S, upload, write_recording

HEARD, UNHEARD = 8, 3


def find_boundaries(recording):
    """The long words end phrases."""
    return [len(word) > 2 for word in recording.words[:-1]]


@pytest.fixture
def corpus(project, tmp_path, run_jobs, django_capture_on_commit_callbacks):
    """Timed recordings; the first have a tier of breaks as well."""
    random, folder = np.random.default_rng(0), tmp_path / "corpus"
    for number in range(HEARD + UNHEARD):
        words = random.permutation(["sa"] * 6 + ["saaa"] * 3).tolist()
        write_recording(folder, f"r{number:02}", " ".join(words), seed=number)
        edges_s = (PAUSE_S + PHONE_S * np.cumsum([0, *map(len, words)])).tolist()
        labels = {"words": words} | (
            {"breaks": [str(int(len(word) > 2)) for word in words]} if number < HEARD else {}
        )
        tiers = [
            Tier(name, "interval", list(zip(edges_s, edges_s[1:], own, strict=False)))
            for name, own in labels.items()
        ]
        (folder / f"r{number:02}.TextGrid").write_bytes(write_textgrid(tiers, edges_s[-1] + PAUSE_S))
    with django_capture_on_commit_callbacks(execute=True):
        upload(project, folder)
    run_jobs()
    return list(project.recordings.order_by("name"))


@pytest.fixture
def study(project, corpus):
    """Four simulated listeners, of whom the last misses the boundaries of every other sentence."""
    study = create_study(project, "Phrases", corpus[:HEARD], practice_trials=0, min_plays=2)
    open_study(study)
    slots = tuple(slot for item in study.test_items for slot in item.slots("boundary"))
    votes = np.tile([2 * (len(slot.word) > 2) for slot in slots], (4, 1)).astype(np.int8)
    votes[3, [int(slot.item[1:]) % 2 == 1 for slot in slots]] = 0
    add_panel(
        study,
        {"boundary": VoteMatrix(tuple("abcd"), slots, votes, np.zeros(votes.shape, np.int32))},
        "simulated",
    )
    return study
