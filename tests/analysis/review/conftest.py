import pytest

from analysis.review.flags import screen_study
from listening.panels import create_imported_study
from listening.screening.cheats import add_cheats
from listening.screening.simulation import simulate_panel


@pytest.fixture
def matrix():
    """Twelve simulated listeners; C001 marks at random, C002 a word late, and C003 copies L007."""
    panel = simulate_panel(12, 40).matrix
    matrix, _ = add_cheats(panel, ["random", "late", "copier"])
    matrix.votes[-1] = panel.votes[6]
    return matrix


@pytest.fixture
def study(project, matrix):
    study = create_imported_study(project, "Simulated panel", {"boundary": matrix})
    screen_study(study)
    return study


@pytest.fixture
def ids(study):
    return dict(study.participants.values_list("code", "pk"))


@pytest.fixture
def address(study):
    return f"/projects/{study.project_id}/studies/{study.pk}/review/"
