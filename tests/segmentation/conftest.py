import pytest

from segmentation.choosing import change_segmenter
from tests.segmentation.recordings import upload, write_recording


@pytest.fixture
def add_recordings(project, tmp_path_factory, run_jobs, django_capture_on_commit_callbacks):
    """Call it with names and the options of `write_recording`. They are uploaded and segmented."""

    def add(*names, **options):
        folder = tmp_path_factory.mktemp("corpus")
        for seed, name in enumerate(names, project.recordings.count()):
            write_recording(folder, name, seed=seed, **options)
        with django_capture_on_commit_callbacks(execute=True):
            upload(project, folder)
        run_jobs()
        return list(project.recordings.filter(name__in=names).order_by("name"))

    return add


@pytest.fixture
def labelled(project, owner, add_recordings):
    """A recording whose segments are its phone labels: S, then C V N V C V C V at 125 ms each from 0.3 s, then S."""
    change_segmenter(project, owner, source="labels")
    return add_recordings("one", phones=True, word_times=True)[0]
