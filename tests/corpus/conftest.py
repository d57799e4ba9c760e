from itertools import count

import pytest

from corpus.importing import import_corpus
from corpus.signals import recordings_changed
from tests.corpus.samples import write_folder


@pytest.fixture(autouse=True)
def announced(monkeypatch):
    """The recordings that were announced as changed. Other apps do not hear of them, and so start no jobs."""
    ids = []
    monkeypatch.setattr(recordings_changed, "send", lambda sender, recording_ids: ids.extend(recording_ids))
    return ids


@pytest.fixture
def bring(project, tmp_path):
    """Imports files, and returns the outcome for each name in the report."""
    numbers = count()

    def import_files(files, into=project, **options):
        upload = import_corpus(into, write_folder(tmp_path / f"corpus{next(numbers)}", files), **options)
        return dict(upload.lines.values_list("name", "outcome"))

    return import_files
